"""Every format gives the same numbers, and users' text stays text in each."""

import csv
import io
import json

import pypdfium2
import pytest
from lxml import html

import debian
from crosstrace import FORMATS, Label, Library
from topics import essay, innocent, source, write

MARKUP = '<script>alert(1)</script><img src=x> #strong[b] $x$ *b* {{7*7}} "\\'
NAME, FORMULA = "=1+1 <b>#panic().txt", '=HYPERLINK("x");@SUM(1)'


@pytest.fixture(scope="module")
def report(models, tmp_path_factory):
    debian.install("fonts-noto-core", "fonts-noto-cjk")
    folder = tmp_path_factory.mktemp("reports")
    with Library(folder / "library") as library:
        credit = Label(title=MARKUP, author=FORMULA, url="javascript:alert(1)")
        library.add(write(folder / "-a <i>.txt", f"+{source('bees', 'ar')}"), label=credit)
        library.add(write(folder / "b.txt", source("sleep", "zh")))
        text = f"{essay('bees', 'en')}\n{MARKUP}\x00\u202e\n\n“{source('sleep', 'en')}”"
        return library.check(write(folder / NAME, text), Label(author=MARKUP))


def text_of(pdf):
    return " ".join(
        " ".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)
        ).split()
    )


def test_every_format_gives_the_same_numbers(report):
    rows = list(csv.DictReader(io.StringIO(FORMATS["csv"].encode(report).decode("utf-8-sig"))))
    fields = json.loads(FORMATS["json"].render(report))
    assert (
        {float(row["similarity"]) for row in rows} == {fields["similarity"]} == {report.similarity}
    )
    assert (
        [row["excluded"] or None for row in rows]
        == [m["excluded"] for m in fields["matches"]]
        == [None, "quotation"]
    )
    page = " ".join(html.fromstring(FORMATS["html"].render(report)).text_content().split())
    for shown in page, text_of(FORMATS["pdf"].render(report)):
        for number in (
            report.similarity,
            report.excluded_share,
            *(each.share for each in report.sources),
        ):
            assert f"{number:.1%}" in shown
        for fact in (
            report.sha256,
            f"{report.received_at:%Y-%m-%d %H:%M:%S}",
            "2 sources by the default method",
            "LaBSE",
        ):
            assert fact in shown
        assert "characters are missing" not in shown
    assert f"{report.similarity:.1%} similarity" in FORMATS["text"].render(report)


def test_markup_stays_text_in_the_page_and_the_pdf(report):
    page = html.fromstring(FORMATS["html"].render(report))
    assert not page.xpath("//script | //img | //i | //*[@src] | //a[not(starts-with(@href, '#'))]")
    for shown in page.text_content(), text_of(FORMATS["pdf"].render(report)):
        assert "".join(shown.split()).count("".join(MARKUP.split())) == 3
        assert NAME in shown


def test_a_formula_stays_text_in_the_csv(report):
    rows = list(csv.reader(io.StringIO(FORMATS["csv"].encode(report).decode("utf-8-sig"))))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@\t\r"))]
    assert {f"'{NAME}", "'" + FORMULA.replace(";", ";'")} <= set(rows[1])


def test_a_pdf_says_when_a_font_is_missing(library, tmp_path):
    report = library.check(
        write(tmp_path / "essay.txt", innocent("bees", "en") + " \U00030001\U000e0100")
    )
    assert "Some characters are missing" in text_of(FORMATS["pdf"].render(report))


def test_the_api_gives_each_format_with_the_same_numbers(admin, library, tmp_path):
    path = write(tmp_path / "essay.txt", essay("bees", "ru"))
    report = admin.client.check(path)
    assert report.similarity == library.check(path).similarity
    for name, format in FORMATS.items():
        answer = admin.http.get(f"/v1/checks/{report.id}/report", params={"format": name})
        assert answer.headers["Content-Type"].startswith(format.media_type)
        read = text_of if name == "pdf" else bytes
        assert read(answer.content) == read(format.encode(report))


def test_the_command_writes_files_and_one_table(cli, library, tmp_path):
    files = [
        write(tmp_path / "in" / f"{n}.txt", text)
        for n, text in enumerate((essay("bees", "de"), innocent("bees", "de")))
    ]
    where = tmp_path / "in", "--library", library.path, "--format"
    rows = list(csv.DictReader(io.StringIO(cli("check", *where, "csv").stdout.lstrip("\ufeff"))))
    assert [(row["submission"], row["source"]) for row in rows] == [
        ("0.txt", "bees.txt"),
        ("1.txt", ""),
    ]
    for _ in range(2):
        assert cli("check", *where, "pdf", "--out", tmp_path / "out").returncode == 0
    assert len(list((tmp_path / "out").iterdir())) == len(files)
    assert "give --out" in cli("check", *where, "html").stderr
