"""Gathers a page's glyphs into lines, with their characters in logical order."""

import unicodedata
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from crosstrace.formats.look import Hiding
from crosstrace.formats.pages.line import RIGHT_TO_LEFT, Aside, Box, Line, reads_leftwards
from crosstrace.formats.pdf.glyphs import Glyphs

HIDINGS: tuple[Hiding | None, ...] = (None, "hidden", "white", "tiny")

# In the text's own size: a gap that is a space, and one that may lie between two columns.
_SPACE, _WIDE_GAP = 0.2, 0.95
# TeX's older fonts have no accented letters, and draw an accent over a plain one.
_ACCENTS = dict(
    zip(
        map(ord, "¨´`ˆ˜¸ˇ˘˚˙¯˝˛"),
        "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u0306\u030a\u0307\u0304\u030b\u0328",
        strict=True,
    )
)
_LEFT_TO_RIGHT = regex.compile(r"[\p{Bidi_Class=L}\d]")
_PRESENTATION_FORMS = regex.compile("[\ufb1d-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_ZERO_WIDTH_SPACE = 0x200B

_Indexes = NDArray[np.int64]


def lines_by_direction(glyphs: Glyphs, hidings: _Indexes, page: int) -> list[list[Line]]:
    """The lines of the page's main direction, and then those of each other one."""
    is_seen = hidings == 0
    if not is_seen.any():
        asides = tuple(aside for found in _hidden(glyphs, hidings).values() for aside in found)
        return [[Line(page, "", Box(0, 0, 1, 1), 1, asides)] * bool(asides)]
    counts = np.bincount(glyphs.turns[is_seen])
    main, *others = (turns for turns in np.argsort(-counts).tolist() if counts[turns])
    chosen = [(glyphs.turns == main) | ~is_seen] + [(glyphs.turns == t) & is_seen for t in others]
    return [
        _Setter(glyphs[each], hidings[each], turns, page).lines()
        for each, turns in zip(chosen, (main, *others), strict=True)
    ]


def _hidden(glyphs: Glyphs, hidings: _Indexes) -> dict[int, list[Aside]]:
    """The hidden stretches, by the number of visible glyphs before each."""
    found: dict[int, list[Aside]] = {}
    before = np.cumsum(hidings == 0)
    for start, end in pairwise(
        [*np.flatnonzero(np.diff(hidings, prepend=-1)).tolist(), len(hidings)]
    ):
        if hiding := HIDINGS[hidings[start]]:
            letters = zip(
                glyphs.follows_space[start:end], glyphs.points[start:end].tolist(), strict=True
            )
            text = "".join(" " * bool(spaced) + chr(point) for spaced, point in letters)
            found.setdefault(int(before[start]), []).append(Aside(0, text.strip(), hiding))
    return found


class _Setter:
    """For glyphs of one direction."""

    def __init__(self, every: Glyphs, hidings: _Indexes, turns: int, page: int) -> None:
        self._page = page
        is_seen = hidings == 0
        glyphs = self._glyphs = every[is_seen]
        self._characters = list(map(chr, glyphs.points.tolist()))
        self._hidden = _hidden(every, hidings)
        self._spaced = np.diff(np.cumsum(every.follows_space)[is_seen], prepend=0) > 0
        x, y = glyphs.boxes[:, ::2], -glyphs.boxes[:, 1::2]
        pen_x, pen_y = glyphs.origins[:, 0], -glyphs.origins[:, 1]
        # Chinese and Japanese may run downwards in upright glyphs.
        is_vertical = (
            turns == 0
            and np.mean(np.abs(np.diff(y[:, 0], prepend=0)) > np.abs(np.diff(x[:, 0], prepend=0)))
            > 0.7
        )
        for _ in range(3 if is_vertical and len(glyphs) > 20 else turns):
            x, y, pen_x, pen_y = -y, x, -pen_y, pen_x
        self._left, self._right, self._pen = x.min(1), x.max(1), pen_x
        self._middle = y.mean(1)

    def lines(self) -> list[Line]:
        kept = self._without_accents()
        sizes, middle = self._glyphs.sizes[kept], self._middle[kept]
        reach = 0.6 * np.maximum(sizes[1:], sizes[:-1])
        rows = np.split(kept, np.flatnonzero(np.abs(np.diff(middle)) > reach) + 1)
        lines = [line for row in rows if len(row) for line in self._row(row)]
        if at_end := self._hidden.get(len(self._glyphs)):
            asides = (aside._replace(offset=len(lines[-1].text)) for aside in at_end)
            lines[-1] = replace(lines[-1], asides=(*lines[-1].asides, *asides))
        return lines

    def _without_accents(self) -> _Indexes:
        """Puts each accent on its letter. Returns the glyphs that are left."""
        points, characters = self._glyphs.points, self._characters
        is_accent = np.isin(points, list(_ACCENTS))
        # Google Docs puts these beside ordinary spaces.
        is_gone = (points == _ZERO_WIDTH_SPACE) & (self._spaced | np.append(self._spaced[1:], True))
        for at in np.flatnonzero(is_accent).tolist():
            near = slice(max(at - 120, 0), at + 120)
            centre = (self._left[at] + self._right[at]) / 2
            is_under = (self._left[near] < centre) & (centre < self._right[near]) & ~is_accent[near]
            is_under &= np.abs(self._middle[near] - self._middle[at]) < 0.6 * self._glyphs.sizes[at]
            for letter in (np.flatnonzero(is_under)[:1] + near.start).tolist():
                plain = characters[letter].replace("ı", "i")
                characters[letter] = unicodedata.normalize("NFC", plain + _ACCENTS[points[at]])
                is_gone[at] = True
        for at in np.flatnonzero(is_gone[:-1]).tolist():
            self._spaced[at + 1] |= self._spaced[at]
        return np.flatnonzero(~is_gone)

    def _row(self, row: _Indexes) -> list[Line]:
        text = "".join(self._characters[row[0] : row[-1] + 1])
        is_mixed = not text.isascii() and RIGHT_TO_LEFT.search(text) is not None
        size = float(np.sort(self._glyphs.sizes[row])[len(row) // 2])
        row = self._from_the_left(row) if is_mixed else row
        left, right = self._left[row], self._right[row]
        reached = np.maximum.accumulate(right) if is_mixed else right
        gaps = (left - np.append(left[0], reached[:-1])) / size
        if is_mixed:
            steps = np.diff(row, prepend=row[0])
            spaced = (np.abs(steps) == 1) & self._spaced[row - np.minimum(steps, 0) * (steps == -1)]
            # Kerning can pass for a space with PDFium. In some files it finds no space at all.
            spaced = (spaced & (gaps > _SPACE / 4)) | (gaps > _SPACE / (1 if spaced.any() else 1.7))
        else:
            # A space that only an accent had brought is none.
            spaced = self._spaced[row] & ((gaps > 0.02) | (np.diff(row, prepend=0) == 1))
            if self._hidden:
                spaced |= gaps > _SPACE
        cuts = np.flatnonzero((gaps > _WIDE_GAP) | (gaps < -4)).tolist()
        pieces = [
            self._line(row[start:end], spaced[start:end], size, is_mixed)
            for start, end in pairwise([0, *cuts, len(row)])
        ]
        return pieces[::-1] if is_mixed and reads_leftwards(text) else pieces

    def _from_the_left(self, row: _Indexes) -> _Indexes:
        """PDFium reverses some right-to-left words and not others, so only their places can be
        trusted. The letters of a ligature share a place: where PDFium has reversed their word, it
        has put them in the visual order.
        """
        pen, left = self._pen[row].round(1), self._left[row].round(1)
        steps = np.diff(pen, append=pen[-1])
        moves = np.flatnonzero((steps != 0) & (np.abs(steps) < 2 * self._glyphs.sizes[row]))
        nearest = np.minimum(np.searchsorted(moves, np.arange(len(row))), len(moves) - 1)
        is_reversed = steps[moves[nearest]] < 0 if len(moves) else np.ones(len(row), bool)
        is_latin = self._glyphs.points[row] < 0x590
        return row[np.lexsort((np.where(is_reversed | is_latin, row, -row), left, pen))]

    def _line(
        self, piece: _Indexes, spaced: NDArray[np.bool_], size: float, is_mixed: bool
    ) -> Line:
        middle = float(np.sort(self._middle[piece])[len(piece) // 2])
        box = Box(
            float(self._left[piece].min()),
            middle - size / 2,
            float(self._right[piece].max()),
            middle + size / 2,
        )
        order = piece.tolist()
        for at in np.flatnonzero(spaced[1:])[::-1].tolist():
            order.insert(at + 1, -1)
        characters = self._characters
        letters = [characters[at] if at >= 0 else " " for at in order]
        if is_mixed:
            logical = _logical_order(letters)
            order, letters = [order[at] for at in logical], [letters[at] for at in logical]
            letters = [_PRESENTATION_FORMS.sub(_plain, letter) for letter in letters]
        is_raised = (self._glyphs.sizes[piece] < 0.85 * size) & (
            self._middle[piece] < middle - 0.1 * size
        )
        raised = {
            at
            for at in piece[is_raised].tolist()
            if characters[at].isdigit() or characters[at] in "*†‡"
        }
        if not raised and not self._hidden:
            return Line(self._page, "".join(letters), box, size)
        text, asides = "", []
        for is_mark, group in groupby(
            zip(order, letters, strict=True), lambda each: each[0] in raised
        ):
            mark = ""
            for at, letter in group:
                asides += [aside._replace(offset=len(text)) for aside in self._hidden.get(at, ())]
                mark, text = (mark + letter, text) if is_mark else (mark, text + letter)
            asides += [Aside(len(text), mark, None)] * is_mark
        return Line(self._page, text, box, size, tuple(asides))


def _plain(found: regex.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _logical_order(letters: list[str]) -> list[int]:
    """From the visual order: the bidirectional algorithm backwards, for one level of embedding."""
    kinds = "".join(
        "R"
        if RIGHT_TO_LEFT.match(c)
        else "d"
        if c.isdigit()
        else "L"
        if _LEFT_TO_RIGHT.match(c)
        else " "
        if c == " "
        else "."
        for c in letters
    )
    order = list(range(len(letters)))

    def reverse(pattern: str, start: int, end: int) -> None:
        for found in regex.compile(pattern).finditer(kinds, start, end):
            order[found.start() : found.end()] = order[found.start() : found.end()][::-1]

    inner = r"L(?:[^R]*[Ld])?|d+(?:\.d+)*"
    if reads_leftwards("".join(letters)):
        reverse(inner, 0, len(kinds))
        return order[::-1]
    for found in regex.finditer(r"R(?:[^L]*R)?", kinds):
        reverse(inner, *found.span())
        order[found.start() : found.end()] = order[found.start() : found.end()][::-1]
    return order
