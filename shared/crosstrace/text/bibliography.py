"""Finds lists of references. A heading alone makes none: the list ends where its entries do."""

import regex

from crosstrace.layout import Layout
from crosstrace.text.span import Span, joined

_HEADINGS = """references?|reference list|bibliography|works cited|literature(?: cited)?|sources
|literatur(?:verzeichnis)?|quellen(?:verzeichnis)?|bibliogra(?:ph|f)(?:ie|i|ia|ía|y)|références
|références bibliographiques|refer[eê]ncias(?: bibliográficas)?|obras citadas|riferimenti
|riferimenti bibliografici|literatuur(?:lijst)?|bronnen(?:lijst)?|referenties|litteratur(?:liste)?
|referencer|referenser|källor|lähteet|kirjallisuus|literatura|piśmiennictwo|seznam literatury
|(?:seznam )?použit[áé] literatur[ay]|kaynak(?:ça|lar)|daftar pustaka|tài liệu tham khảo
|(?:список )?(?:использованн(?:ой|ая) |використаної )?л[иі]тератур[аыи]|б[иі]бл[иі]ограф[иі]я
|список (?:использованных источников|використаних джерел)|βιβλιογραφία|ביבליוגרפיה
|(?:قائمة )?(?:المصادر و)?المراجع|المصادر|(?:فهرست )?منابع
|संदर्भ(?: सूची)?|参 ?考 ?文 ?献|參考文獻|引用文献
|참고 ?문헌""".replace("\n", "")
_HEADING = regex.compile(rf"(?im)^[ \t#*\d.]*(?:{_HEADINGS})[ \t:：.*]*\r?$")
_LINE = regex.compile(r"\S.*")
_DATED = regex.compile(r"(?<!\d)(?:1[3-9]|20|١[٣-٩]|٢٠|۱[۳۴])\d\d(?!\d)|https?://|\bdoi\b|\bn\.d\.")
_MARKS = regex.compile(r"[.,:;()\[\]/،．《]")
_SENTENCE = regex.compile(r"(?:\p{Ll}[\p{L}-]*[ ,]+){14}")
# An entry has a punctuation mark this often, and prose half as often.
_CHARACTERS_PER_MARK = 24
# An entry's lines before the one with its year; and a whole entry.
_LONGEST_UNDATED, _LONGEST_ENTRY = 220, 600


def find_bibliographies(text: str, layout: Layout) -> list[Span]:
    spans: list[Span] = []
    end = layout.notes or len(text)
    for heading in _HEADING.finditer(text, 0, end):
        reached = heading.end()
        is_inside = spans and heading.start() < spans[-1].end
        if is_inside or not _DATED.search(text, reached, reached + 2 * _LONGEST_ENTRY):
            continue
        for line in _LINE.finditer(text, reached, end):
            entry = text[reached : line.end()].strip()
            if _is_entry(entry) or (
                len(entry) < 60 and reached > heading.end() and _is_tail(entry)
            ):
                reached = line.end()
            elif len(entry) > _LONGEST_UNDATED:
                break
        spans += [Span(heading.start(), reached)] * (reached > heading.end())
    return joined(spans)


def _is_entry(text: str) -> bool:
    marks = len(_MARKS.findall(text))
    # Names, initials or a number come first.
    is_listed = marks >= max(3, len(text) / _CHARACTERS_PER_MARK) and _MARKS.search(text, 0, 45)
    is_prose = marks < len(text) / 12 and _SENTENCE.search(text)
    return bool(is_listed and not is_prose and len(text) <= _LONGEST_ENTRY and _DATED.search(text))


def _is_tail(text: str) -> bool:
    """The last line of a wrapped entry."""
    return any(map(str.isdigit, text)) and text.endswith(".")
