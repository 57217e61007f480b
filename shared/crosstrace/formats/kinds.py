"""Tells a file's format by its content. The name counts only where the content cannot tell."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from crosstrace.errors import Damaged, Unsupported
from crosstrace.formats.package import Package


class Kind(StrEnum):
    """Each but `text` and `zip` is also the name of its reader's module."""

    text = "text"
    pdf = "pdf"
    docx = "docx"
    odt = "odt"
    rtf = "rtf"
    html = "html"
    epub = "epub"
    markdown = "markdown"
    latex = "latex"
    doc = "doc"
    image = "image"
    zip = "zip"


ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_BINARY = {
    # Readers allow junk before the header.
    rb"(?s)%PDF-|.{1,1024}?%PDF-\d.*%%EOF\s*$": Kind.pdf,
    rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": Kind.doc,
    rb"(?s)\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP": Kind.image,
}
_MARKUP = {
    rb"\{\\rtf": Kind.rtf,
    rb"(?is)(?:(?><\?xml.*?>|<!--.*?-->)\s*)*+<(?:!doctype\s+html|html|head|body|meta)[\s>]": (
        Kind.html
    ),
    rb"(?:(?:%|\\PassOptions|\\RequirePackage|\\DocumentMetadata).*\s+)*+\\documentclass": (
        Kind.latex
    ),
}
# These would pass for text, and then be checked as gibberish.
_UNREAD = {
    rb"%!PS": "a PostScript file",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ": "an archive, but not a ZIP",
    rb"(?s)<\?xml.{0,300}<(?:office:document|w:wordDocument|pkg:package)": "a flat XML document",
    rb"(?is)(?:From|MIME-Version):.{0,1000}multipart/related": "a web archive",
    rb"(?s)\{.{0,400}\"doc_id\"": "a shortcut to an online document",
}
_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".rmd", ".qmd"), Kind.markdown),
    **dict.fromkeys((".tex", ".latex", ".ltx"), Kind.latex),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Kind.html),
}
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"


def kind_of(name: str, data: bytes) -> Kind:
    if data.startswith(ZIP_SIGNATURES):
        return kind_of_package(Package(data))
    # Without its zeros, markup in UTF-16 looks as it does in every other encoding.
    head = data[:8192].replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS).lstrip()
    for signatures, sample in (_BINARY, data), (_MARKUP, head):
        for signature, kind in signatures.items():
            if re.match(signature, sample):
                return kind
    for signature, what in _UNREAD.items():
        if re.match(signature, data[:8192]):
            raise _unread(what)
    kind = _BY_SUFFIX.get(suffix_of(name), Kind.text)
    has_tags = re.search(rb"</?[A-Za-z][^<>]*>", head)
    return Kind.text if kind == Kind.html and not has_tags else kind


def kind_of_package(package: Package) -> Kind:
    if "[Content_Types].xml" in package:
        if b"wordprocessingml" in (types := package.read("[Content_Types].xml")) or (
            b"ms-word" in types
        ):
            return Kind.docx
        raise _unread("a spreadsheet, a presentation or the like")
    media_type = package.read("mimetype") if "mimetype" in package else b""
    if media_type.startswith(b"application/vnd.oasis.opendocument.text"):
        return Kind.odt
    if media_type.startswith(b"application/epub") or "META-INF/container.xml" in package:
        return Kind.epub
    if media_type.startswith(b"application/vnd.oasis"):
        raise _unread("a spreadsheet, a presentation or the like")
    if "Index/Document.iwa" in package or "Index.zip" in package:
        raise _unread("a file of Apple Pages or Keynote")
    if "word/document.xml" in package or "META-INF/manifest.xml" in package:
        raise Damaged("the document lacks some of its parts; save it again")
    return Kind.zip


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _unread(what: str) -> Unsupported:
    return Unsupported(f"this is {what}, which is not read; hand in PDF, DOCX or text")
