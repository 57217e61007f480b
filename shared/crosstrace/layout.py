"""What a file shows besides its words: pages, set-off passages, and what could not be read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from crosstrace.text.span import Span

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FlagKind = Literal["lookalike_letters", "zero_width_characters", "hidden_characters", "hidden_text"]

#: Signs of one kind that lie this close together are one flag.
FLAG_REACH = 300


@dataclass(frozen=True)
class Unchecked:
    """Text that could not be matched across languages or, with an empty span, not read at all."""

    span: Span
    reason: str
    detail: str
    pages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Flag:
    """A sign of disguise. Hidden text is not in the extracted text: `span` is where it stood."""

    kind: FlagKind
    span: Span
    detail: str
    pages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Layout:
    """Stored as JSON, and so part of the library's format."""

    #: Each offset at which the text goes over to another page, with that page's number.
    turns: tuple[tuple[int, int], ...] = ()
    #: Pages whose text comes from OCR, ours or a scanner's.
    scanned: tuple[int, ...] = ()
    block_quotes: tuple[Span, ...] = ()
    #: Where the footnotes begin. They follow all the other text.
    notes: int | None = None
    hidden: tuple[Flag, ...] = ()
    unread: tuple[Unchecked, ...] = ()

    def pages(self, span: Span) -> tuple[int, ...]:
        """Empty for a format without pages."""
        first = max(bisect_right(self.turns, span.start, key=lambda turn: turn[0]) - 1, 0)
        end = max(bisect_left(self.turns, span.end, key=lambda turn: turn[0]), first + 1)
        return tuple(sorted({page for _, page in self.turns[first:end]}))


@cache
def layout_adapter() -> "TypeAdapter[Layout]":
    from pydantic import TypeAdapter

    return TypeAdapter(Layout)


def name_pages(pages: tuple[int, ...]) -> str:
    """As in "pages 2-4, 7"."""
    named = set(pages)
    starts = [page for page in pages if page - 1 not in named]
    ends = [page for page in pages if page + 1 not in named]
    ranges = (str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
    return f"page{'s' * (len(pages) > 1)} {', '.join(ranges)}"
