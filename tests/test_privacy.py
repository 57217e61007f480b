"""Who may see what, and how it goes again."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
import tantivy
from sqlalchemy import select, update

import made
from crosstrace import CrosstraceError, Decision, Label, Library
from crosstrace.indexes.protocol import INDEXED, space, spell_term, tenant_prefix
from crosstrace.pipeline import prepare
from crosstrace.stages.indexing import as_english
from crosstrace.store import database, schema
from crosstrace_services.wiring import cluster_catalogue
from servers import Caller, eventually, upload
from topics import document, essay, innocent, write

SHARED = innocent("bees", "en") + " " + innocent("printing", "en")
MARKER = "Zyxwvutor"
MARKED = f"{SHARED[:60]} {MARKER} {SHARED[60:]}"
ERASED = {"author": f"{MARKER}-id", "assignment": "A1"}


def term_of(word, method):
    sentences = prepare(document(f"{word} " * 20), method).sentences
    return int(as_english(sentences.spellings)[0])


def test_after_an_erasure_no_file_of_a_library_has_the_text(method, source_folder, tmp_path):
    (theirs := tmp_path / f"{MARKER}.docx").write_bytes(
        made.docx(made.paragraph(MARKED) + made.paragraph(made.run(MARKER, "<w:vanish/>")))
    )
    folder, term = (
        tmp_path / "library",
        spell_term(tenant_prefix(space("default", "submission")), term_of(MARKER, method)),
    )

    def postings():
        return tantivy.Index.open(str(folder / "index")).searcher().doc_freq("terms", term)

    with Library(folder) as library:
        library.add(source_folder)
        other = write(tmp_path / "other.txt", SHARED)
        lines = write(
            tmp_path / "all.jsonl",
            f'{{"text": "{MARKED}", "author": "{MARKER}-id"}}\n{{"text": "{SHARED}"}}',
        )
        list(library.check_each([lines], keep=True))
        id_ = library.check(theirs, Label(**ERASED), keep=True).id
        report = library.check(other, Label(author="s-2"), keep=True)
        library.cases.decide(report.id, Decision(source=id_, excluded=False, note=f"See {MARKER}"))
        assert postings() == 2
        assert len(library.privacy.erase(ERASED["author"])) == 2
        assert postings() == 0
        files = [path for path in folder.rglob("*") if path.is_file()]
        assert [path.name for path in files if MARKER.encode() in path.read_bytes()] == []
        after = library.cases.report(report.id)
        assert (
            after.similarity,
            [each.name for each in after.sources].count("(source erased)"),
        ) == (1, 2)
        assert len(library.check(other).matches) == 2


def test_an_erasure_also_deletes_the_index_files_that_another_process_wrote(models, tmp_path):
    first, second = (Library(tmp_path / "library") for _ in range(2))
    label = Label(author="s-1")
    for library, topic in (first, "bees"), (second, "sleep"), (first, "glaciers"):
        library.add(write(tmp_path / f"{topic}.txt", innocent(topic, "en")), label=label)
    assert len(first.privacy.erase("s-1")) == 3
    assert list((tmp_path / "library" / "index").glob("*.term")) == []


def test_an_erasure_says_when_a_reader_keeps_the_text_on_disk(models, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_PATIENCE_SECONDS", 0.05)
    library = Library(tmp_path / "library")
    library.add(write(tmp_path / "theirs.txt", MARKED), label=Label(author="s-1"))
    with closing(sqlite3.connect(library.path / "library.sqlite")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM texts")
        with pytest.raises(CrosstraceError, match="erase again"):
            library.privacy.erase("s-1")
    library.privacy.erase("s-1")
    assert not any(MARKER.encode() in path.read_bytes() for path in library.path.glob("*.sqlite*"))


def test_retention_deletes_all_that_is_due_at_once(models, tmp_path, monkeypatch):
    monkeypatch.setattr("crosstrace.review.privacy._AT_ONCE", 2)
    with Library(tmp_path / "library") as library:
        for number in range(5):
            library.check(write(tmp_path / f"{number}.txt", SHARED), keep=True)
        library.privacy.set_retention(1e-9)
    assert library.sources() == []


def test_after_an_erasure_nothing_in_a_cluster_has_the_text(cluster, cluster_place, method):
    # Other tests leave theirs in this cluster.
    caller, marker = Caller(*cluster_place), "Qwyxzoltan"
    marked, label = MARKED.replace(MARKER, marker), ERASED | {"author": f"{marker}-id"}
    id_ = caller.send("checks", marked, f"{marker}.txt", keep="true", **label)
    sent = [
        caller.send("checks", marked, **label),
        caller.send("checks", marker, **label),
        caller.send("sources", marked, title=marker, **label),
        caller.client.submit(
            "comparisons", **upload(marked), source=("s", marked.encode()), **label
        ),
    ]
    for each in id_, *sent:
        caller.ended(each)
    index = cluster_catalogue(cluster.settings).searching(caller.tenant)[0]
    query = {term_of(marker, method): 1.0}

    def indexed():
        return [len(index.search(space(caller.tenant, role), [query], 5)[0]) for role in INDEXED]

    assert indexed() == [1, 1]
    other = caller.send("checks", SHARED, keep="true", author="s-2", assignment="A1")
    assert marker in caller.client.report(other).matches[0].source.text
    caller.client.cases.assignment("A1")
    running = caller.send("checks", marked * 20, keep="true", **label)
    assert {id_, *sent, running} <= set(caller.client.privacy.erase(label["author"]))

    for format in "json", "html", "csv", "text":
        shown = caller.http.get(f"/v1/checks/{other}/report", params={"format": format}).text
        assert ("(source erased)" in shown, marker in shown) == (True, False)
    assert [check.id for check in caller.client.cases.assignment("A1").checks] == [other]
    with cluster_place[1].reading() as connection:
        for table in schema.metadata.tables.values():
            assert marker not in repr(connection.execute(select(table)).all()), table.name
    eventually(lambda: indexed() == [0, 0])
    places = [path.resolve() for path in cluster.folder.iterdir() if path.name != "postgresql"]
    found = subprocess.run(["grep", "-rli", marker, *places], capture_output=True, text=True)
    assert found.stdout == ""


def test_a_hold_keeps_the_submission_and_all_that_it_cites(admin, place):
    client, privacy = admin.client, admin.client.privacy
    peer = admin.send("checks", SHARED, keep="true", author="s-1")
    client.wait(peer)
    case = admin.send("checks", f"{SHARED}\n\n{essay('sleep', 'zh')}", keep="true", author="s-2")
    spare = admin.send("checks", innocent("glaciers", "ru"), author="s-1")
    client.wait(spare), client.wait(case)
    admin.colleague("review").client.cases.hold(case)
    for attempt in (
        (privacy.erase, "s-1"),
        (privacy.erase, "s-2"),
        (client.remove, "sleep.txt"),
        (client.remove, peer),
    ):
        with pytest.raises(CrosstraceError, match=case) as raised:
            attempt[0](attempt[1])
        assert raised.value.code == "held"
    assert admin.http.get(f"/v1/jobs/{spare}").status_code == 404
    client.remove("bees.txt")
    loose = admin.send("checks", innocent("sleep", "es"), keep="true")
    client.wait(loose)
    privacy.set_retention(1e-9)
    eventually(lambda: {job["id"] for job in client.jobs()} == {peer, case})
    assert all(match.source.text for match in client.report(case).matches)
    client.cases.hold(case, is_held=False)
    assert privacy.erase("s-2") in ([case], [])
    assert len([each for each in client.sources() if each.role == "reference"]) == 3


def test_kept_submissions_stay_until_a_retention_is_set(models, tmp_path):
    with Library(tmp_path / "library") as library:
        library.check(write(tmp_path / "essay.txt", SHARED), keep=True)
        with library._folder().store.database.writing() as connection:
            connection.execute(update(schema.jobs).values(finished_at=0))
    with Library(tmp_path / "library") as library:
        assert len(library.sources()) == 1
        library.privacy.set_retention(365)
    with Library(tmp_path / "library") as library:
        assert (library.sources(), library.privacy.audit_log()[0].action) == ([], "expired")


@pytest.fixture
def pair(admin):
    """Two students' checks of one text, in two assignments. Only the first has the marker."""
    students = admin.colleague("submit"), admin.colleague("submit")
    first = students[0].send("checks", MARKED, f"{MARKER}.txt", keep="true", **ERASED)
    students[0].client.wait(first)
    second = students[1].send(
        "checks", SHARED, "own-name.txt", keep="true", author="own-id", assignment="B2"
    )
    students[1].client.wait(second)
    return students, (first, second)


def everything(caller, id_, **asked):
    paths = [
        f"/v1/checks/{id_}/report?format={each}" for each in ("json", "html", "csv", "text", "pan")
    ]
    paths += [
        "/v1/checks",
        "/v1/jobs",
        "/v1/sources",
        "/v1/assignments/A1",
        "/v1/assignments/B2?format=csv",
    ]
    suffix = "".join(f"&{name}={value}" for name, value in asked.items())
    return "".join(caller.http.get(path + "?" * ("?" not in path) + suffix).text for path in paths)


def test_a_submit_key_sees_none_of_another_authors_text_or_name(admin, pair):
    (_, student), (first, second) = pair
    admin.client.cases.decide(second, Decision(source=first, excluded=False, note=MARKER))
    assert student.client.report(second).similarity == 1
    assert MARKER in everything(admin, second)
    assert MARKER not in everything(student, second)
    posing = student.client.report(student.send("checks", SHARED, **ERASED))
    assert [m.source.text for m in posing.matches if m.source.id == first] == [""]
    decision = student.http.post(f"/v1/checks/{second}/decisions", json={"source": first})
    assert (decision.status_code, student.http.put(f"/v1/checks/{second}/hold").status_code) == (
        403,
        403,
    )


def test_a_limited_key_reaches_its_assignments_alone(admin, pair):
    reviewer, (first, second) = admin.colleague("review", assignments=["B2"]), pair[1]
    assert reviewer.client.cases.assignments() == {"B2": 1}
    assert reviewer.client.report(second).similarity == 1
    assert MARKER not in everything(reviewer, second)
    for path in f"checks/{first}/report", f"jobs/{first}", f"sources/{first}":
        assert reviewer.http.get(f"/v1/{path}").status_code == 404
    assert reviewer.http.post("/v1/checks", files=upload(SHARED), data=ERASED).status_code == 403


def test_the_blind_view_hides_every_name_and_no_evidence(admin, pair):
    blind, second = admin.colleague("review", is_blind=True), pair[1][1]
    for caller, shown in (
        (blind, everything(blind, second)),
        (admin, repr(admin.client.cases.report(second, blind=True))),
    ):
        assert not any(
            name in shown for name in (f"{MARKER}.txt", f"{MARKER}-id", "own-name", "own-id")
        )
        assert MARKER in caller.client.cases.report(second, blind=True).matches[0].source.text


def test_the_audit_log_says_who_did_what(admin, pair):
    reviewer, (first, second) = admin.colleague("review"), pair[1]
    reviewer.client.cases.report(second)
    reviewer.client.cases.decide(second, Decision(source=first))
    reviewer.http.get(f"/v1/checks/{second}/report", params={"format": "csv"})
    admin.client.privacy.erase("own-id")
    log = [(entry.key, entry.action) for entry in admin.client.privacy.audit_log(second)]
    assert log[::-1] == [
        *((reviewer.key.id, a) for a in ("viewed", "excluded", "exported")),
        (admin.key.id, "erased"),
    ]
    assert reviewer.http.get("/v1/audit").status_code == 403
