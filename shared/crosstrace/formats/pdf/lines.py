"""Gathers a page's glyphs into lines."""

import unicodedata
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from crosstrace.formats.look import Hiding
from crosstrace.formats.pages.line import Aside, Box, Line
from crosstrace.formats.pdf.bidi import logical_order, runs_leftwards, visual_order
from crosstrace.formats.pdf.glyphs import Glyphs

HIDINGS: tuple[Hiding | None, ...] = (None, "hidden", "white", "tiny")

# In the text's own size: a gap that is a space, and one that may lie between two columns.
_SPACE, _WIDE_GAP = 0.2, 0.95
# TeX's older fonts have no accented letters, and draw an accent over a plain one.
_ACCENTS = {
    ord(spacing): combining
    for spacing, combining in zip(
        "¨´`ˆ˜¸ˇ˘˚˙¯˝˛",
        "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u0306\u030a\u0307\u0304\u030b\u0328",
        strict=True,
    )
}
_NOTE_MARKS = np.array([*map(ord, "0123456789*†‡")])
_PRESENTATION_FORMS = regex.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
_ZERO_WIDTH_SPACE = 0x200B

_Indexes = NDArray[np.int64]
_Flags = NDArray[np.bool_]


def lines_by_direction(glyphs: Glyphs, hidings: _Indexes, page: int) -> list[list[Line]]:
    """The lines of the page's main direction, and then those of each other one."""
    is_seen = (hidings == 0) & ~((glyphs.points == _ZERO_WIDTH_SPACE) & _is_at_space(glyphs))
    counts = np.bincount(glyphs.turns[is_seen])
    directions = [turns for turns in np.argsort(-counts).tolist() if counts[turns]]
    if not directions:
        asides = tuple(
            aside for found in _hidden(glyphs, hidings, is_seen).values() for aside in found
        )
        return [[Line(page, "", Box(0, 0, 1, 1), 1, asides)] * bool(asides)]
    lines: list[list[Line]] = []
    for turns in directions:
        chosen = is_seen & (glyphs.turns == turns)
        hidden = {} if lines else _hidden(glyphs, hidings, chosen)
        spaced = np.diff(np.cumsum(glyphs.follows_space)[chosen], prepend=0) > 0
        lines.append(_Setter(replace(glyphs[chosen], follows_space=spaced), hidden, page).lines())
    return lines


def _is_at_space(glyphs: Glyphs) -> _Flags:
    """Google Docs puts zero-width spaces beside ordinary ones."""
    return np.asarray(glyphs.follows_space | np.append(glyphs.follows_space, True)[1:])


def _hidden(glyphs: Glyphs, hidings: _Indexes, chosen: _Flags) -> dict[int, list[Aside]]:
    """The hidden stretches, by the number of chosen glyphs before each."""
    found: dict[int, list[Aside]] = {}
    before, starts = np.cumsum(chosen), np.flatnonzero(np.diff(hidings, prepend=-1))
    for start, end in pairwise([*starts.tolist(), len(hidings)]):
        if hiding := HIDINGS[hidings[start]]:
            spaces = np.flatnonzero(glyphs.follows_space[start:end])
            text = _spelled(np.insert(glyphs.points[start:end], spaces, ord(" ")))
            found.setdefault(int(before[start]), []).append(Aside(0, text.strip(), hiding))
    return found


def _spelled(points: NDArray[np.uint32]) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")


def _medians(values: NDArray[np.floating], is_start: _Flags) -> NDArray[np.floating]:
    """For each value, the median of the stretch that it is in."""
    stretches, starts = np.cumsum(is_start) - 1, np.flatnonzero(is_start)
    middles = (starts + np.append(starts[1:], len(values))) // 2
    return np.asarray(values[np.lexsort((values, stretches))[middles]][stretches])


class _Setter:
    """For glyphs of one direction."""

    def __init__(self, glyphs: Glyphs, hidden: dict[int, list[Aside]], page: int) -> None:
        self._points, self._spaced, self._sizes = glyphs.points, glyphs.follows_space, glyphs.sizes
        self._hidden, self._page = hidden, page
        x, y = glyphs.boxes[:, ::2], -glyphs.boxes[:, 1::2]
        pen_x, pen_y = glyphs.origins[:, 0], -glyphs.origins[:, 1]
        # Chinese and Japanese may run downwards in upright glyphs.
        downwards = np.count_nonzero(np.abs(np.diff(y[:, 0])) > np.abs(np.diff(x[:, 0])))
        is_vertical = not glyphs.turns[0] and downwards > max(0.7 * len(glyphs), 20)
        for _ in range(3 if is_vertical else glyphs.turns[0]):
            x, y, pen_x, pen_y = -y, x, -pen_y, pen_x
        self._left, self._right, self._pen = np.minimum(*x.T), np.maximum(*x.T), pen_x
        self._middle = (y[:, 0] + y[:, 1]) / 2

    def lines(self) -> list[Line]:
        order = self._without_accents()
        reach = 0.6 * np.maximum(self._sizes[order[1:]], self._sizes[order[:-1]])
        begins_row = np.append(True, np.abs(np.diff(self._middle[order])) > reach)
        sizes = _medians(self._sizes[order], begins_row)
        gaps, spaced = self._gaps(order, sizes)
        rows = np.flatnonzero(begins_row)
        is_mixed = np.logical_or.reduceat(runs_leftwards(self._points[order]), rows)
        for start, end in np.column_stack([rows, [*rows[1:], len(order)]])[is_mixed].tolist():
            row = slice(start, end)
            order[row], gaps[row], spaced[row] = self._from_the_left(order[row], sizes[start])
        begins = begins_row | (gaps > _WIDE_GAP) | (gaps < -4)
        lines = self._pieces(order, spaced & ~begins, begins, sizes)
        if at_end := self._hidden.get(len(self._points)):
            asides = (aside._replace(offset=len(lines[-1].text)) for aside in at_end)
            lines[-1] = replace(lines[-1], asides=(*lines[-1].asides, *asides))
        row_of = (np.cumsum(begins_row) - 1)[begins]
        in_turn = np.lexsort((np.arange(len(lines)) * np.where(is_mixed[row_of], -1, 1), row_of))
        return [lines[at] for at in in_turn.tolist()]

    def _without_accents(self) -> _Indexes:
        """Puts each accent on its letter. Returns the glyphs that are left."""
        is_accent = np.isin(self._points, list(_ACCENTS))
        is_kept = np.ones(len(is_accent), bool)
        for at in np.flatnonzero(is_accent).tolist():
            near = slice(max(at - 120, 0), at + 120)
            centre = (self._left[at] + self._right[at]) / 2
            is_under = (self._left[near] < centre) & (centre < self._right[near]) & ~is_accent[near]
            is_under &= np.abs(self._middle[near] - self._middle[at]) < 0.6 * self._sizes[at]
            for letter in np.flatnonzero(is_under)[:1] + near.start:
                both = chr(self._points[letter]).replace("ı", "i") + _ACCENTS[self._points[at]]
                self._points[letter] = ord(unicodedata.normalize("NFC", both)[0])
                self._spaced[at + 1 : at + 2] |= self._spaced[at]
                is_kept[at] = False
        return np.flatnonzero(is_kept)

    def _gaps(
        self, order: _Indexes, sizes: NDArray[np.floating]
    ) -> tuple[NDArray[np.floating], _Flags]:
        """The gap before each glyph, and whether it is a space."""
        gaps = (self._left[order] - np.roll(self._right[order], 1)) / sizes
        # A space that only an accent had brought is none.
        spaced = self._spaced[order] & ((gaps > 0.02) | (np.diff(order, prepend=0) == 1))
        return gaps, spaced | (gaps > _SPACE) if self._hidden else spaced

    def _from_the_left(
        self, row: _Indexes, size: float
    ) -> tuple[_Indexes, NDArray[np.floating], _Flags]:
        row = row[visual_order(self._points[row], self._pen[row], self._left[row], size)]
        gaps = (self._left[row] - np.roll(np.maximum.accumulate(self._right[row]), 1)) / size
        steps = np.diff(row, prepend=row[0])
        spaced = (np.abs(steps) == 1) & self._spaced[row + (steps == -1)]
        # Kerning can pass for a space with PDFium. In some files it finds no space at all.
        plain = _SPACE if spaced.any() else 0.6 * _SPACE
        return row, gaps, (spaced & (gaps > _SPACE / 4)) | (gaps > plain)

    def _pieces(
        self, order: _Indexes, spaced: _Flags, begins: _Flags, sizes: NDArray[np.floating]
    ) -> list[Line]:
        points, starts, spaces = self._points[order], np.flatnonzero(begins), np.flatnonzero(spaced)
        middles = _medians(self._middle[order], begins)
        is_raised = (self._sizes[order] < 0.85 * sizes) & (
            self._middle[order] < middles - 0.1 * sizes
        )
        is_raised &= np.isin(points, _NOTE_MARKS)
        is_special = is_raised | runs_leftwards(points) | np.isin(order, list(self._hidden))
        text, glyphs = _spelled(np.insert(points, spaces, ord(" "))), np.insert(order, spaces, -1)
        bounds = pairwise([*(starts + np.cumsum(spaced)[starts]).tolist(), len(text)])
        raised, lines = set(order[is_raised].tolist()), []
        for (start, end), left, right, middle, size, is_plain in zip(
            bounds,
            np.minimum.reduceat(self._left[order], starts).tolist(),
            np.maximum.reduceat(self._right[order], starts).tolist(),
            middles[starts].tolist(),
            sizes[starts].tolist(),
            ~np.logical_or.reduceat(is_special, starts),
            strict=True,
        ):
            box = Box(left, middle - size / 2, right, middle + size / 2)
            line = Line(self._page, text[start:end], box, size)
            lines.append(
                line if is_plain else self._sorted_out(line, glyphs[start:end].tolist(), raised)
            )
        return lines

    def _sorted_out(self, line: Line, glyphs: list[int], raised: set[int]) -> Line:
        """In logical order, with what is raised or hidden set aside."""
        text, asides = "", []
        for is_mark, group in groupby(logical_order(line.text), lambda at: glyphs[at] in raised):
            mark = ""
            for at in group:
                asides += [a._replace(offset=len(text)) for a in self._hidden.get(glyphs[at], ())]
                letter = line.text[at]
                if _PRESENTATION_FORMS.match(letter):
                    letter = unicodedata.normalize("NFKC", letter)
                mark, text = (mark + letter, text) if is_mark else (mark, text + letter)
            asides += [Aside(len(text), mark, None)] * is_mark
        return replace(line, text=text, asides=tuple(asides))
