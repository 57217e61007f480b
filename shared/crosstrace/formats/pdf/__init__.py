"""PDF, through PDFium."""

import ctypes
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from crosstrace.errors import Damaged, PasswordProtected
from crosstrace.formats.limits import refuse_many_pages, refuse_overlong
from crosstrace.formats.pages.flow import write_pages
from crosstrace.formats.pages.line import Box, Line
from crosstrace.formats.pdf.glyphs import read_glyphs
from crosstrace.formats.pdf.lines import lines_by_direction
from crosstrace.formats.pdf.sight import Sight
from crosstrace.formats.scans import Scan, read_scans
from crosstrace.formats.writer import Writer

_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_TYPED_IN = {pdfium.FPDF_ANNOT_FREETEXT: b"Contents", pdfium.FPDF_ANNOT_WIDGET: b"V"}


def read(data: bytes, writer: Writer) -> None:
    with closing(_opened(data)) as document:
        refuse_many_pages(len(document))
        pages: list[list[Line]] = [[] for _ in range(len(document))]
        extras: list[list[Line]] = []

        def scans() -> Iterator[Scan]:
            """Reads each page's own text, and yields what is left on it for OCR."""
            characters = 0
            for number in range(1, len(document) + 1):
                try:
                    page = document[number - 1]
                except pypdfium2.PdfiumError:
                    writer.leave_unread("unread_page", "the page is damaged", number)
                    continue
                with closing(page):
                    glyphs = read_glyphs(page)
                    refuse_overlong(characters := characters + len(glyphs))
                    sight = Sight(page, glyphs)
                    main, *others = lines_by_direction(sight.usable, sight.hidings, number)
                    pages[number - 1] = main
                    extras.extend(others + [[line] for line in _typed_in(page, number)])
                    writer.scanned += [number] * sight.has_ocr_layer
                    if scan := sight.scan(number):
                        yield scan

        for number, lines in read_scans(scans(), writer):
            pages[number - 1] += lines
    write_pages(pages, extras, writer)


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise PasswordProtected("the PDF needs a password; save a copy without one") from error
        raise Damaged("the PDF is cut short or corrupt; save or download it again") from error
    # PDFium reads what is left of such a file, and gives the other pages as blank.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-16_384:]:
        raise Damaged("the PDF is cut short; save or download it again")
    return document


def _typed_in(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    """Text boxes and form fields. Comments are other kinds of annotation."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        key = _TYPED_IN.get(pdfium.FPDFAnnot_GetSubtype(annotation))
        is_hidden = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if key and not is_hidden:
            size = pdfium.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            pdfium.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
            if len(words := bytes(buffer)[:-2].decode("utf-16-le", "replace").strip()) > len("Yes"):
                yield Line(number, " ".join(words.split()), Box(0, 0, 1, 1), 1)
        pdfium.FPDFPage_CloseAnnot(annotation)
