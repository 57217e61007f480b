"""The characters that a PDF's page draws, as arrays."""

import ctypes
import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, fields
from itertools import repeat
from typing import Any, Self

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from crosstrace.formats.pdf.bidi import runs_leftwards

_SPACES = np.array([0, 9, 10, 13, 32, 0xA0, 0x2003, 0x2009, 0x3000])
# PDFium's code for a hyphen at the end of a line.
_LINE_HYPHEN = 2
# Where TeX's bitmap fonts, which name no character, keep their ligatures and the sharp s.
_TEX = {11: "ﬀ", 12: "ﬁ", 14: "ﬃ", 15: "ﬄ", 27: "ﬀ", 28: "ﬁ", 29: "ﬂ", 30: "ﬃ", 31: "ﬄ", 255: "ß"}
_REPLACEMENT = 0xFFFD
_STRETCH = 8
_OUTLINED = (pdfium.FPDF_TEXTRENDERMODE_STROKE, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)


def _bare(function: Any, result: Any, pointers: int = 0) -> Callable[..., int]:
    """A function of a text page and an index, taking addresses as integers. It is called for every
    character, and so costs a fraction of what it would with ctypes' own objects.
    """
    prototype = ctypes.PYFUNCTYPE(
        result, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * pointers
    )
    return prototype(_address(function))


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


_UNICODE = _bare(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
_UNMAPPED = _bare(pdfium.FPDFText_HasUnicodeMapError, ctypes.c_int)
_OBJECT = _bare(pdfium.FPDFText_GetTextObject, ctypes.c_size_t)
_BOX = _bare(pdfium.FPDFText_GetLooseCharBox, ctypes.c_int, 1)
_ORIGIN = _bare(pdfium.FPDFText_GetCharOrigin, ctypes.c_int, 2)


@dataclass(frozen=True)
class Glyphs:
    """A row for each character but the spaces, in the order in which PDFium gives them."""

    points: NDArray[np.uint32]
    follows_space: NDArray[np.bool_]
    #: Left, top, right and bottom on the page, with y growing upwards.
    boxes: NDArray[np.float32]
    #: Where the pen stood. Glyphs of joined scripts overlap, and their boxes do not tell the order.
    origins: NDArray[np.float64]
    #: The number of the text object. Those of one object share all that follows.
    runs: NDArray[np.int64]
    sizes: NDArray[np.float64]
    #: Quarter turns, anticlockwise.
    turns: NDArray[np.int64]
    #: From 0 to 255, and -1 for text that is not painted.
    greys: NDArray[np.float64]
    is_embedded: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def is_garbled(self) -> NDArray[np.bool_]:
        """Whether the font does not say which character it is."""
        is_private = (self.points >= 0xE000) & (self.points < 0xF000)
        return np.asarray((self.points == _REPLACEMENT) | is_private)


def read_glyphs(page: pypdfium2.PdfPage) -> Glyphs:
    with closing(page.get_textpage()) as text:
        handle, points = _address(text.raw), _points(text)
        is_space = np.isin(points, _SPACES)
        # A glyph without any character is 0 as well.
        for index in np.flatnonzero(points == 0).tolist():
            is_space[index] = not _UNMAPPED(handle, index)
        places = np.flatnonzero(~is_space)
        indexes, points = places.tolist(), points[places]
        boxes = np.zeros((len(indexes), 4), np.float32)
        list(map(_BOX, repeat(handle), indexes, _rows(boxes)))
        origins = np.ascontiguousarray(boxes[:, [0, 3]], np.float64)
        if runs_leftwards(points).any():
            list(map(_ORIGIN, repeat(handle), indexes, _rows(origins), _rows(origins, 8)))
        begins_run = np.diff(_objects(handle, places), prepend=-1) != 0
        firsts, runs = np.flatnonzero(begins_run), np.cumsum(begins_run) - 1
        styles = np.array([_style(text, indexes[at]) for at in firsts.tolist()]).reshape(-1, 5)
    sizes, turns, greys, unmapped, embedded = styles.T
    if len(firsts):
        # The size that a Type 3 font states means nothing.
        widths, heights = np.maximum.reduceat(np.abs(boxes[:, :2] - boxes[:, 2:]), firsts).T
        heights = np.where(turns % 2, widths, heights)
        sizes = np.where((heights > 4 * sizes) | (heights < sizes / 20), heights, sizes)
    return Glyphs(
        points=_known(points, unmapped[runs] > 0),
        follows_space=np.append(False, is_space)[places],
        boxes=boxes,
        origins=origins,
        runs=runs,
        sizes=np.maximum(sizes, 0.1)[runs],
        turns=turns.astype(np.int64)[runs],
        greys=greys[runs],
        is_embedded=embedded[runs] > 0,
    )


def _points(text: pypdfium2.PdfTextPage) -> NDArray[np.uint32]:
    count = text.count_chars()
    whole = (ctypes.c_ushort * (2 * count + 1))()
    # One call gives them all, unless it leaves out some that it cannot print.
    if count and pdfium.FPDFText_GetText(text, 0, count, whole) == count + 1:
        points = np.frombuffer(whole, np.uint16, count).astype(np.uint32)
        odd = np.flatnonzero(points == 0xFFFE)
    else:
        points, odd = np.zeros(count, np.uint32), np.arange(count)
    points[odd] = list(map(_UNICODE, repeat(_address(text.raw)), odd.tolist()))
    return points


def _objects(handle: int, places: NDArray[np.int64]) -> NDArray[np.int64]:
    """The text object of each. One that has both ends of a stretch has all that lie between."""
    stretches = np.arange(len(places)) // _STRETCH
    ends = np.append(places[::_STRETCH], places[-1:])
    at_ends = np.array(list(map(_OBJECT, repeat(handle), ends.tolist())), np.int64)
    objects, is_mixed = at_ends[stretches], (np.diff(at_ends) != 0)[stretches]
    objects[is_mixed] = list(map(_OBJECT, repeat(handle), places[is_mixed].tolist()))
    return objects


def _rows(array: NDArray[Any], offset: int = 0) -> range:
    start = array.ctypes.data + offset
    return range(start, start + array.nbytes, array.shape[1] * array.itemsize)


def _style(text: pypdfium2.PdfTextPage, index: int) -> tuple[float, int, float, int, int]:
    """Size, quarter turns, grey, and whether the font lacks a map to characters and is embedded."""
    matrix, colour = pdfium.FS_MATRIX(), [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    size = pdfium.FPDFText_GetFontSize(text, index)
    # The lesser of height and width, allowing for condensed type.
    scale = min(math.hypot(matrix.c, matrix.d), 2 * math.hypot(matrix.a, matrix.b))
    # By the glyphs' upright, since mirrored text keeps that.
    turns = round(math.atan2(-matrix.c * size, matrix.d * size) / (math.pi / 2)) % 4
    drawn = pdfium.FPDFText_GetTextObject(text, index)
    mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
    grey = 255.0
    for paint in (
        pdfium.FPDFText_GetFillColor,
        *[pdfium.FPDFText_GetStrokeColor] * (mode in _OUTLINED),
    ):
        is_known = paint(text, index, *colour)
        red, green, blue, alpha = (part.value for part in colour)
        grey = min(grey, 0.3 * red + 0.59 * green + 0.11 * blue)
    is_unpainted = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or (is_known and alpha < 8)
    unmapped = pdfium.FPDFText_HasUnicodeMapError(text, index)
    embedded = pdfium.FPDFFont_GetIsEmbedded(pdfium.FPDFTextObj_GetFont(drawn))
    return abs(size) * scale, turns, -1 if is_unpainted else grey, unmapped, embedded


def _known(points: NDArray[np.uint32], is_unmapped: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Where a font has no map PDFium gives its own codes, which are right at best for ASCII."""
    points = np.where(points == _LINE_HYPHEN, ord("-"), points).astype(np.uint32)
    is_odd = (
        (points < 32) | (points > 0x10FFFF) | (points == 0xFFFE) | (is_unmapped & (points > 126))
    )
    known = np.where(is_odd, _REPLACEMENT, points).astype(np.uint32)
    if 0 < np.count_nonzero(is_odd) < len(points) / 10:
        for code, character in _TEX.items():
            known[is_unmapped & (points == code)] = ord(character)
    return known
