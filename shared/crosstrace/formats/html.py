"""HTML, which is also what EPUB holds and what Markdown becomes."""

import base64
import binascii
import re
from collections.abc import Callable
from contextlib import suppress

from cssselect2 import ElementWrapper
from lxml import etree
from lxml.etree import _Element as Element

from crosstrace.errors import TooLarge
from crosstrace.formats.css import Sheet, declarations, styled
from crosstrace.formats.look import Look
from crosstrace.formats.plain import decode
from crosstrace.formats.writer import Writer

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table
    td th tr ul""".split()  # noqa: SIM905
)
_SKIPPED = frozenset(
    "title script style template select rt rp annotation desc iframe noembed".split()  # noqa: SIM905
)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_NOTE_MARK = re.compile(r"\W?\d{1,4}\W?")
_OLD_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background"}


def read(data: bytes, writer: Writer) -> None:
    write_html(decode(data), writer)


def write_html(html: str, writer: Writer, linked: Callable[[str], bytes] = lambda _: b"") -> None:
    """`linked` gives a style sheet or a picture that the same package holds."""
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(html.encode() or b" ", parser)
    except etree.XMLSyntaxError as error:
        # The parser recovers from any markup, and fails only for want of memory.
        raise MemoryError from error
    # libxml2 goes on as if the page had ended there.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise TooLarge("the page's elements are nested too deeply to be read; save it as PDF")
    if root is not None:
        _Reader(root, writer, linked).element(ElementWrapper.from_html_root(root), Look(), False)
        writer.end_paragraph()


class _Reader:
    def __init__(self, root: Element, writer: Writer, linked: Callable[[str], bytes]) -> None:
        self._writer, self._linked = writer, linked
        self._sheet = Sheet(
            each.text or linked(each.get("href", "")).decode(errors="replace")
            for each in root.iter("style", "link")
            if each.get("rel", "stylesheet") == "stylesheet" and each.get("media") != "print"
        )

    def element(self, wrapper: ElementWrapper, look: Look, is_quoted: bool) -> None:
        element, writer = wrapper.etree_element, self._writer
        if element.tag in _SKIPPED or _is_note_mark(element):
            return
        look = styled(look, self._style(wrapper))
        hiding, is_block = look.hiding, element.tag in _BLOCKS
        if is_block and not look.is_hidden:
            writer.end_paragraph(is_quoted)
        is_quoted = is_quoted or element.tag == "blockquote"
        if element.tag == "br":
            writer.add("\n", hiding)
        elif element.tag == "img" and not hiding:
            self._picture(element.get("src", ""))
        spaced = (lambda text: text) if element.tag == "pre" else lambda text: _SPACE.sub(" ", text)
        writer.add(spaced(element.text or ""), hiding)
        for child in wrapper.iter_children():
            self.element(child, look, is_quoted)
            writer.add(spaced(child.etree_element.tail or ""), hiding)
        if is_block and not look.is_hidden:
            writer.end_paragraph(is_quoted)

    def _style(self, wrapper: ElementWrapper) -> dict[str, str]:
        attributes = wrapper.etree_element.attrib
        style = {
            new: attributes[old].lower()
            for old, new in _OLD_ATTRIBUTES.items()
            if old in attributes
        }
        style |= {"display": "none"} if "hidden" in attributes else {}
        style |= {} if self._sheet.is_empty else self._sheet.matching(wrapper)
        return style | dict(declarations(attributes.get("style", "")))

    def _picture(self, address: str) -> None:
        with suppress(binascii.Error):
            is_inline = address.startswith("data:") and address.isascii()
            inline = address.partition("base64,")[2]
            self._writer.add_picture(
                base64.b64decode(inline) if is_inline else self._linked(address)
            )


def _is_note_mark(element: Element) -> bool:
    """A raised number that links to a note. It would join the sentences on its two sides."""
    if element.tag not in ("a", "sup") or not _NOTE_MARK.fullmatch(
        "".join(map(str, element.itertext()))
    ):
        return False
    return {"a", "sup"} <= {each.tag for each in element.iter()}
