"""Joins lines into paragraphs, across columns and pages, and undoes their hyphenation."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median

import regex

from crosstrace.formats.look import QUOTE_INDENT
from crosstrace.formats.pages.line import Line
from crosstrace.formats.writer import Writer
from crosstrace.text.wraps import BROKEN_WORD, UNSPACED_WRAP

_ENDS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}:][\p{Pe}\p{Quotation_Mark}]*$")
_FIRST_WORD = regex.compile(r"\p{Han}|\p{Hiragana}|\p{Katakana}|\S*")
_ITEM = regex.compile(r"[•▪◦‣●■\uf0b7]|\[\d{1,3}\]")
_CITED = regex.compile(r"\d[)\]）]\.?$")
_COMPOUND = regex.compile(r"\b\p{L}++-\p{L}+")
# Lines on either side that tell where a column's edges are.
_AROUND = 8


def write_paragraphs(lines: Sequence[Line], marks: Mapping[int, set[str]], writer: Writer) -> None:
    """`marks` has, for each page, the raised numbers that point to its footnotes."""
    compounds = set(_COMPOUND.findall(" ".join(line.text for line in lines if "-" in line.text)))
    for paragraph, is_quote in _paragraphs([line for line in lines if line.text]):
        for line, following in zip(paragraph, [*paragraph[1:], None], strict=True):
            text = _ending(line.text, following.text, compounds) if following else line.text
            _write(line, text, marks.get(line.page, ()), writer)
        writer.end_paragraph(is_quote)
    for line in lines:
        if not line.text:
            _write(line, "", (), writer)
            writer.end_paragraph()


def _write(line: Line, text: str, marks: Collection[str], writer: Writer) -> None:
    writer.turn_to(line.page)
    at = 0
    for offset, aside, hiding in line.asides:
        writer.add(text[at:offset])
        if hiding or aside not in marks:
            writer.add(aside, hiding)
        elif not offset:
            writer.add(f"{aside} ")
        at = offset
    writer.add(text[at:])


def _ending(text: str, following: str, compounds: set[str]) -> str:
    """A line's text, as it joins the next."""
    if text[-1] in "-‐\xad" and text[-2:-1].isalpha():
        both = f"{text[-30:]}\n{following[:30]}"
        whole = f"{text.rpartition(' ')[2]}{following.partition(' ')[0]}"
        if BROKEN_WORD.search(both) and compounds.isdisjoint(_COMPOUND.findall(whole)):
            return text[:-1]
        return f"{text} " if following[0].islower() and not BROKEN_WORD.search(both) else text
    is_unspaced = text[-1] in "。！？" or UNSPACED_WRAP.search(f"{text[-1]}\n{following[0]}")
    return text if is_unspaced else f"{text} "


def _paragraphs(lines: list[Line]) -> Iterator[tuple[list[Line], bool]]:
    steps = [
        (b.box.middle - a.box.middle) / b.size if a.page == b.page else 0
        for a, b in pairwise(lines)
    ]
    wrapped = [
        step
        for step, line in zip(steps, lines, strict=False)
        if step > 0.6 and not _ENDS_SENTENCE.search(line.text, max(len(line.text) - 4, 0))
    ]
    leading = median(wrapped) if wrapped else 1.2
    start = 0
    for at in range(len(lines)):
        if at == len(steps) or _ends_paragraph(lines, at, steps[at] / leading):
            yield lines[start : at + 1], _is_quote(lines, start, at)
            start = at + 1


def _ends_paragraph(lines: list[Line], at: int, leadings: float) -> bool:
    """A sentence that is cut in two matches badly, so that takes the stronger evidence."""
    line, following = lines[at], lines[at + 1]
    if abs(line.size - following.size) > 0.12 * line.size or _ITEM.match(following.text):
        return True
    is_ended = _ENDS_SENTENCE.search(line.text, max(len(line.text) - 4, 0))
    if not is_ended and following.text[0].islower():
        return False
    left, right = _edges(lines, at, at)
    room = right - line.box.right
    if not is_ended:
        return leadings > 1.6 or room > 0.35 * (right - left)
    word = _FIRST_WORD.match(following.text)
    needed = following.box.width * (len(word[0]) if word else 0) / len(following.text) + line.size
    shift = abs(following.box.left - line.box.left) if leadings > 0 else 0
    return leadings > 1.2 or room > needed or shift > 0.7 * line.size


def _edges(lines: list[Line], first: int, last: int) -> tuple[float, float]:
    """Of the column in which these lines lie."""
    line = lines[first]
    near = lines[max(first - _AROUND, 0) : last + _AROUND]
    boxes = [o.box for o in near if o.page == line.page and o.box.shares_width(line.box)]
    boxes = boxes or [line.box]
    lefts, rights = sorted(box.left for box in boxes), sorted(box.right for box in boxes)
    # A title that spans two columns is no guide to either.
    spare = len(boxes) // 6
    return lefts[spare], max(rights[-1 - spare], line.box.right)


def _is_quote(lines: list[Line], first: int, last: int) -> bool:
    """Evenly indented, as lists and definitions are too, and also introduced, cited or small."""
    before = lines[max(first - 1, 0)]
    is_small = lines[first].size < 0.95 * before.size < 1.25 * lines[first].size
    if not (before.text[-1] in ":：" or is_small or _CITED.search(lines[last].text)):
        return False
    lefts = [line.box.left for line in lines[first : last + 1] if line.page == lines[first].page]
    if len(lefts) < 2 or max(lefts[1:]) - min(lefts) > 2:
        return False
    return QUOTE_INDENT <= min(lefts) - _edges(lines, first, last)[0] < 6 * QUOTE_INDENT
