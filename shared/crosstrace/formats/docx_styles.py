"""Resolves the styles of a DOCX into the look of each run."""

from functools import cache
from typing import Any

from lxml.etree import _Element as Element

from crosstrace.formats.look import QUOTE_INDENT, WHITE, Colour, Look, hex_colour
from crosstrace.formats.package import local_name

#: The fields of a `Look` that a style or an element sets, and a few more.
Traits = dict[str, Any]

_OFF = ("0", "false", "off")
_QUOTE_STYLES = ("quot", "block text", "blocktext", "zitat", "cita")
# In percent. Letters this narrow are a line, whatever their height.
_NARROWEST = 15
_LONGEST_CHAIN = 20


class Styles:
    def __init__(self, root: Element | None, w: str) -> None:
        """`w` is the document's namespace, in braces."""
        self._w = w
        styles = [] if root is None else root.findall(f"{w}style")
        self._styles = {style.get(f"{w}styleId"): style for style in styles}
        self._of_style = cache(self._resolve)
        defaults = None if root is None else root.find(f"{w}docDefaults/{w}rPrDefault/{w}rPr")
        self._defaults = self._traits(defaults)
        usual = (s for s in styles if s.get(f"{w}default") and s.get(f"{w}type") == "paragraph")
        self._usual = next((style.get(f"{w}styleId") for style in usual), None)

    def of_paragraph(self, properties: Element | None) -> Traits:
        own = self._traits(properties)
        return self._defaults | self._of_style(own.pop("style", self._usual)) | own

    def look(self, paragraph: Traits, properties: Element | None) -> Look:
        traits = paragraph
        if properties is not None:
            own = self._traits(properties)
            traits = paragraph | self._of_style(own.get("style")) | own
        size = "complex_points" if traits.get("is_complex") else "points"
        points = 0 if traits.get("is_narrow") else traits.get(size, 12)
        return Look(
            traits.get("is_hidden", False), traits.get("colour"), traits["background"], points
        )

    def is_quote(self, paragraph: Traits) -> bool:
        is_indented = paragraph.get("indent", 0) >= QUOTE_INDENT and not paragraph.get("is_item")
        return bool(is_indented or paragraph.get("is_quote"))

    def shading(self, element: Element, behind: Colour | None) -> Colour | None:
        """Of a table or a cell. A table's style may shade any of its rows."""
        w = self._w
        traits = self._traits(element.find(f"{element.tag}Pr"))
        style = self._styles.get(traits.get("style"))
        fills = () if style is None else (shade.get(f"{w}fill") for shade in style.iter(f"{w}shd"))
        is_banded = any(hex_colour(fill) not in (None, WHITE) for fill in fills)
        background: Colour | None = traits.get("background", None if is_banded else behind)
        return background

    def _resolve(self, id_: str | None) -> Traits:
        w, traits = self._w, Traits()
        for _ in range(_LONGEST_CHAIN):
            if (style := self._styles.get(id_)) is None:
                break
            own = self._traits(style)
            inherited = self._traits(style.find(f"{w}pPr")) | self._traits(style.find(f"{w}rPr"))
            id_, traits = own.pop("based_on", None), inherited | own | traits
        return traits

    def _traits(self, properties: Element | None) -> Traits:
        w, traits = self._w, Traits()
        for each in () if properties is None else properties:
            value = each.get(f"{w}val")
            match local_name(each):
                case "vanish":
                    traits["is_hidden"] = value not in _OFF
                case "color":
                    theme = each.get(f"{w}themeColor")
                    is_paper = theme in ("background1", "light1") and not each.get(f"{w}themeShade")
                    traits["colour"] = WHITE if is_paper else None if theme else hex_colour(value)
                case "textFill" if each.find("{*}noFill") is not None:
                    traits["colour"] = WHITE
                case "shd" if value == "solid" or hex_colour(each.get(f"{w}fill")):
                    shade = each.get(f"{w}color" if value == "solid" else f"{w}fill")
                    traits["background"] = hex_colour(shade)
                case "highlight" if value != "none":
                    traits["background"] = WHITE if value == "white" else None
                case "sz":
                    traits["points"] = _number(value, 24) / 2
                case "szCs":
                    traits["complex_points"] = _number(value, 24) / 2
                case "rtl" | "cs":
                    traits["is_complex"] = value not in _OFF
                case "w":
                    traits["is_narrow"] = _number(value, 100) < _NARROWEST
                case "ind" if left := each.get(f"{w}left") or each.get(f"{w}start"):
                    traits["indent"] = (_number(left, 0) - _number(each.get(f"{w}hanging"), 0)) / 20
                case "numPr":
                    traits["is_item"] = True
                case "name" if value and any(word in value.lower() for word in _QUOTE_STYLES):
                    traits["is_quote"] = True
                case "name" if value and "list" in value.lower():
                    traits["is_item"] = True
                case "pStyle" | "rStyle" | "tblStyle":
                    traits["style"] = value
                case "basedOn":
                    traits["based_on"] = value
        return traits


def _number(value: str | None, usual: float) -> float:
    try:
        return float(value or "")
    except ValueError:
        return usual
