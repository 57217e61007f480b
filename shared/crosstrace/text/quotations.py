"""Finds what a text marks as quoted. Marks that do not pair up, or hold too much, mark nothing."""

from collections.abc import Iterator

import regex

from crosstrace.layout import Layout
from crosstrace.text.span import Span, covered, joined

# Each opening mark, and those that close it in some language.
_CLOSERS = {
    '"': '"”',
    "“": '”"',
    "„": '“”"',
    "”": "”“",
    "«": "»",
    "»": "«»",
    "‹": "›",
    "›": "‹",
    "「": "」",
    "『": "』",
    "‘": "’",
    "‚": "‘’",
    "'": "'",
    "＂": "＂",
}
_MARK = regex.compile(r"""["“”„«»‹›「」『』‘’‚'＂]|\n[ \t\r]*\n""")
_NO_APOSTROPHE = regex.compile(r"""["“”„«»「『‘]|(?<!\w)'(?=\w)""")
_SPACELESS = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef]"
# French sets its marks off with spaces, Chinese has no spaces, and an apostrophe is in a word.
_OPENS = regex.compile(rf"[«‹「『„]|(?<=^|[\s\p{{Ps}}\p{{Pd}}:]|{_SPACELESS}).(?=\S)")
_CLOSES = regex.compile(
    rf"[»›」』]|(?<=\S).(?=$|[^\p{{L}}\d]|{_SPACELESS}|(?<=[”\"])[\p{{Hangul}}\d])"
)
# In a text file: lines that begin with >, or indented ones after a colon.
_TYPED_BLOCK = regex.compile(
    r"(?m)(?:^>.*+\n?)++|[:：][ \t\r]*+\n(?:[ \t\r]*+\n)?+\K(?:(?:\t| {4})[ \t]*+\S.*+\n?)++"
)
# In UTF-8, which evens out the scripts. Anything shorter is a term or a title; style guides set
# anything longer as a block.
_SHORTEST, _LONGEST_INLINE, _LONGEST_BLOCK = 30, 1600, 4000
# An essay that is all in quotation marks has not told its own words from those of others.
_MOST_QUOTED = 0.75


def find_quotations(text: str, layout: Layout) -> list[Span]:
    typed = (Span(*found.span()) for found in _TYPED_BLOCK.finditer(text))
    blocks = joined((*layout.block_quotes, *typed), gap=2)
    spans = [span for span in blocks if _size(span, text) <= _LONGEST_BLOCK]
    spans += [span for span in _inline(text) if _SHORTEST <= _size(span, text) <= _LONGEST_INLINE]
    return joined(spans) if covered(spans) <= _MOST_QUOTED * len(text) else []


def has_quotation_marks(text: str) -> bool:
    return _NO_APOSTROPHE.search(text) is not None


def _size(span: Span, text: str) -> int:
    return len(span.cut(text).encode(errors="replace"))


def _inline(text: str) -> Iterator[Span]:
    opened: dict[str, int] = {}
    for found in _MARK.finditer(text):
        mark, at = found[0], found.start()
        closed = next((each for each in reversed(opened) if mark in _CLOSERS[each]), None)
        if len(mark) > 1:
            opened.clear()
        elif closed and _CLOSES.match(text, at):
            yield Span(opened.pop(closed), at + 1)
        elif mark in _CLOSERS and _OPENS.match(text, at):
            # One of its kind that is still open was a stray.
            opened = {
                each: start
                for each, start in opened.items()
                if _CLOSERS[each][0] != _CLOSERS[mark][0]
            }
            opened[mark] = at
