"""Word's DOCX (ECMA-376), transitional and strict."""

from lxml.etree import _Element as Element

from crosstrace.errors import Damaged
from crosstrace.formats.docx_styles import Styles, Traits
from crosstrace.formats.look import WHITE, Colour, hex_colour
from crosstrace.formats.package import Package, local_name, resolve
from crosstrace.formats.writer import Writer

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, the second copy of a drawing, readings over kanji, and mere properties.
_SKIPPED = {"del", "moveFrom", "Fallback", "rt", "rPr", "pPr", "sdtPr", "tblPr", "tcPr", "sectPr"}
# The title of a cover page often lies over some other shape, whose colour cannot be told.
_LONGEST_CAPTION = 200


def read(data: bytes, writer: Writer) -> None:
    package = Package(data)
    if (main := _related(package, "").get("officeDocument")) is None:
        raise Damaged("the document lacks its main part; save it again")
    _Reader(package, main, writer).read()


def _related(package: Package, part: str) -> dict[str, str]:
    """The parts inside the package that `part` links to, by the link's id and by its type."""
    folder, _, name = part.rpartition("/")
    listing = f"{folder}/_rels/{name}.rels".lstrip("/")
    return {
        key: target
        for link in (package.xml(listing) if listing in package else ())
        if (target := resolve(part, link.get("Target", ""))) in package
        for key in (link.get("Id", ""), link.get("Type", "").rpartition("/")[2])
    }


class _Reader:
    def __init__(self, package: Package, main: str, writer: Writer) -> None:
        self._package, self._writer = package, writer
        self._root, self._parts = package.xml(main), _related(package, main)
        self._w = self._root.tag.removesuffix("document")
        styles = package.xml(self._parts["styles"]) if "styles" in self._parts else None
        self._styles = Styles(styles, self._w)
        self._cited: dict[tuple[str, str | None], None] = {}

    def read(self) -> None:
        tint = self._root.find(f"{self._w}background")
        paper = hex_colour(None if tint is None else tint.get(f"{self._w}color")) or WHITE
        self._blocks(self._root, paper)
        self._writer.begin_notes()
        notes = {
            (local_name(note), note.get(f"{self._w}id")): note
            for kind in ("footnotes", "endnotes")
            if kind in self._parts and self._cited
            for note in self._package.xml(self._parts[kind])
        }
        for cited in list(self._cited):
            if cited in notes:
                self._blocks(notes[cited], paper)

    def _blocks(self, parent: Element, background: Colour | None) -> None:
        for child in parent:
            name = local_name(child)
            if name == "p":
                self._paragraph(child, background)
            elif name in ("tbl", "tc"):
                self._blocks(child, self._styles.shading(child, background))
            elif name == "altChunk":
                self._writer.leave_unread(*_EMBEDDED)
            elif name not in _SKIPPED:
                self._blocks(child, background)

    def _paragraph(self, paragraph: Element, background: Colour | None) -> None:
        properties, w = paragraph.find(f"{self._w}pPr"), self._w
        traits = {"background": background} | self._styles.of_paragraph(properties)
        drawings: list[Element] = []
        self._inline(paragraph, traits, drawings)
        runs_on = properties is not None and (
            properties.find(f"{w}rPr/{w}del") is not None
            or properties.find(f"{w}framePr[@{w}lines]") is not None
        )
        if drawings or not runs_on:
            self._writer.end_paragraph(self._styles.is_quote(traits))
        for drawing in drawings:
            self._drawing(drawing, background)

    def _inline(self, parent: Element, traits: Traits, drawings: list[Element]) -> None:
        for child in parent:
            name = local_name(child)
            if name == "r":
                self._run(child, traits, drawings)
            elif name not in _SKIPPED:
                self._inline(child, traits, drawings)

    def _run(self, run: Element, traits: Traits, drawings: list[Element]) -> None:
        hiding = self._styles.look(traits, run.find(f"{self._w}rPr")).hiding
        for child in run:
            name = local_name(child)
            if name == "t" or name in _CHARACTERS:
                self._writer.add(_CHARACTERS.get(name, child.text), hiding)
            elif name in ("footnoteReference", "endnoteReference"):
                self._cited[name.removesuffix("Reference"), child.get(f"{self._w}id")] = None
            elif name == "ruby":
                self._inline(child, traits, drawings)
            elif name in ("drawing", "pict", "object", "AlternateContent"):
                drawings.append(child)

    def _drawing(self, shape: Element, background: Colour | None) -> None:
        name = local_name(shape)
        if name == "txbxContent":
            is_caption = sum(len(text) for text in shape.itertext()) < _LONGEST_CAPTION
            self._blocks(shape, None if is_caption else background)
        elif name in ("blip", "imagedata"):
            for link in shape.attrib.values():
                if part := self._parts.get(str(link)):
                    self._writer.add_picture(self._package.read(part))
        elif name == "OLEObject":
            if shape.get("ProgID", "").startswith(("Word.Document", "Acro")):
                self._writer.leave_unread(*_EMBEDDED)
        elif name not in _SKIPPED:
            background = _fill(shape, background)
            for child in shape:
                self._drawing(child, background)


_EMBEDDED = (
    "unread_part",
    "another document is embedded in this one, and was not read; save the whole as PDF",
)


def _fill(shape: Element, behind: Colour | None) -> Colour | None:
    if named := shape.get("fillcolor"):
        return WHITE if named.startswith("white") else hex_colour(named)
    for colour in shape.iterfind("{*}spPr/{*}solidFill/*"):
        value = colour.get("val")
        return WHITE if value in ("lt1", "bg1") else hex_colour(value)
    is_styled = shape.find("{*}style") is not None and shape.find("{*}spPr/{*}noFill") is None
    return None if is_styled else behind
