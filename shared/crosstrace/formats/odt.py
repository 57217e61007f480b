"""OpenDocument text."""

import re
from collections.abc import Iterator
from functools import cache

from lxml.etree import _Element as Element

from crosstrace.errors import PasswordProtected
from crosstrace.formats.css import length_in_points
from crosstrace.formats.look import QUOTE_INDENT, WHITE, Look, hex_colour
from crosstrace.formats.package import Package, local_name, resolve
from crosstrace.formats.writer import Writer

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_SKIPPED = {"annotation", "tracked-changes", "note-citation", "ruby-text", "forms", "desc"}
_SHAPES = {"frame", "custom-shape", "rect", "ellipse", "g", "caption"}
_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"} | dict.fromkeys(
    _SHAPES, "graphic"
)
_SPACE = re.compile(r"[ \t\r\n]+")
_LONGEST_CHAIN = 20


def read(data: bytes, writer: Writer) -> None:
    package = Package(data)
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise PasswordProtected("the document needs a password; save a copy without one")
    _Reader(package, writer).read()


def _attributes(element: Element) -> dict[str, str]:
    return {str(name).rpartition("}")[2]: str(value) for name, value in element.items()}


class _Reader:
    def __init__(self, package: Package, writer: Writer) -> None:
        self._package, self._writer = package, writer
        self._content = package.xml("content.xml")
        self._roots = [package.xml("styles.xml")] if "styles.xml" in package else []
        styles = (
            (_attributes(style), style)
            for root in (*self._roots, self._content)
            for style in root.iterfind("*/{*}style")
        )
        self._styles = {(about.get("family"), about.get("name")): style for about, style in styles}
        self._properties = cache(self._resolve)
        self._notes: list[Element] = []

    def read(self) -> None:
        pages = (p for root in self._roots for p in root.iter("{*}page-layout-properties"))
        tints = (hex_colour(_attributes(page).get("background-color")) for page in pages)
        look = Look(background=next(filter(None, tints), WHITE))
        for body in self._content.iterfind("{*}body"):
            self._blocks(body, look)
        self._writer.begin_notes()
        for note in self._notes:
            self._blocks(note, look)

    def _blocks(self, element: Element, look: Look, is_item: bool = False) -> None:
        name, properties = local_name(element), self._properties_of(element)
        look = _styled(look, properties)
        if name in ("p", "h"):
            shapes = list(self._inline(element, look))
            margins = (properties.get(side, "0") for side in ("margin-left", "text-indent"))
            left, first = (length_in_points(margin, 0) or 0 for margin in margins)
            is_indented = left + min(first, 0) >= QUOTE_INDENT and not is_item
            self._writer.end_paragraph(is_indented or "is_quote" in properties)
            for shape in shapes:
                self._blocks(shape, Look(background=look.background))
        elif name == "image":
            if (part := resolve("", _attributes(element).get("href", ""))) in self._package:
                self._writer.add_picture(self._package.read(part))
        elif name not in _SKIPPED:
            for child in element:
                self._blocks(child, look, is_item or name == "list")

    def _inline(self, parent: Element, look: Look) -> Iterator[Element]:
        """Writes the text, and yields the shapes that are anchored in it."""
        hiding = look.hiding
        self._writer.add(_SPACE.sub(" ", parent.text or ""), hiding)
        for child in parent:
            name = local_name(child)
            if name in _CHARACTERS:
                self._writer.add(_CHARACTERS[name], hiding)
            elif name == "note":
                self._notes.append(child)
            elif name in _SHAPES:
                yield child
            elif name and name not in _SKIPPED:
                yield from self._inline(child, _styled(look, self._properties_of(child)))
            self._writer.add(_SPACE.sub(" ", child.tail or ""), hiding)

    def _properties_of(self, element: Element) -> dict[str, str]:
        name, own = local_name(element), _attributes(element)
        properties = self._properties(_FAMILIES.get(name, name), own.get("style-name"))
        is_hidden = own.get("is-hidden") == "true" or own.get("display") == "none"
        return properties | {"display": "none"} if is_hidden else properties

    def _resolve(self, family: str, name: str | None) -> dict[str, str]:
        properties: dict[str, str] = {}
        for _ in range(_LONGEST_CHAIN):
            if name is None or (style := self._styles.get((family, name))) is None:
                break
            own = {key: value for part in style for key, value in _attributes(part).items()}
            own |= {"is_quote": ""} if "quot" in name.lower() else {}
            name, properties = _attributes(style).get("parent-style-name"), own | properties
        return properties


def _styled(look: Look, properties: dict[str, str]) -> Look:
    if not properties:
        return look
    background = hex_colour(properties.get("background-color")) or look.background
    if (fill := properties.get("fill", "none")) != "none":
        background = hex_colour(properties.get("fill-color")) if fill == "solid" else None
    colour = hex_colour(properties.get("color")) or look.colour
    points = length_in_points(properties.get("font-size", ""), look.points)
    return Look(
        is_hidden=look.is_hidden or properties.get("display") == "none",
        colour=None if properties.get("use-window-font-color") == "true" else colour,
        background=background,
        points=look.points if points is None else points,
    )
