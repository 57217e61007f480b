"""The normalised view of a text, which is all that matching reads.

Texts that look alike on a page have the same view: composed or decomposed accents, ligatures,
look-alike letters, any line ending or hyphenation, with or without invisible characters and Arabic
or Hebrew vowel marks.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import regex

from crosstrace.arrays import Ints
from crosstrace.text.lookalikes import undo_lookalikes
from crosstrace.text.span import Span
from crosstrace.text.wraps import BROKEN_WORD, UNSPACED_WRAP

# Full-width punctuation keeps its form: it is what ends a Chinese or Japanese sentence.
_CHANGED = r"[[\p{NFKC_QC=N}\p{Cf}\p{Cc}\u2028\u2029ßẞİ\u0640]--[\p{P}\n]]"
_CANDIDATE = regex.compile(
    rf"[^\p{{M}}\p{{C}}\s]?[\p{{M}}\u1160-\u11ff\uff9e\uff9f]+|\r\n|{_CHANGED}", regex.VERSION1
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
    view = _edited(text, _CANDIDATE_OR_WRAP)
    return View(undo_lookalikes(view.text), view.edits)


def normal_text(text: str) -> str:
    """The text of `normalise(text)`, for callers that need no way back."""
    return undo_lookalikes(_replaced(text)[0])


def normal_letters(text: str) -> View:
    """With only the changes that a letter's neighbours have no part in."""
    return _edited(text, _CANDIDATE)


def visible_length(text: str) -> int:
    """The length of clean text, however this one is encoded, wrapped or padded."""
    return len(_PADDING.sub("  ", _replaced(text)[0].strip())) - text.count("ß")


def _edited(text: str, pattern: regex.Pattern[str]) -> View:
    normal, edits = _replaced(text, pattern)
    return View(normal, np.array(edits))


def _replaced(
    text: str, pattern: regex.Pattern[str] = _CANDIDATE_OR_WRAP
) -> tuple[str, list[tuple[int, int, int, int]]]:
    pieces: list[str] = []
    edits = [(0, 0, 0, 0)]
    copied = length = 0
    for found in _candidates(text, pattern):
        replacement = "" if found.lastindex else _normal_form(found[0])
        if replacement != found[0]:
            start, end = found.span()
            pieces += text[copied:start], replacement
            length += start - copied
            edits.append((length, length + len(replacement), start, end))
            length += len(replacement)
            copied = end
    pieces.append(text[copied:])
    return "".join(pieces), edits


def _candidates(text: str, pattern: regex.Pattern[str]) -> Iterator[regex.Match[str]]:
    """As `finditer`, less the words that cannot change, which are skipped 30 times as fast."""
    done, next_suspect = 0, _suspects().search
    while suspect := next_suspect(text, done):
        word = max(text.rfind(" ", done, suspect.start()), done)
        for found in pattern.finditer(text, word):
            yield found
            if (done := found.end()) > suspect.start():
                break
        else:
            return


@cache
def _suspects() -> re.Pattern[str]:
    """Finds a character that may change, two marks that may swap, or a gap that may be a wrap.

    `re` looks a set up in a table, where `regex` would test each property in turn.
    """
    every = np.arange(0x10000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")

    def ranges(pattern: str) -> str:
        runs = regex.findall(f"(?:{pattern})+", every, regex.VERSION1)
        return "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in runs)

    changing = ranges(rf"{_CHANGED}|{_DROPPED.pattern}|\p{{NFKC_QC=M}}") + "\U00010000-\U0010ffff"
    marks, unspaced = ranges(r"\P{ccc=0}"), "\u0e00-\u17ff\u2e80-\u9fff\uf900-\uffef"
    return re.compile(
        rf"[{changing}{marks}{unspaced}‐-](?:(?<=[{changing}])|(?<=[{marks}])[{marks}]"
        rf"|(?<=[‐-]) *\n|(?<=[{unspaced}])[ \n])"
    )


@lru_cache(maxsize=8192)
def _normal_form(cluster: str) -> str:
    if cluster in _LINE_ENDS:
        return _LINE_ENDS[cluster]
    if unicodedata.category(cluster[0]) == "Cc" or cluster in _BLANKS:
        return " "
    return _DROPPED.sub("", unicodedata.normalize("NFKC", cluster)).translate(_RESPELLED)
