"""Finds the disguises that lie in the characters themselves. Matching sees through them anyway.

A flag is an accusation, so it takes several signs close together, and none that honest writing has.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import regex

from crosstrace.layout import FLAG_REACH, Flag, FlagKind, Layout
from crosstrace.text.lookalikes import Disguised, disguised_words
from crosstrace.text.span import Span
from crosstrace.text.view import normal_letters

_FEWEST_SIGNS = 4
_EXAMPLES = 5

_NEVER_SPELLING = r"\u200b\u2060-\u2064\ufeff\u180e\u034f\u3164\uffa0\U000e0000-\U000e007f"
_ANY = rf"[{_NEVER_SPELLING}\u200c-\u200f]"
_ALPHABET = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_JOINED = r"[\p{Arabic}\p{Hebrew}\p{Devanagari}]"
_HAS_ZERO_WIDTH = regex.compile(_ANY)
# Persian and Indic scripts spell with joiners, Thai and Khmer part words with zero-width spaces,
# and German breaks a ligature after f with a non-joiner.
_INSIDE_WORD = regex.compile(
    rf"(?<={_ALPHABET})(?!(?<=f)\u200c){_ANY}++(?={_ALPHABET})"
    rf"|(?<={_JOINED})[{_NEVER_SPELLING}]++(?={_JOINED})"
)
# Online translators leave a pair beside a space now and then; a disguise has them at most spaces.
_BESIDE_SPACE = regex.compile(
    rf"(?<={_ALPHABET}\p{{P}}?){_ANY}++(?= )|(?<= ){_ANY}++(?={_ALPHABET})"
)
_FEWEST_BESIDE_SPACES, _LONGEST_WORD = 8, 25
_FILLER = regex.compile(rf"{_ANY}{{20,}}")
# Full-width and mathematical letters inside a word of plain ones.
_STYLED = r"[\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d6a3\u2170-\u217f]"
_HAS_STYLED = regex.compile(_STYLED)
_STYLED_WORD = regex.compile(rf"\b(?=\w{{5}})(?=\w*?[a-z]{{2}})\w*?{_STYLED}\w*")
# "Facebookом" is a Latin name with a Russian ending, and Ukrainian is often typed with a Latin i.
_INFLECTED_NAME = regex.compile(r"\p{Latin}{2,}\p{Cyrillic}{1,4}")
_DOTTED_I = str.maketrans("iIï", "іІї")
_LONGEST_SYMBOL = 3
_PLAINLY_CYRILLIC = regex.compile("[бвджзйлнфцчшщыэюя]")
# Formulas and the names of proteins have these at either end of a few Latin letters.
_SYMBOLS = regex.compile("[ανρικτεχυ]")


def find_disguises(text: str, layout: Layout) -> list[Flag]:
    """With those that extraction found, in the order of the text. OCR mixes scripts by itself."""
    flags = list(layout.hidden)
    if not text.isascii():
        scanned = set(layout.scanned)
        lookalikes = (s for s in _lookalikes(text) if scanned.isdisjoint(layout.pages(s)))
        flags += _flags("lookalike_letters", sorted(lookalikes), text, "letters of another script")
    if _HAS_ZERO_WIDTH.search(text):
        inside = [Span(*found.span()) for found in _INSIDE_WORD.finditer(text)]
        flags += _flags("zero_width_characters", inside, text, "invisible characters inside words")
        beside = (Span(*found.span()) for found in _BESIDE_SPACE.finditer(text))
        chains = [
            group for group in _groups(beside, _LONGEST_WORD) if len(group) >= _FEWEST_BESIDE_SPACES
        ]
        flags += _flags(
            "zero_width_characters", chain(*chains), text, "invisible characters between words"
        )
        for found in _FILLER.finditer(text):
            detail = f"{len(found[0]):,} invisible characters in a row"
            flags.append(Flag("zero_width_characters", Span(*found.span()), detail))
    placed = (Flag(f.kind, f.span, f.detail, f.pages or layout.pages(f.span)) for f in flags)
    return sorted(placed, key=lambda flag: flag.span)


def _lookalikes(text: str) -> Iterator[Span]:
    view = normal_letters(text)
    for word in disguised_words(view.text):
        if _is_telling(word, view.text):
            yield view.original(word.span)
    for found in _STYLED_WORD.finditer(text) if _HAS_STYLED.search(text) else ():
        yield Span(*found.span())


def _is_telling(word: Disguised, text: str) -> bool:
    written = word.span.cut(text)
    changed = "".join(old for old, new in zip(written, word.spelling, strict=True) if old != new)
    around = text[max(word.span.start - 30, 0) : word.span.end + 30]
    is_among_cyrillic = _PLAINLY_CYRILLIC.search(around)
    is_formula = _SYMBOLS.search(written) and not _SYMBOLS.search(written[2:-2])
    return not (
        len(written) <= _LONGEST_SYMBOL
        or len(changed) == len(written)
        or is_formula
        or written.translate(_DOTTED_I) == word.spelling
        or (is_among_cyrillic and _INFLECTED_NAME.fullmatch(written))
    )


def _groups(signs: Iterable[Span], reach: int) -> list[list[Span]]:
    groups: list[list[Span]] = []
    for sign in signs:
        if groups and groups[-1][-1].distance(sign) <= reach:
            groups[-1].append(sign)
        else:
            groups.append([sign])
    return groups


def _flags(kind: FlagKind, signs: Iterable[Span], text: str, what: str) -> Iterator[Flag]:
    for group in (group for group in _groups(signs, FLAG_REACH) if len(group) >= _FEWEST_SIGNS):
        words = [sign.cut(text) for sign in group[:_EXAMPLES] if kind == "lookalike_letters"]
        detail = f"{what} in {len(group):,} places" + f", as in {', '.join(words)}" * bool(words)
        yield Flag(kind, group[0].hull(group[-1]), detail)
