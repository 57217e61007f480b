"""A PDF draws right-to-left text from the left, or in any order. This finds the logical one."""

import numpy as np
import regex
from numpy.typing import NDArray

from crosstrace.formats.pages.line import RIGHT_TO_LEFT, reads_leftwards

_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
# In the letters of `_kind`: what keeps its direction inside right-to-left text, and the converse.
_EMBEDDED = regex.compile(r"L(?:[^R]*[Ld])?|d+(?:\.d+)*")
_LEFTWARDS = regex.compile(r"R(?:[^L]*R)?")
_FIRST_HEBREW = 0x590
# In a ligature an alef always comes last, and so stands at the left.
_ALEFS = [*map(ord, "اأإآ")]


def runs_leftwards(points: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Whether each is in one of the blocks from Hebrew to Arabic, or a presentation form."""
    is_letter = (points >= _FIRST_HEBREW) & (points < 0x900)
    return np.asarray(is_letter | ((points >= 0xFB1D) & (points < 0xFEFD)))


def visual_order(
    points: NDArray[np.uint32], pens: NDArray[np.floating], lefts: NDArray[np.floating], size: float
) -> NDArray[np.int64]:
    """Of one row's glyphs, from the left.

    PDFium reverses some words and not others, so only their places can be trusted. The letters of
    a ligature share a place: they are in the visual order if PDFium has reversed their word.
    """
    pens, given = pens.round(1), np.arange(len(points))
    steps = np.diff(pens, append=pens[-1])
    moves = np.flatnonzero((steps != 0) & (np.abs(steps) < 2 * size))
    is_visual = points < _FIRST_HEBREW
    if len(moves):
        is_visual |= steps[moves[np.minimum(np.searchsorted(moves, given), len(moves) - 1)]] < 0
    in_ligature = np.where(is_visual, given, -given)
    return np.lexsort((in_ligature, ~np.isin(points, _ALEFS), lefts.round(1), pens))


def logical_order(visual: str) -> list[int]:
    """The bidirectional algorithm backwards, for one level of embedding."""
    kinds, order = "".join(map(_kind, visual)), list(range(len(visual)))

    def reverse(start: int, end: int) -> None:
        order[start:end] = order[start:end][::-1]

    is_leftwards = reads_leftwards(visual)
    for span in (
        [(0, len(kinds))] if is_leftwards else (f.span() for f in _LEFTWARDS.finditer(kinds))
    ):
        for found in _EMBEDDED.finditer(kinds, *span):
            reverse(*found.span())
        reverse(*span)
    return order


def _kind(character: str) -> str:
    if character.isdigit():
        return "d"
    if RIGHT_TO_LEFT.match(character):
        return "R"
    return "L" if _LEFT_TO_RIGHT.match(character) else " " if character == " " else "."
