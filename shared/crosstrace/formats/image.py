"""A scan or a photograph of pages, as PNG, JPEG, WebP or TIFF."""

from PIL import Image

from crosstrace.errors import TooLarge
from crosstrace.formats.embedded import scans_in
from crosstrace.formats.pages.flow import write_pages
from crosstrace.formats.scans import read_scans
from crosstrace.formats.writer import Writer


def read(data: bytes, writer: Writer) -> None:
    try:
        scans = scans_in(data, has_text=False, has_pages=True)
        write_pages([lines for _, lines in read_scans(scans, writer)], [], writer)
    except Image.DecompressionBombError as error:
        raise TooLarge("the picture has too many pixels; scan at 300 dots an inch") from error
