"""Many files at once: folders, archives and JSON Lines."""

import io
import json
import zipfile
from pathlib import Path

import pytest

import made
from crosstrace import Failure, Label, Library
from crosstrace.bundles import unpack
from servers import Caller
from topics import essay, innocent, source, write

COPY, HONEST = essay("bees", "de"), innocent("bees", "de")
EXPORT = {
    "Eins_11_assignsubmission_file_/essay.docx": made.FORMATS["docx"](COPY.split("\n\n")),
    "Zwei_12_assignsubmission_file_/essay.docx": made.FORMATS["docx"]([HONEST]),
    "Drei_13_assignsubmission_file_/essay.pdf": b"%PDF-1.4 cut short",
    "Vier_14_assignsubmission_file_/all.zip": made.archive({"论文.txt": COPY}),
    "__MACOSX/._essay.docx": b"\0\5",
    "Zwei_12_assignsubmission_file_/~$essay.docx": b"\0",
}


def outcomes(data, name="all.zip"):
    found = unpack(Path(name), name, io.BytesIO(data))
    return [each.error.code if isinstance(each, Failure) else each.name for each in found]


def test_a_platforms_export_gives_a_report_for_each_student(cli, library, tmp_path):
    (export := tmp_path / "export.zip").write_bytes(made.archive(EXPORT))
    done = cli(
        "check", export, "--library", library.path, "--format", "json", "--out", tmp_path / "out"
    )
    reports = {path.name: json.loads(path.read_text()) for path in (tmp_path / "out").iterdir()}
    assert {name: len(report["matches"]) for name, report in reports.items()} == {
        "Eins_11_assignsubmission_file__essay.json": 1,
        "Zwei_12_assignsubmission_file__essay.json": 0,
        "Vier_14_assignsubmission_file__all.zip_论文.json": 1,
    }
    assert done.returncode == 1
    assert done.stderr.startswith(f"{export}/Drei_13_assignsubmission_file_/essay.pdf: damaged: ")


def test_any_name_works_and_no_entry_is_written_outside(cli, library, tmp_path):
    names = ["test?.txt", "论文.docx", "ESSAY.PDF", "x" * 251 + ".txt", "a/same.txt", "b/same.txt"]
    for name in names:
        path = write(tmp_path / "in" / name, COPY)
        if kind := made.FORMATS.get(path.suffix[1:].lower()):
            path.write_bytes(kind(COPY.split("\n\n")))
    entries = ["../../up.txt", f"{tmp_path}/absolute.txt", "..\\back.txt", "é" * 300 + ".txt"]
    (tmp_path / "in" / "all.zip").write_bytes(made.archive(dict.fromkeys(entries, COPY)))
    before, out = set(tmp_path.rglob("*")), tmp_path / "deep" / "out"
    done = cli(
        "check", tmp_path / "in", "--library", library.path, "--format", "json", "--out", out
    )
    reports = [json.loads(path.read_text()) for path in out.iterdir()]
    assert (done.returncode, [len(report["matches"]) for report in reports]) == (0, [1] * 10)
    assert set(names) <= {report["name"] for report in reports}
    assert set(tmp_path.rglob("*")) - before == {out.parent, out, *out.iterdir()}


@pytest.mark.parametrize("encoding", ["utf-8", "cp866"])
def test_names_in_an_unstated_encoding_are_read(encoding):
    name = "Сочинение о пчёлах/Первая работа студента.txt"
    stand_in = b"x" * len(name.encode(encoding))
    data = made.archive({stand_in.decode(): COPY}).replace(stand_in, name.encode(encoding))
    assert outcomes(data) == [name]


def test_a_bomb_is_refused_and_what_lies_beside_it_is_read():
    nested = made.archive({"essay.txt": COPY})
    for _ in range(3):
        nested = made.archive({"in.zip": nested})
    zeros = bytes(90 * 2**20)
    wide = made.archive({f"{n}.txt": zeros for n in range(4)})
    data = made.archive({"a.zip": nested, "b.zip": wide, "c.txt": zeros * 2, "d.txt": COPY})
    assert outcomes(data) == ["too_large", "too_large", "too_large", "d.txt"]


def test_an_entry_is_held_to_the_size_that_it_declares():
    data = made.archive({"a.txt": bytes(2**24)}).replace((2**24).to_bytes(4, "little"), b"d\0\0\0")
    assert outcomes(data) == ["damaged"]


def test_an_archive_that_cannot_be_read_says_why():
    whole = made.archive({"a.txt": COPY})
    locked = bytearray(whole)
    locked[whole.index(b"PK\1\2") + 8] |= 1
    with zipfile.ZipFile(odd := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as file:
        file.writestr("a.txt", COPY)
    files = whole[:-30], bytes(locked), odd.getvalue(), made.archive({})
    assert [outcomes(data) for data in files] == [
        ["damaged"],
        ["password_protected"],
        ["unsupported"],
        ["empty"],
    ]


RECORDS = [
    {"id": 7, "text": source("bees", "en"), "title": "Bees", "author": "a-17", "url": "urn:x:7"},
    {"name": "10.1000/sleep", "text": source("sleep", "en")},
    {"title": "no text"},
]
LINES = "\ufeff" + "\r\n".join(map(json.dumps, RECORDS)) + "\r\n\r\n{broken\r\n"


def test_sources_come_from_json_lines_with_their_credit(models, tmp_path):
    lines = write(tmp_path / "bulk.jsonl", LINES)
    with Library(tmp_path / "library") as library:
        failures = [each for each in library.add_each([lines]) if isinstance(each, Failure)]
        assert sorted(each.path.name for each in failures) == ["bulk.jsonl:3", "bulk.jsonl:5"]
        assert [each.name for each in library.sources()] == ["10.1000/sleep", "7"]
        (match,) = library.check(write(tmp_path / "essay.txt", COPY)).matches
    assert (match.source.title, match.source.author, match.source.url) == (
        "Bees",
        "a-17",
        "urn:x:7",
    )


def test_an_import_that_is_run_again_reads_only_what_is_new(models, tmp_path, monkeypatch):
    (book := tmp_path / "book.zip").write_bytes(
        made.archive({"in/a.pdf": made.FORMATS["pdf"]([COPY])})
    )
    with Library(tmp_path / "library") as library:
        (first,) = library.add(book)
        monkeypatch.setattr("crosstrace.analysts.extract_file", None)
        (again,) = library.add(book, label=Label(title="Bees"))
        assert library.sources() == [again]
    assert (first.name, again.id, again.title) == ("a.pdf", first.id, "Bees")


def test_a_gateway_takes_the_same_bundles(cluster_place, tmp_path):
    caller = Caller(*cluster_place)

    def batch(kind, name, data):
        request = {
            "files": {"file": (name, data)},
            "data": {"kind": kind},
            "headers": {"Idempotency-Key": kind},
        }
        first, again = (caller.http.post("/v1/batches", **request).json()["jobs"] for _ in range(2))
        assert [job["id"] for job in first] == [job["id"] for job in again]
        return [caller.ended(job["id"]) for job in first]

    imports = batch("source", "bulk.jsonl", LINES.encode())
    assert [job["status"] for job in imports] == ["succeeded"] * 2 + ["failed"] * 2
    broken, *checked = batch("check", "export.zip", made.archive(EXPORT))
    assert broken["error"]["code"] == "damaged"
    reports = [caller.client.report(job["id"]) for job in checked]
    assert [[match.source.title for match in r.matches] for r in reports] == [
        ["Bees"],
        ["Bees"],
        [],
    ]
    pages = [made.prose(COPY), made.prose(HONEST, state="1 g")]
    (path := tmp_path / "论文.PDF").write_bytes(made.pdf(pages))
    report = caller.client.check(path)
    assert (report.name, report.matches[0].submission.pages) == ("论文.PDF", (1,))
    assert [flag.kind for flag in report.flags] == ["hidden_text"]
