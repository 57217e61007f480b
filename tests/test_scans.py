"""Pages that are pictures: read by OCR, or else never reported as checked."""

import base64
import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from sklearn.datasets import load_sample_images

import made
from crosstrace import CrosstraceError, extract
from crosstrace.formats.limits import Allowance
from made import WHOLE_PAGE, pdf, prose
from topics import innocent, source

TYPED, COPIED = innocent("sleep", "de"), source("bees", "de")


@pytest.fixture(scope="module")
def picture():
    return made.pictures(pdf([prose(COPIED)]))[0]


@pytest.fixture(scope="module")
def half_scanned(picture):
    stamped = WHOLE_PAGE + made.line("Scanned with some app", 60, 20)
    return pdf([prose(TYPED), (stamped, picture), ""])


def test_a_scanned_page_is_read(half_scanned, library, with_tesseract):
    report = library.check(extract("essay.pdf", half_scanned))
    assert report.complete
    assert [(m.source.name, m.submission.pages) for m in report.matches] == [("bees.txt", (2,))]


def test_without_tesseract_the_check_is_incomplete_and_says_what_to_install(
    half_scanned, cli, library, tmp_path, without_programs
):
    (essay := tmp_path / "essay.pdf").write_bytes(half_scanned)
    done = cli("check", essay, "--library", library.path, "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["complete"]) == (1, False)
    assert [(each["reason"], each["pages"]) for each in report["unchecked"]] == [
        ("unread_scan", [2])
    ]
    assert "(page 2)" in done.stderr
    assert "install Tesseract" in done.stderr
    for _ in range(2):
        assert cli("add", essay, "--library", tmp_path / "library").returncode == 1


def test_without_the_language_the_message_names_its_data(
    half_scanned, with_tesseract, tmp_path, monkeypatch
):
    for name in "eng.traineddata", "osd.traineddata":
        (tmp_path / name).symlink_to(with_tesseract / "share" / "tessdata" / name)
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    (unread,) = extract("essay.pdf", half_scanned).layout.unread
    assert (unread.pages, "tesseract-ocr-deu" in unread.detail) == ((2,), True)


def test_pages_that_ocr_has_no_time_for_are_unchecked(half_scanned, with_tesseract):
    (unread,) = extract("essay.pdf", half_scanned, Allowance(ocr_seconds=0)).layout.unread
    assert "out of time" in unread.detail


def test_a_photograph_of_a_page_is_read_even_sideways(picture, with_tesseract):
    text = extract("page.jpg", made.saved(picture.rotate(90, expand=True), "JPEG")).text
    assert len(set(text.split()) & set(COPIED.split())) > 0.95 * len(set(COPIED.split()))


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_scan_with_16_bit_greys_is_read(picture, with_tesseract, format):
    deep = Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 230 + 5000)
    text = extract("page", made.saved(deep, format)).text
    assert len(set(text.split()) & set(COPIED.split())) > 0.95 * len(set(COPIED.split()))


def test_a_picture_that_cannot_be_decoded_is_unchecked(picture):
    half = base64.b64encode((whole := made.saved(picture, "PNG"))[: len(whole) // 2]).decode()
    page = f'<html><p>{TYPED}</p><img src="data:image/png;base64,{half}">'
    assert [each.reason for each in extract("e.html", page.encode()).layout.unread] == [
        "unread_part"
    ]


def test_a_file_of_scans_alone_has_no_readable_text(picture, without_programs):
    with pytest.raises(CrosstraceError, match="install Tesseract") as raised:
        extract("essay.pdf", pdf([(WHOLE_PAGE, picture)]))
    assert raised.value.code == "no_readable_text"


def test_a_picture_of_a_paragraph_among_typed_text_is_noticed(picture, without_programs):
    cut = picture.crop((150, 200, 1900, 600)).reduce(2)
    files = {
        "essay.pdf": pdf([(prose(TYPED) + "q 504 0 0 115 45 400 cm /Picture Do Q", cut)]),
        "essay.docx": made.docx(
            made.paragraph(
                made.run(TYPED) + '<w:r><w:drawing><blip embed="pic"/></w:drawing></w:r>'
            ),
            picture=made.saved(cut, "PNG"),
        ),
    }
    for name, data in files.items():
        assert [each.reason for each in extract(name, data).layout.unread] == ["unread_scan"]


@pytest.mark.parametrize("flaw", ["askew", "grainy", "blurred", "faint", "coarse"])
def test_a_poor_scan_is_still_known_for_one(picture, flaw, without_programs):
    grain = np.random.default_rng(0).normal(30, 25, picture.size[::-1])
    poor = {
        "askew": lambda: picture.rotate(5, 3, fillcolor=255),
        "grainy": lambda: Image.fromarray(
            (0.8 * np.asarray(picture) + grain).clip(0, 255).astype(np.uint8)
        ),
        "blurred": lambda: picture.filter(ImageFilter.GaussianBlur(3)),
        "faint": lambda: picture.point(lambda value: 170 + value // 3),
        "coarse": lambda: picture.reduce(4),
    }[flaw]()
    (unread,) = extract("essay.pdf", pdf([prose(TYPED), (WHOLE_PAGE, poor)])).layout.unread
    assert unread.pages == (2,)


def test_blank_pages_and_figures_are_no_scans(without_programs):
    chance = np.random.default_rng(0)
    paper = Image.fromarray(chance.normal(235, 5, (1400, 1000)).clip(0, 255).astype(np.uint8))
    chart = Image.new("L", (1000, 1400), 255)
    pen = ImageDraw.Draw(chart)
    for n in range(10):
        pen.line((100, 200 + 60 * n, 900, 200 + 60 * n), 120)
        pen.rectangle((120 + 78 * n, 700 - 40 * n, 170 + 78 * n, 740), 60)
        pen.text((120 + 78 * n, 750), str(2010 + n), 0, font_size=18)
    photographs = [Image.fromarray(each).convert("L") for each in load_sample_images().images]
    figures = [(WHOLE_PAGE, each) for each in (paper, chart, *photographs)]
    assert not extract("essay.pdf", pdf([prose(TYPED), "", *figures])).layout.unread


@pytest.mark.parametrize("layer", ["over", "under"])
def test_the_text_layer_of_a_scan_is_used_and_not_flagged(picture, layer, without_programs):
    page = (
        WHOLE_PAGE + prose(COPIED, state="3 Tr") if layer == "over" else prose(COPIED) + WHOLE_PAGE
    )
    document = extract("essay.pdf", pdf([(page, picture)]))
    assert (document.text, document.layout.hidden, document.layout.unread) == (COPIED, (), ())
