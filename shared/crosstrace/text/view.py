"""The normalised view of a text, which is all that matching reads.

Texts that look alike on a page have the same view: composed or decomposed accents, ligatures,
look-alike letters, any line ending or hyphenation, with or without invisible characters and Arabic
or Hebrew vowel marks.
"""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from crosstrace.arrays import Ints
from crosstrace.text.lookalikes import undo_lookalikes
from crosstrace.text.span import Span
from crosstrace.text.wraps import BROKEN_WORD, MAY_HAVE_WRAPS, UNSPACED_WRAP

# Full-width punctuation keeps its form: it is what ends a Chinese or Japanese sentence.
_CANDIDATE = regex.compile(
    r"[^\p{M}\p{C}\s]?[\p{M}\u1160-\u11ff\uff9e\uff9f]+|\r\n"
    r"|[[\p{NFKC_QC=N}\p{Cf}\p{Cc}\u2028\u2029ßẞİ\u0640]--[\p{P}\n]]",
    regex.VERSION1,
)
_CANDIDATE_OR_WRAP = regex.compile(
    f"({BROKEN_WORD.pattern}|{UNSPACED_WRAP.pattern})|{_CANDIDATE.pattern}", regex.VERSION1
)
_DROPPED = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}\p{Cf}\u0640\u064b-\u0652\u0670]"
    r"|[\p{Hebrew}&&\p{Mn}]",
    regex.VERSION1,
)
_PADDING = regex.compile(r"\s{3,}")
_LINE_ENDS = {"\r\n": "\n", "\r": "\n", "\x85": "\n", "\u2028": "\n", "\f": "\n", "\u2029": "\n\n"}
# Hangul fillers are letters by name, and blank.
_BLANKS = "\u3164\uffa0"
# Word lists spell ß as ss, and İ is the one letter whose lower case has another length.
_RESPELLED = str.maketrans({"ß": "ss", "ẞ": "SS", "İ": "I"})


@dataclass(frozen=True)
class View:
    """`edits` has a row for each change: its start and end here, then in the original."""

    text: str
    edits: Ints

    def original_spans(self, spans: Ints) -> Ints:
        """Map rows of (start, end) in the view to the original. No span splits an edit."""
        starts, ends = spans[:, 0], spans[:, 1]
        before = self.edits[np.searchsorted(self.edits[:, 0], starts, side="right") - 1]
        after = self.edits[np.maximum(np.searchsorted(self.edits[:, 0], ends) - 1, 0)]
        return np.column_stack(
            [
                np.where(starts < before[:, 1], before[:, 2], starts - before[:, 1] + before[:, 3]),
                np.maximum(ends - after[:, 1], 0) + after[:, 3],
            ]
        )

    def original(self, span: Span) -> Span:
        return Span(*self.original_spans(np.array([span]))[0].tolist())


def normalise(text: str) -> View:
    view = _edited(text, _pattern_for(text))
    return View(undo_lookalikes(view.text), view.edits)


def normal_text(text: str) -> str:
    """The text of `normalise(text)`, for callers that need no way back."""
    return undo_lookalikes(_pattern_for(text).sub(_replacement, text))


def normal_letters(text: str) -> View:
    """With only the changes that a letter's neighbours have no part in."""
    return _edited(text, _CANDIDATE)


def visible_length(text: str) -> int:
    """The length of clean text, however this one is encoded, wrapped or padded."""
    normal = _pattern_for(text).sub(_replacement, text)
    return len(_PADDING.sub("  ", normal.strip())) - text.count("ß")


def _pattern_for(text: str) -> regex.Pattern[str]:
    """The fuller one is three times slower."""
    return _CANDIDATE_OR_WRAP if MAY_HAVE_WRAPS.search(text) else _CANDIDATE


def _replacement(found: regex.Match[str]) -> str:
    return "" if found.lastindex else _normal_form(found[0])


def _edited(text: str, pattern: regex.Pattern[str]) -> View:
    pieces: list[str] = []
    edits = [(0, 0, 0, 0)]
    copied = length = 0
    for found in pattern.finditer(text):
        replacement = _replacement(found)
        if replacement != found[0]:
            start, end = found.span()
            pieces += text[copied:start], replacement
            length += start - copied
            edits.append((length, length + len(replacement), start, end))
            length += len(replacement)
            copied = end
    pieces.append(text[copied:])
    return View("".join(pieces), np.array(edits))


@lru_cache(maxsize=8192)
def _normal_form(cluster: str) -> str:
    if cluster in _LINE_ENDS:
        return _LINE_ENDS[cluster]
    if unicodedata.category(cluster[0]) == "Cc" or cluster in _BLANKS:
        return " "
    return _DROPPED.sub("", unicodedata.normalize("NFKC", cluster)).translate(_RESPELLED)
