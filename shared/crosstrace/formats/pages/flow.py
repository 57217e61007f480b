"""The lines of all pages to one text."""

from collections import Counter
from collections.abc import Sequence

from crosstrace.formats.pages.furniture import split_notes, without_furniture
from crosstrace.formats.pages.line import Line
from crosstrace.formats.pages.order import reading_order
from crosstrace.formats.pages.paragraphs import write_paragraphs
from crosstrace.formats.writer import Writer


def write_pages(pages: Sequence[list[Line]], extras: Sequence[list[Line]], writer: Writer) -> None:
    """`extras` are what stands outside the flow: text that runs sideways, a form's fields."""
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    text: list[Line] = []
    notes: list[Line] = []
    marks: dict[int, set[str]] = {}
    for lines in filter(None, without_furniture(pages, usual)):
        ordered = reading_order([line for line in lines if line.text])
        body, below, marks[lines[0].page] = split_notes(ordered, usual)
        text += body + [line for line in lines if not line.text]
        notes += below
    write_paragraphs(text, marks, writer)
    if notes or extras:
        writer.begin_notes()
    write_paragraphs(notes, marks, writer)
    for lines in extras:
        write_paragraphs(reading_order(lines), {}, writer)
