"""A stretch of text."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """Half-open, in code points."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def cut(self, text: str) -> str:
        return text[self.start : self.end]

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def distance(self, other: "Span") -> int:
        """How many code points lie between the two; 0 if they touch or overlap."""
        return max(0, max(self.start, other.start) - min(self.end, other.end))

    def within(self, bounds: "Span") -> "Span":
        return Span(max(self.start, bounds.start), min(self.end, bounds.end))

    def hull(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))


def joined(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """In order, with those that overlap or lie within `gap` of one another made one."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end + gap:
            merged[-1] = merged[-1].hull(span)
        else:
            merged.append(span)
    return merged


def covered(spans: Iterable[Span]) -> int:
    """How many code points lie in at least one of the spans."""
    return sum(span.length for span in joined(spans))
