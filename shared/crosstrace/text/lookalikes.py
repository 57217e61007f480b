"""Letters of one script that pass for those of another, such as Cyrillic о in a Latin word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from crosstrace.text.span import Span, joined

# Each script's letters, and the Latin ones that they look like.
_TWINS = {
    "Cyrillic": (
        "аеорсухіјѕԁһԛԝӏёӧӓӱїАВЕКМНОРСТХУІЈЅкмтпги",
        "aeopcyxijsdhqwlëöäüïABEKMHOPCTXYIJSkmtnru",
    ),
    "Greek": ("οανριυϲϳκτεχΑΒΕΖΗΙΚΜΝΟΡΤΧΥ", "oavpiucjktexABEZHIKMNOPTXY"),
    "Armenian": ("օսոհցզ", "ounhgq"),
}
_TO_LATIN = str.maketrans(*map("".join, zip(*_TWINS.values(), strict=True)))
_FROM_LATIN = {name: str.maketrans(latin, own) for name, (own, latin) in _TWINS.items()}
_FROM_LATIN["Latin"] = {}
# The letters that have no twin, and so tell which script is meant.
_TELLING = {
    name: regex.compile(
        rf"[\p{{{name}}}--[{''.join(_TWINS.get(name, _TWINS['Cyrillic']))}]]", regex.V1
    )
    for name in _FROM_LATIN
}
_OWN = {name: regex.compile(rf"\p{{{name}}}") for name in _FROM_LATIN}
_FOREIGN = r"[\p{Cyrillic}\p{Greek}\p{Armenian}]"
# `re` scans for a set several times as fast.
_HAS_FOREIGN, _MAY_CHANGE = re.compile("[\u0370-\u058f]"), re.compile("[\u0370-\u06ff]")
_SEAM = regex.compile(
    rf"\p{{Latin}}(?:{_FOREIGN}|(?<={_FOREIGN}.))|\p{{Greek}}(?:\p{{Cyrillic}}|(?<=\p{{Cyrillic}}.))"
)
_WORD = regex.compile(rf"(?:\p{{Latin}}|{_FOREIGN})+")
# A short word may have been replaced whole, and is then told by the words around it.
_CONTEXT = 60

# Persian and Urdu have their own codes for three Arabic letters, and some fonts mix them up.
_AS_ARABIC = str.maketrans("یکھہ", "يكهه")
_NOT_ARABIC_FORM = regex.compile("[یکھہ]")
_ARABIC_ONLY, _NOT_ARABIC = regex.compile(r"[ةإ]|\bال"), regex.compile("[پچژگٹڈڑںے]")


class Disguised(NamedTuple):
    span: Span
    #: The script that it passes for, and its spelling in that.
    script: str
    spelling: str


def undo_lookalikes(text: str) -> str:
    """As many characters as before."""
    if text.isascii() or not _MAY_CHANGE.search(text):
        return text
    pieces, copied = list[str](), 0
    for (start, end), _, spelling in disguised_words(text):
        pieces += text[copied:start], spelling
        copied = end
    text = "".join(pieces) + text[copied:]
    if _NOT_ARABIC_FORM.search(text) and not _NOT_ARABIC.search(text):
        is_arabic = len(_ARABIC_ONLY.findall(text)) > max(1, text.count(" ") / 10)
        return text.translate(_AS_ARABIC) if is_arabic else text
    return text


def disguised_words(text: str) -> Iterator[Disguised]:
    """Only near a word that mixes scripts, since honest text has whole words of several."""
    if not _HAS_FOREIGN.search(text):
        return
    seams = (Span(max(s.start() - _CONTEXT, 0), s.end() + _CONTEXT) for s in _SEAM.finditer(text))
    for start, end in joined(seams):
        for found in _WORD.finditer(text, start, end):
            word = found[0]
            is_cut = found.start() == start > 0 or found.end() == end < len(text)
            around = text[max(found.start() - _CONTEXT, 0) : found.end() + _CONTEXT]
            if not is_cut and (script := _script(word) or _script(around)):
                spelling = "".join(_in_script(letter, script) for letter in word)
                if spelling != word:
                    yield Disguised(Span(*found.span()), script, spelling)


def _script(text: str) -> str | None:
    counts = {name: len(telling.findall(text)) for name, telling in _TELLING.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _in_script(letter: str, script: str) -> str:
    if _OWN[script].match(letter):
        return letter
    twin = letter.translate(_TO_LATIN).translate(_FROM_LATIN[script])
    return twin if _OWN[script].match(twin) else letter
