"""As much of CSS as decides whether an element's text can be seen."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import parse_color

from crosstrace.formats.look import Colour, Look

Declarations = Mapping[str, str]

_POINTS = {"pt": 1, "px": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12, "rem": 12, "": 0.75}
_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z%]*)")
_OFF_SCREEN = ("left", "top", "right", "margin-left", "margin-top", "text-indent")
_ANY_SCREEN = re.compile(r"(?i)@media\s+(?:screen|all)\s*\{")
_FAR = -700
_RELEVANT = {
    *("display", "visibility", "opacity", "color", "font-size", "font", "overflow"),
    *("background", "background-color", "background-image", "height", "max-height", "width"),
    *_OFF_SCREEN,
}


class Sheet:
    def __init__(self, sheets: Iterable[str]) -> None:
        self._matcher = cssselect2.Matcher()
        self.is_empty = True
        for sheet in sheets:
            for rule in _rules(tinycss2.parse_stylesheet(sheet)):
                if declared := declarations(tinycss2.serialize(rule.content)):
                    with suppress(cssselect2.SelectorError):
                        for selector in cssselect2.compile_selector_list(rule.prelude):
                            self._matcher.add_selector(selector, declared)
                            self.is_empty = False

    def matching(self, element: cssselect2.ElementWrapper) -> Declarations:
        rules = (rule for *_, pseudo, rule in self._matcher.match(element) if not pseudo)
        return {name: value for rule in rules for name, value in rule.items()}


@lru_cache(4096)
def declarations(style: str) -> Declarations:
    parsed = tinycss2.parse_blocks_contents(style)
    return {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in parsed
        if each.type == "declaration" and each.lower_name in _RELEVANT
    }


def styled(look: Look, style: Declarations) -> Look:
    """The look of an element, from its parent's."""
    if not style:
        return look
    _, colour, background, points = look
    if "color" in style and style["color"] != "inherit":
        colour = _colour(style["color"], background)
    for name in "background", "background-color", "background-image":
        if (value := style.get(name, "none")) not in ("none", "inherit", "initial", "unset"):
            background = _colour(value, background)
    size = style.get("font-size") or next(iter(re.findall(r"\S+p[tx]", style.get("font", ""))), "")
    if (length := length_in_points(size, points)) is not None:
        points = length
    elif size:
        points = Look().points
    return Look(look.is_hidden or _is_hidden(style), colour, background, points)


def length_in_points(value: str, inherited: float) -> float | None:
    if not (found := _LENGTH.match(value)):
        return None
    unit = (_POINTS | {"em": inherited, "%": inherited / 100}).get(found[2])
    return None if unit is None else float(found[1]) * unit


def _is_hidden(style: Declarations) -> bool:
    def least(*names: str) -> float:
        lengths = (length_in_points(style[name], 12) for name in names if name in style)
        return min((length for length in lengths if length is not None), default=100)

    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or least("opacity") < 0.05
        or least(*_OFF_SCREEN) < _FAR
        or (style.get("overflow") == "hidden" and least("height", "max-height", "width") < 1)
    )


def _colour(value: str, behind: Colour | None) -> Colour | None:
    found = parse_color(value)
    if found is None or isinstance(found, str):
        return None
    red, green, blue = (round(255 * part) for part in found[:3])
    return behind if found.alpha < 0.1 else (red, green, blue)


def _rules(parsed: Iterable[Any]) -> Iterator[Any]:
    """Those that hold on any screen."""
    for rule in parsed:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and _ANY_SCREEN.match(rule.serialize()):
            yield from _rules(tinycss2.parse_rule_list(rule.content))
