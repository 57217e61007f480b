import re
import shutil


def states(done):
    rows = [re.split(r"\s{2,}", line, maxsplit=2) for line in done.stdout.splitlines()[1:]]
    return {subject: (state, detail) for state, subject, detail in rows}


def test_what_a_bare_machine_lacks_comes_with_its_fix(cli, tmp_path):
    cache = tmp_path / "cache"
    done = cli("doctor", "--library", tmp_path / "l", CROSSTRACE_CACHE=str(cache), PATH="")
    fixes = {what: detail for what, (state, detail) in states(done).items() if state == "missing"}
    assert "crosstrace prepare" in fixes["encoder"]
    assert "apt install tesseract" in fixes["OCR"]
    assert "apt install libreoffice" in fixes["LibreOffice"]
    assert "crosstrace add" in fixes["library"]
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])


def test_a_damaged_library_fails_and_a_whole_one_passes(cli, library, tmp_path):
    shutil.copytree(library.path, copy := tmp_path / "library")
    done = cli("doctor", "--library", copy)
    assert (done.returncode, states(done)["library"]) == (0, ("ok", f"{copy}: 4 sources, format 1"))
    shutil.rmtree(copy / "index")
    done = cli("doctor", "--library", copy)
    state, detail = states(done)["library"]
    assert (done.returncode, state, "crosstrace reindex" in detail) == (1, "broken", True)


def test_a_cluster_and_a_wrong_key_are_told_apart(cli, cluster):
    found = states(cli("doctor", **cluster.variables))
    assert {found[what][0] for what in ("gateway", "PostgreSQL, OpenSearch", "Redis")} == {"ok"}
    found = states(cli("doctor", **cluster.variables | {"CROSSTRACE_API_KEY": "wrong"}))
    assert (found["gateway"][0], found["Redis"][0]) == ("broken", "ok")
