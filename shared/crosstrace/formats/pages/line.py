"""A line of text on a page."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from crosstrace.formats.look import Hiding

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LETTER = regex.compile(r"\p{L}")


class Box(NamedTuple):
    """In points, with the text upright. `top` is less than `bottom`."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    def shares_width(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right


class Aside(NamedTuple):
    """What stands in a line before the character at `offset`, but is no part of its text."""

    offset: int
    text: str
    #: None for a raised number, which may be a footnote's mark.
    hiding: Hiding | None


@dataclass(frozen=True, slots=True)
class Line:
    """Or the part of a line that lies between two wide gaps. Its text is in logical order."""

    page: int
    text: str
    box: Box
    size: float
    asides: tuple[Aside, ...] = ()

    def is_level_with(self, other: "Line") -> bool:
        distance = abs(self.box.middle - other.box.middle)
        return self.page == other.page and distance < 0.6 * max(self.size, other.size)

    def mirrored(self) -> "Line":
        left, top, right, bottom = self.box
        return replace(self, box=Box(-right, top, -left, bottom))


def reads_leftwards(text: str) -> bool:
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > len(_LETTER.findall(text))
