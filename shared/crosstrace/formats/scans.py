"""Pictures of writing: tells them from figures, has them read, and records those that were not."""

import shutil
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crosstrace.formats.limits import FEWEST_WORDS
from crosstrace.formats.pages.line import Line
from crosstrace.formats.tesseract import Reading, Tesseract
from crosstrace.formats.writer import Writer
from crosstrace.threads import map_in_order

#: Along a page's longer side: A4 at 85 and at 300 dots an inch.
GLANCE_PIXELS, OCR_PIXELS = 1000, 3500

# The length of lines of writing, in their own height, which is about a letter's width. A figure
# beside text has to show several lines; its labels are too short to count at all.
_LEAST_ALONE, _LEAST_BESIDE_TEXT, _SHORTEST_LINE = 30, 120, 10
_INK = 20
_MOST_THREADS = 8


class Scan(NamedTuple):
    #: 0 in a format without pages.
    page: int
    picture: Image.Image
    pixels_per_point: float
    #: If not, it is taken for a figure unless OCR reads it.
    is_writing: bool


def is_worth_a_try(pixels: NDArray[np.uint8]) -> bool:
    """For a page with no text: OCR may read what does not look like writing, unless it is blank."""
    inked = float(np.mean(np.abs(pixels - np.median(pixels)) > 2 * _INK))
    return inked > 0.001 and shutil.which("tesseract") is not None


def shows_writing(pixels: NDArray[np.uint8], has_text: bool) -> bool:
    """Whether a grey picture of about `GLANCE_PIXELS` shows lines of writing, either way round."""
    from scipy import ndimage

    grey = pixels.astype(np.float32)
    grey = 255 - grey if np.median(grey[::4, ::4]) < 100 else grey
    paper = ndimage.uniform_filter(ndimage.maximum_filter(grey, 7), 15)
    # The brightest grain nearby is brighter than the paper.
    depth = paper - grey - min(np.median((paper - grey)[::4, ::4]), 2 * _INK)
    least = _LEAST_BESIDE_TEXT if has_text else _LEAST_ALONE
    return any(
        _length_of_lines(each, may_be_blurred=not has_text) >= least for each in (depth, depth.T)
    )


def _length_of_lines(depth: NDArray[np.float32], may_be_blurred: bool) -> float:
    """Writing is long, thin bands of short strokes, with clean paper above and below."""
    from scipy import ndimage

    ink = depth > 2 * _INK
    bands, count = ndimage.label(
        ndimage.uniform_filter1d(ink.astype(np.float32), 21, axis=1) > 0.13
    )
    areas = np.bincount(bands.ravel(), minlength=count + 1)
    strokes = np.bincount(bands[:, 1:][ink[:, 1:] & ~ink[:, :-1]], minlength=count + 1)
    total = 0.0
    for number, (rows, columns) in enumerate(ndimage.find_objects(bands), 1):
        width, height = columns.stop - columns.start, rows.stop - rows.start
        thickness = areas[number] / width
        if not (2.5 <= thickness <= 50 and width >= _SHORTEST_LINE * thickness):
            continue
        around = depth[max(rows.start - 3, 0) : rows.stop + 3, columns]
        is_outside = bands[max(rows.start - 3, 0) : rows.stop + 3, columns] == 0
        is_clean = np.mean(around[is_outside] < _INK) > 0.8 if is_outside.any() else False
        is_straight = height < 3 * thickness + 0.06 * width
        # Blur runs the strokes of small print together.
        is_stroked = strokes[number] > width * (0.2 if may_be_blurred and thickness < 12 else 0.8)
        if is_clean and is_straight and is_stroked:
            total += width / thickness
    return total


def read_scans(scans: Iterable[Scan], writer: Writer) -> Iterator[tuple[int, list[Line]]]:
    """The page and the lines of each."""
    deadline = time.monotonic() + writer.allowance.ocr_seconds
    tesseract = Tesseract()

    def read(scan: Scan) -> tuple[int, Reading]:
        reading = tesseract.read(scan.picture, scan.pixels_per_point, scan.page, deadline)
        words = sum(len(line.text.split()) for line in reading.lines)
        return scan.page, reading if scan.is_writing or words >= FEWEST_WORDS else Reading([])

    threads = min(writer.allowance.threads, _MOST_THREADS)
    for page, (lines, problem) in map_in_order(read, scans, threads):
        writer.scanned += [page] * bool(page and lines)
        if problem:
            writer.leave_unread("unread_scan", problem, page)
        yield page, lines
