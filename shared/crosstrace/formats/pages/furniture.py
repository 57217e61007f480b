"""Tells running heads, page numbers and footnotes from the text that flows across the pages."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

import regex

from crosstrace.formats.pages.line import Line

_NUMBER = regex.compile(r"\d{1,4}")
_DIGITS_AND_SPACES = regex.compile(r"[\d\s]+")
_PAGE_NUMBER = regex.compile(
    r"(?i)[-–—\[( ]*(?:(?:p|s|стр|page|p[aá]gina|seite|страница|صفحة|第)\.? ?)?"
    r"(?:\d{1,4}|(?-i:[ivx]{1,5}))(?: ?(?:/|\p{L}{1,3}) ?\d{1,4})? ?[页頁쪽]?[-–—\]) ]*"
)
_NOTE = regex.compile(r"\d{1,3}|[*†‡]")
# Heads often alternate between left and right pages.
_NEIGHBOURS = (-2, -1, 1, 2)
_MOST_ROWS = 3
# Type that is less than this share of the text's size is small print.
_SMALL = 0.93

_Row = list[Line]


def without_furniture(pages: Sequence[list[Line]], usual_size: float) -> list[list[Line]]:
    rows = [_rows(lines) for lines in pages]
    outer = [[line for row in each[:5] + each[-5:] for line in row] for each in rows]
    kept = []
    for at, lines in enumerate(pages):
        others = [line for n in _NEIGHBOURS if 0 <= at + n < len(pages) for line in outer[at + n]]
        gone = {
            id(line)
            for inwards in (rows[at], rows[at][::-1])
            for line in _furniture(inwards, others, usual_size)
        }
        hidden = [
            Line(line.page, "", line.box, line.size, asides)
            for line in lines
            if id(line) in gone and (asides := tuple(a for a in line.asides if a.hiding))
        ]
        kept.append([line for line in lines if id(line) not in gone] + hidden)
    return kept


def split_notes(lines: list[Line], usual_size: float) -> tuple[list[Line], list[Line], set[str]]:
    """The text of a page in reading order, its footnotes, and their marks.

    Footnotes are small, begin with a mark that is raised somewhere on the page, and have nothing
    larger below them.
    """
    large = [line.box for line in lines if line.size > _SMALL * usual_size]
    raised = {aside.text for line in lines for aside in line.asides if not aside.hiding}
    text: list[Line] = []
    notes: list[Line] = []
    marks: set[str] = set()
    is_in_notes = False
    for line in lines:
        is_low = line.size <= _SMALL * usual_size and not any(
            box.middle > line.box.middle and box.shares_width(line.box) for box in large
        )
        own = [aside.text for aside in line.asides if not aside.hiding and not aside.offset]
        opening = raised.intersection(own + _NOTE.findall(line.text[:3])) if is_low else set()
        marks |= opening
        is_in_notes = is_low and (is_in_notes or bool(opening))
        (notes if is_in_notes else text).append(line)
    return text, notes, marks


def _rows(lines: list[Line]) -> list[_Row]:
    rows: list[_Row] = []
    for line in sorted((line for line in lines if line.text), key=lambda line: line.box.middle):
        if rows and line.is_level_with(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _furniture(rows: list[_Row], others: list[Line], usual_size: float) -> Iterator[Line]:
    """`rows` go inwards from the page's top or bottom. `others` are near the edges of its
    neighbours.
    """
    if not rows:
        return
    numbers = [line for line in rows[0] if _PAGE_NUMBER.fullmatch(line.text)]
    if len(numbers) == len(rows[0]) or any(_counts_on(line, others) for line in numbers):
        yield from rows[0]
    recurring = list(takewhile(lambda row: all(_recurs(each, others) for each in row), rows))
    # Pages that are alike further in are copies of one another, and have no furniture.
    if len(recurring) < min(len(rows), _MOST_ROWS + 1):
        yield from chain(*recurring)
    # A single page has no neighbour, but a browser still prints its title and address on it.
    step = rows[1][0].box.middle - rows[0][0].box.middle if len(rows) > 1 else 0
    is_small = all(line.size < _SMALL * usual_size for line in rows[0])
    if is_small and abs(step) > 2 * usual_size and (step > 0 or numbers):
        yield from rows[0]


def _level(line: Line, others: list[Line]) -> Iterator[Line]:
    return (other for other in others if abs(other.box.middle - line.box.middle) < line.size)


def _recurs(line: Line, others: list[Line]) -> bool:
    words = _words(line.text)
    return any(_words(other.text) == words for other in _level(line, others))


def _words(text: str) -> str:
    return _DIGITS_AND_SPACES.sub("", text)


def _counts_on(line: Line, others: list[Line]) -> bool:
    """Whether a number goes up with the pages. The head beside it may change with the chapter."""
    return any(
        int(other.text) - int(line.text) == other.page - line.page
        for other in _level(line, others)
        if _NUMBER.fullmatch(line.text) and _NUMBER.fullmatch(other.text)
    )
