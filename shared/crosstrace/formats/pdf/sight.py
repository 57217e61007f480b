"""Compares a page's text with what the page shows: text that is not seen, and writing that is
not text.
"""

import ctypes
from functools import cached_property

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from PIL import Image

from crosstrace.formats.limits import FEWEST_WORDS
from crosstrace.formats.look import LEAST_CONTRAST, LEAST_POINTS
from crosstrace.formats.pdf.glyphs import Glyphs
from crosstrace.formats.pdf.lines import HIDINGS
from crosstrace.formats.scans import GLANCE_PIXELS, OCR_PIXELS, Scan, is_worth_a_try, shows_writing

_INVISIBLE, _WHITE, _TINY = (HIDINGS.index(each) for each in ("hidden", "white", "tiny"))
_PALE = 255 - 3 * LEAST_CONTRAST
# Of a page's characters. A formula's symbols stay below this.
_MOST_GARBLED = 0.1
# A picture of 20 words takes this share of a page, and their outlines this many segments.
_LEAST_PICTURE, _LEAST_SEGMENTS = 0.015, 1000
# A scanner's stamp has fewer.
_FEWEST_GLYPHS = 100
_DEEPEST_FORM = 15
_BEYOND_LATIN = 0x250
_UNPRINTED = [0xAD, 0xFEFF, *range(0x2000, 0x2010), *range(0x202A, 0x2030), *range(0x2060, 0x206A)]

_Pixels = NDArray[np.uint8]


class Sight:
    def __init__(self, page: pypdfium2.PdfPage, glyphs: Glyphs) -> None:
        self._page = page
        self._survey()
        is_garbled = glyphs.is_garbled
        garbled = np.count_nonzero(is_garbled)
        self._has_garbled = garbled > FEWEST_WORDS
        is_unusable = self._has_garbled and garbled > _MOST_GARBLED * len(glyphs)
        #: Without any of a page whose fonts do not say what they draw.
        self.usable = glyphs[np.zeros(len(glyphs), bool) if is_unusable else ~is_garbled]
        #: For each usable glyph, an index of `HIDINGS`.
        self.hidings = self._hidings(self.usable)
        seen = self.usable.greys[self.hidings == 0]
        self.has_ocr_layer = bool(len(seen)) and (self._pictured > 0.8 or bool(np.any(seen < 0)))

    def scan(self, number: int) -> Scan | None:
        """The page without its usable text, if writing seems to be left on it."""
        if not (self._pictured > _LEAST_PICTURE or self._is_drawn or self._has_garbled):
            return None
        seen = self.usable[self.hidings == 0]
        has_text, glance = len(seen) > _FEWEST_GLYPHS, self._without(seen, self._glance)
        is_writing = shows_writing(glance, has_text)
        if not is_writing and (has_text or not is_worth_a_try(glance)):
            return None
        pixels = self._without(seen, self._render(OCR_PIXELS))
        scale = max(pixels.shape) / max(self._page.get_size())
        return Scan(number, Image.fromarray(pixels), scale, is_writing)

    def _survey(self) -> None:
        """What the page has besides text."""
        page = self._page.raw
        objects = [
            pdfium.FPDFPage_GetObject(page, n) for n in range(pdfium.FPDFPage_CountObjects(page))
        ]
        area, segments = 0.0, 0
        for top in objects:
            inside = [(top, 0)]
            while inside:
                each, depth = inside.pop()
                kind = pdfium.FPDFPageObj_GetType(each)
                if kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                    count = pdfium.FPDFFormObj_CountObjects(each)
                    inside += [
                        (pdfium.FPDFFormObj_GetObject(each, n), depth + 1) for n in range(count)
                    ]
                elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                    area += _area(top)
                elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                    segments += pdfium.FPDFPath_CountSegments(each)
        width, height = self._page.get_size()
        self._pictured = area / (width * height)
        self._is_drawn = segments > _LEAST_SEGMENTS

    def _hidings(self, glyphs: Glyphs) -> NDArray[np.int64]:
        hidings = np.zeros(len(glyphs), np.int64)
        if not len(glyphs):
            return hidings
        starts = np.flatnonzero(np.diff(glyphs.runs, prepend=-1))
        boxes = _located(glyphs.boxes, self._page, self._glance.shape)
        corners = (
            np.minimum.reduceat(boxes[:, :2], starts),
            np.maximum.reduceat(boxes[:, 2:], starts),
        )
        # A joiner leaves no mark, nor does a letter for which neither file nor machine has a font.
        is_letter = (glyphs.points > ord("/")) & ~np.isin(glyphs.points, _UNPRINTED)
        leaves_mark = is_letter & (glyphs.is_embedded | (glyphs.points < _BEYOND_LATIN))
        found = [
            self._hiding(self._glance[top:bottom, left:right], grey, size, is_expected)
            for (left, top, right, bottom), grey, size, is_expected in zip(
                np.hstack(corners).tolist(),
                glyphs.greys[starts].tolist(),
                glyphs.sizes[starts].tolist(),
                np.logical_or.reduceat(leaves_mark, starts).tolist(),
                strict=True,
            )
        ]
        return np.repeat(found, np.diff(starts, append=len(glyphs)))

    def _hiding(self, pixels: _Pixels, grey: float, size: float, leaves_mark: bool) -> int:
        """Of one text object, which lies on these pixels."""
        if not pixels.size:
            return _INVISIBLE * leaves_mark
        is_blank = leaves_mark and int(pixels.max()) - int(pixels.min()) < LEAST_CONTRAST / 3
        # A scanner lays its reading over the picture of the words, unpainted and at any size.
        if grey < 0:
            return _INVISIBLE if is_blank or self._pictured < _LEAST_PICTURE else 0
        if size < LEAST_POINTS:
            return _TINY
        if grey > _PALE and abs(grey - float(np.median(pixels))) < LEAST_CONTRAST:
            return _WHITE
        return _INVISIBLE if is_blank else 0

    @cached_property
    def _glance(self) -> _Pixels:
        return self._render(GLANCE_PIXELS)

    def _render(self, longer_side: int) -> _Pixels:
        scale = longer_side / max(self._page.get_size())
        bitmap = self._page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False)
        pixels: _Pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
        return pixels

    def _without(self, glyphs: Glyphs, pixels: _Pixels) -> _Pixels:
        paper = np.median(pixels[::8, ::8])
        # A scanner's words lie only roughly where their pictures do.
        margins = np.outer(glyphs.sizes * 0.25, [-1, 1, 1, -1])
        for left, top, right, bottom in _located(
            glyphs.boxes + margins, self._page, pixels.shape
        ).tolist():
            pixels[top:bottom, left:right] = paper
        return pixels


def _area(drawn: object) -> float:
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(drawn, *sides)
    left, bottom, right, top = (side.value for side in sides)
    return (right - left) * (top - bottom)


def _located(
    boxes: NDArray[np.floating], page: pypdfium2.PdfPage, shape: tuple[int, ...]
) -> NDArray[np.int64]:
    """Boxes on the page as left, top, right and bottom in its picture, cut at the edges."""
    left, bottom, right, top = page.get_bbox()
    x, y = (boxes[:, ::2] - left) / (right - left), (top - boxes[:, 1::2]) / (top - bottom)
    for _ in range(page.get_rotation() // 90):
        x, y = 1 - y, x
    x, y = np.clip(x, 0, 1) * shape[1], np.clip(y, 0, 1) * shape[0]
    sides = np.floor(x.min(1)), np.floor(y.min(1)), np.ceil(x.max(1)), np.ceil(y.max(1))
    return np.column_stack(sides).astype(np.int64)
