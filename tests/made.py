"""The smallest files of each format that can hold a test's text."""

import io
import textwrap
import zipfile
from html import escape

import pypdfium2

_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "fo", "draw", "table")
)


def archive(entries):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in entries.items():
            file.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(content, properties=""):
    runs = content if content.startswith("<") else run(content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def docx(body, prolog="", picture=None, **parts):
    def links(targets):
        listed = (f'<Relationship Id="{k}" Type="x/{k}" Target="{v}"/>' for k, v in targets.items())
        return f"<Relationships>{''.join(listed)}</Relationships>"

    return archive(
        {
            "[Content_Types].xml": '<Types><Override ContentType="wordprocessingml"/></Types>',
            "_rels/.rels": links({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": links({n: f"{n}.xml" for n in parts} | {"pic": "pic"}),
            "word/document.xml": f"{prolog}<w:document {_W}><w:body>{body}</w:body></w:document>",
            "word/pic": picture or b"",
        }
        | {f"word/{name}.xml": f"<w:{name} {_W}>{xml}</w:{name}>" for name, xml in parts.items()}
    )


def odt(body, styles="", manifest=""):
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "content.xml": f"<office:document-content {_ODF}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:text>{body}</office:text>"
            "</office:body></office:document-content>",
        }
    )


def rtf(body):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue90;}"
    text = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in body)
    return f"{{\\rtf1\\ansi{colours}\\pard {text}}}".encode()


def html(body, style=""):
    return f"<!DOCTYPE html><title>Essay</title><style>{style}</style><body>{body}".encode()


def epub(*chapters):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="c%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = "<html><head><title/><script/></head><body>{}</body></html>"
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="in/book.opf"/></container>',
            "in/book.opf": f"<package>{items}{spine}</package>",
        }
        | {f"in/c {n}.xhtml": page.format(chapters[n]) for n in numbers}
    )


def latex(body, preamble=""):
    lines = rf"\documentclass{{article}}{preamble}", r"\begin{document}", body, r"\end{document}"
    return "\n".join(lines).encode()


def shown(text):
    return f"<{text.encode('cp1252').hex()}> Tj "


def line(text, x, y, size=11, state=""):
    return f"q BT {state} /F {size} Tf {x} {y} Td {shown(text)} ET Q\n"


def prose(text, x=60, y=760, width=85, **style):
    lines = [each for part in text.split("\n") for each in textwrap.wrap(part, width) or [""]]
    return "".join(line(each, x, y - 14 * n, **style) for n, each in enumerate(lines) if each)


def pdf(pages, is_locked=False, about=""):
    """Each page is its drawing operators, or those and a grey picture to draw as /Picture."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 3 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        content, picture = (page, None) if isinstance(page, str) else page
        at, pixels = len(objects) + 1, picture.tobytes().decode("latin-1") if picture else " "
        width, height = picture.size if picture else (1, 1)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{about}/Contents {at + 1} 0 R"
            f"/Resources<</Font<</F{font}>>/XObject<</Picture {at + 2} 0 R>>>>>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
            f"<</Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray"
            f"/BitsPerComponent 8/Length {len(pixels)}>>stream\n{pixels}\nendstream",
        ]
    written, offsets, length = ["%PDF-1.4\n"], [], 9
    for number, each in enumerate(objects, 1):
        offsets.append(f"{length:010} 00000 n \n")
        written.append(f"{number} 0 obj\n{each}\nendobj\n")
        length += len(written[-1])
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'a' * 64}>/U<{'b' * 64}>>>/ID[<00><00>]"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
    trailer = f"trailer<</Size {size}/Root 1 0 R{lock * is_locked}>>\nstartxref\n{length}\n%%EOF\n"
    return ("".join(written) + table + trailer).encode("latin-1")


WHOLE_PAGE = "q 595 0 0 842 0 0 cm /Picture Do Q\n"


def pictures(data, degrees=0.6):
    """Of the pages of a PDF, slightly askew."""
    return [
        page.render(250 / 72, grayscale=True)
        .to_pil()
        .rotate(degrees, 3, degrees > 5, fillcolor=255)
        for page in pypdfium2.PdfDocument(data)
    ]


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scanned(data, degrees=0.6):
    first, *others = pictures(data, degrees)
    return saved(first, "PDF", resolution=250, save_all=True, append_images=others)


#: From paragraphs to a file, by its suffix.
FORMATS = {
    "pdf": lambda texts: pdf(
        [prose("\n\n".join(texts[n : n + 8])) for n in range(0, len(texts), 8)]
    ),
    "docx": lambda texts: docx("".join(map(paragraph, texts))),
    "odt": lambda texts: odt("".join(f"<text:p>{escape(text)}</text:p>" for text in texts)),
    "rtf": lambda texts: rtf("\\par\n".join(texts)),
    "html": lambda texts: html("".join(f"<p>{escape(text)}" for text in texts)),
    "epub": lambda texts: epub(*(f"<p>{escape(text)}</p>" for text in texts)),
    "md": lambda texts: "\n\n".join(texts).encode(),
    "tex": lambda texts: latex("\n\n".join(texts)),
}
