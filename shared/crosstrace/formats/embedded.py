"""Pictures inside a document, which may be scans of its text."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from crosstrace.formats.pages.order import reading_order
from crosstrace.formats.pages.paragraphs import write_paragraphs
from crosstrace.formats.scans import (
    GLANCE_PIXELS,
    OCR_PIXELS,
    Scan,
    is_worth_a_try,
    read_scans,
    shows_writing,
)
from crosstrace.formats.writer import Writer

_KINDS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
# Twenty words cannot be read in fewer pixels.
_LEAST_PIXELS = 30_000
_PAGE_POINTS = 842


def read_pictures(writer: Writer) -> None:
    """Writes the text that they show. A drawing, such as EMF or SVG, is taken for a figure."""

    def scans() -> Iterator[Scan]:
        for data in writer.pictures:
            try:
                yield from scans_in(data, has_text=True, has_pages=False)
            except UnidentifiedImageError:
                continue
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                writer.leave_unread("unread_part", "a picture is damaged or too large to be read")

    for _, lines in read_scans(scans(), writer):
        write_paragraphs(reading_order(lines), {}, writer)


def scans_in(data: bytes, has_text: bool, has_pages: bool) -> Iterator[Scan]:
    with Image.open(io.BytesIO(data), formats=_KINDS) as image:
        image.draft("L", (OCR_PIXELS // 2, OCR_PIXELS // 2))
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        for number, frame in enumerate(frames, 1):
            if frame.width * frame.height < _LEAST_PIXELS:
                continue
            picture = _on_paper(ImageOps.exif_transpose(frame))
            glance = np.asarray(
                ImageOps.contain(picture, (min(GLANCE_PIXELS, max(picture.size)),) * 2)
            )
            is_writing = shows_writing(glance, has_text)
            if is_writing or (not has_text and is_worth_a_try(glance)):
                # A screenshot's letters are too small for Tesseract as they are.
                side = min(OCR_PIXELS, 3 * max(picture.size))
                picture = ImageOps.contain(picture, (side, side))
                yield Scan(number * has_pages, picture, side / _PAGE_POINTS, is_writing)


def _on_paper(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # `convert` would cut off all greys above 255, and so leave a 16-bit scan blank.
        greys = np.asarray(picture, np.float32)
        return Image.fromarray(greys * np.float32(255 / (greys.max() or 1))).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    paper = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(paper, picture.convert("RGBA")).convert("L")
