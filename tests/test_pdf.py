"""A PDF's text as it is read, and its pages."""

import textwrap

import numpy as np
import pytest

from crosstrace import compare, extract
from crosstrace.formats.pdf.bidi import logical_order, visual_order
from made import line, pdf, prose, shown
from topics import TOPICS, innocent, source

TEXTS = [source(topic, "en") for topic in TOPICS]


def text_of(*pages, **options):
    return extract("essay.pdf", pdf(pages, **options)).text


@pytest.mark.parametrize("drawn", ["by column", "by row", "right first"])
def test_columns_are_read_in_turn_however_they_were_drawn(drawn):
    rows = textwrap.wrap(" ".join(TEXTS), 45)
    half = len(rows) // 2
    places = [(n // half, n % half, row) for n, row in enumerate(rows[: 2 * half])]
    order = {"by column": lambda p: p, "by row": lambda p: p[1], "right first": lambda p: -p[0]}
    page = line("A title that is wide enough to reach across both of the columns", 60, 790, 16)
    page += "".join(
        line(t, 60 + 250 * c, 750 - 14 * r) for c, r, t in sorted(places, key=order[drawn])
    )
    assert text_of(page).split("\n\n", 1)[1].split() == " ".join(rows[: 2 * half]).split()


def test_a_sentence_goes_on_past_heads_page_numbers_and_footnotes():
    rows = textwrap.wrap(" ".join(TEXTS), 80)
    pages = [
        line(f"Chapter of {topic}", 60, 810) + line(str(7 + n), 500, 810)
        + prose("\n".join(rows[n * 6 : n * 6 + 6])) + line("University of Elsewhere", 250, 30)
        for n, topic in enumerate(TOPICS)
    ]  # fmt: skip
    raised = f"/F 7 Tf 4 Ts {shown('1')} 0 Ts"
    pages[0] = pages[0].replace(shown(rows[1]), f"{shown(rows[1])} {raised}")
    pages[0] += f"BT 60 70 Td {raised} /F 9 Tf {shown('See any handbook.')} ET"
    text, note = text_of(*pages).rsplit("\n\n", 1)
    assert text.split() == " ".join(rows).split()
    assert note == "1 See any handbook."


def test_pages_that_are_alike_lose_nothing():
    assert text_of(*[prose(TEXTS[0])] * 3).split() == TEXTS[0].split() * 3


def test_only_the_hyphens_of_line_ends_go():
    rows = "A well-known man said that the begin-|ning of the pre-|and postwar years in Baden-|"
    rows += "Württemberg was as well-|known as the end of them, or so it was said."
    assert text_of(prose(rows.replace("|", "\n"))) == (
        "A well-known man said that the beginning of the pre- and postwar years in "
        "Baden-Württemberg was as well-known as the end of them, or so it was said."
    )


def test_the_cells_of_a_table_stay_whole():
    cells = [innocent(topic, "en") for topic in TOPICS][:3]
    page = "".join(prose(cell, x=40 + 180 * n, width=28) for n, cell in enumerate(cells))
    assert text_of(page).split() == " ".join(cells).split()


@pytest.mark.parametrize(
    ("matrix", "about"),
    [("0 1 -1 0 842 0", "/Rotate 90"), ("1 0 0 1 0 0", "/Rotate 270"), ("-1 0 0 -1 595 842", "")],
)
def test_a_turned_page_is_read(matrix, about):
    assert text_of(f"{matrix} cm {prose(TEXTS[0])}", about=about) == TEXTS[0]


def test_a_typed_in_box_is_read_and_a_comment_is_not():
    notes = f"<</Subtype/FreeText/Rect[0 0 9 9]/Contents({TEXTS[1]})>>"
    notes += "<</Subtype/Text/Rect[0 0 9 9]/Contents(A remark)>>"
    assert text_of(prose(TEXTS[0]), about=f"/Annots[{notes}]") == f"{TEXTS[0]}\n\n{TEXTS[1]}"


def test_a_match_names_its_pages_on_both_sides(models):
    rows = textwrap.wrap(source("bees", "de"), 80)
    pages = [innocent("sleep", "de"), "\n".join(rows[:3]), "\n".join(rows[3:])]
    essay = extract("essay.pdf", pdf(list(map(prose, pages))))
    book = extract("book.pdf", pdf(list(map(prose, TEXTS[::-1]))))
    (match,) = compare(essay, book).matches
    assert (match.submission.pages, match.source.pages) == ((2, 3), (4,))


@pytest.mark.parametrize("given", ["سلام", "سالم", "مالس", "ملاس"])
def test_an_arabic_ligature_is_read_in_order_however_pdfium_gives_it(given):
    pens = np.array([{"س": 20.0, "م": 0.0}.get(letter, 10.0) for letter in given])
    points = np.array([*map(ord, given)], np.uint32)
    visual = "".join(given[at] for at in visual_order(points, pens, pens, 12))
    assert "".join(visual[at] for at in logical_order(visual)) == "سلام"


def test_numbers_and_latin_words_keep_their_direction_in_arabic():
    logical = "في سنة 2019 استعمل Open Office نحو 3.5 مليون"
    visual = "نويلم 3.5 وحن Open Office لمعتسا 2019 ةنس يف"
    assert "".join(visual[at] for at in logical_order(visual)) == logical
