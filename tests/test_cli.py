import json
import os
import pty
import random
import subprocess
from pathlib import Path

from crosstrace.evaluation.annotations import read_annotations
from topics import essay, innocent, source, write

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_the_demo_finds_each_kind_of_match(cli, tmp_path):
    assert cli("add", EXAMPLES / "sources", "--library", tmp_path).stdout == "Added 3 sources.\n"
    done = cli("check", EXAMPLES / "essay.txt", "--library", tmp_path)
    assert done.returncode == 0
    assert [line.split(" (")[0] for line in done.stdout.splitlines() if line[:1].isdigit()] == [
        "1. translation of arboles-urbanos.txt",
        "2. translation of 海绵城市.txt",
        "3. verbatim of street-noise.txt",
        "4. paraphrase of street-noise.txt",
    ]


def test_the_json_report_has_the_documented_fields(cli, library, tmp_path):
    text, taken = essay("bees", "ru"), source("bees", "ru")
    path = write(tmp_path / "essay.txt", text)
    report = json.loads(cli("check", path, "--library", library.path, "--format", "json").stdout)
    assert (report["complete"], report["unchecked"], report["flags"]) == (True, [], [])
    assert report["similarity"] == len(taken) / len(text.strip())
    [match] = report["matches"]
    assert (match["kind"], match["excluded"]) == ("translation", None)
    start = text.index(taken)
    expected = {"start": start, "end": start + len(taken), "language": "ru", "text": taken}
    assert match["submission"] == expected | {"pages": [], "translation": []}
    assert (match["source"]["name"], match["source"]["text"]) == ("bees.txt", source("bees", "en"))
    assert len(match["pairs"]) == 4


def test_each_bad_file_is_named_and_the_rest_are_checked(cli, library, tmp_path):
    (tmp_path / "binary.txt").write_bytes(random.Random(0).randbytes(3000))
    (tmp_path / "folder").mkdir()
    bad = {
        write(tmp_path / "empty.txt", ""): "empty",
        write(tmp_path / "short.txt", "word " * 19): "too_short",
        tmp_path / "binary.txt": "unsupported",
        tmp_path / "missing.txt": "not_found",
        tmp_path / "folder": "empty",
        tmp_path / ("x" * 300): "unreadable",
    }
    good = write(tmp_path / "good.txt", essay("sleep", "es"))
    done = cli("check", *bad, good, "--library", library.path, "--format", "json")
    assert done.returncode == 1
    assert [line.split(": ")[:2] for line in done.stderr.splitlines()] == [
        [str(path), code] for path, code in bad.items()
    ]
    assert json.loads(done.stdout)["matches"][0]["source"]["name"] == "sleep.txt"


def test_a_damaged_library_is_a_named_error(cli, tmp_path):
    write(tmp_path / "library.sqlite", "not a database " * 99)
    done = cli("check", EXAMPLES / "essay.txt", "--library", tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "damaged_library" in done.stderr


def test_reports_overwrite_only_their_own_earlier_version(cli, library, tmp_path):
    first, second = (write(tmp_path / t / "essay.txt", essay(t, "es")) for t in ("bees", "sleep"))
    options = ("--library", library.path, "--format", "pan", "--out", tmp_path / "out")
    for files in [first], [second], [second], [first]:
        assert cli("check", *files, *options).returncode == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "essay-2.xml",
        "essay.xml",
    ]
    assert {found.source for found in read_annotations(tmp_path / "out")} == {
        "bees.txt",
        "sleep.txt",
    }


def test_pairs_get_a_file_each_as_pan_names_them(cli, source_folder, tmp_path):
    write(tmp_path / "susp" / "a.txt", essay("bees", "zh"))
    pairs = write(tmp_path / "pairs", "a.txt bees.txt\r\n\r\na.txt gone.txt\r\na.txt sleep.txt\r\n")
    folders = ("--susp", tmp_path / "susp", "--src", source_folder, "--out", tmp_path / "out")
    done = cli("compare", "--pairs", pairs, *folders, "--format", "pan")
    assert (done.returncode, done.stderr.split(": ")[:2]) == (
        1,
        [f"{source_folder}/gone.txt", "not_found"],
    )
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == ["a-bees.xml", "a-sleep.xml"]
    assert [found.source for found in read_annotations(tmp_path / "out")] == ["bees.txt"]


def test_sources_are_listed_and_removed_in_the_default_library(cli, source_folder, tmp_path):
    default = {"CROSSTRACE_LIBRARY": str(tmp_path)}
    cli("add", source_folder, **default)
    assert cli("remove", "bees.txt", "sleep.txt", **default).returncode == 0
    assert "not_found" in cli("remove", "bees.txt", **default).stderr
    listed = json.loads(cli("list", "--format", "json", **default).stdout)
    assert [each["name"] for each in listed] == ["glaciers.txt", "printing.txt"]


def test_names_and_texts_cannot_redraw_the_terminal(cli, tmp_path):
    text = source("bees", "en").replace(" queen", " \x1b[2Jqueen")
    path = write(tmp_path / os.fsdecode(b"\x1b[31m\xff[bold].txt"), text)
    shown = cli("compare", path, path).stdout
    assert "\x1b" not in shown
    assert shown.startswith("\\x1b[31m\ufffd[bold].txt: 100.0% similarity")


def test_a_terminal_gets_a_progress_bar(command, library, tmp_path):
    path = write(tmp_path / "essay.txt", innocent("bees", "en"))
    ours, theirs = pty.openpty()
    arguments = [command, "check", path, "--library", library.path]
    variables = os.environ | {"TERM": "xterm", "TTY_INTERACTIVE": "1"}
    done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=theirs, env=variables)
    assert b"Checking" in os.read(ours, 65536)
    assert done.stdout.startswith(b"essay.txt: 0.0% similarity")


def test_prepared_models_need_no_hub(cli, library, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "CROSSTRACE_ENCODER_MODEL": ""}
    assert cli("prepare", "en", "de", **offline).returncode == 0
    done = cli("prepare", "en", CROSSTRACE_CACHE=str(tmp_path), **offline)
    assert (done.returncode, done.stderr.split(": ")[1]) == (1, "model_unavailable")


def test_a_folder_with_another_model_is_refused(cli, tmp_path):
    folder = write(tmp_path / "model" / "config.json", "{}").parent
    done = cli("prepare", CROSSTRACE_CACHE=str(tmp_path), CROSSTRACE_ENCODER_MODEL=str(folder))
    assert "is not the file of sentence-transformers/LaBSE" in done.stderr


def test_a_wrong_setting_is_named(cli):
    assert "CROSSTRACE_THREADS" in cli("list", CROSSTRACE_THREADS="many").stderr
