"""Splits normalised text into sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from crosstrace.text.languages import LETTERS_PER_CHARACTER
from crosstrace.text.span import Span

# Lists and text without punctuation are cut to a size that the classifier has seen, and that the
# encoder reads whole.
_LONGEST = 600
# Thai and Lao end a sentence with a space, and put spaces in some other places as well. Chinese
# and Japanese join with commas what other languages write as several sentences.
_LONGEST_IN = {"th": 160, "lo": 160, "zh": 72, "ja": 120}

_PARAGRAPH = regex.compile(r"\S(?:[^\n]+|\n(?! *\n))*+")
_HIDDEN = regex.compile(r"""[\n"“”„«»‹›「」『』]|(?<!\p{L})['‘’‚]|['‘’‚](?!\p{L})""")
# Marks before a space close, and so does » after one, as in French. Without spaces, shape tells.
_CLOSING = regex.compile(r"(?:[\p{Quotation_Mark}\p{Pe}]| »)+(?=\s|$)|[”’」』）》]+")
_INNER_STOP = re.compile(r"[.!?。！？؟।]\W+\w")
# A short remark in brackets, whose stops end nothing; and any other bracket, bullet or symbol.
_ASIDES = regex.compile(
    r"\([^()]{0,100}\)|[[\p{Ps}\p{Pe}\p{S}\p{Po}\p{Co}]--[\p{Term}'%…]]", regex.V1
)
# sentencex reads on where a digit follows, and past a Latin stop between ideographs.
_UNSPACED_END = regex.compile(r"[。！？]++(?= *[\p{L}\p{Nd}])|(?<=\p{Han})[.!?]++(?= *\p{Han})")
_HAS_WORD = regex.compile(r"[\p{L}\p{Nd}]")
_CUTS = [regex.compile(cut, regex.REVERSE) for cut in (r"\p{Term}\s|[，；、]", r"\s", r"(?=\P{M})")]


def split_sentences(text: str, within: Span, language: str) -> list[Span]:
    """Spans without the space around them. Each has at least one letter or digit."""
    longest = _LONGEST_IN.get(language, _LONGEST // LETTERS_PER_CHARACTER.get(language, 1))
    spans = []
    for paragraph in _PARAGRAPH.finditer(text, *within):
        for sentence in _sentences(paragraph[0], paragraph.start(), language):
            for start, end in _shortened(text, sentence, longest):
                piece = text[start:end]
                if _HAS_WORD.search(piece):
                    spans.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _sentences(paragraph: str, offset: int, language: str) -> Iterator[Span]:
    """They cover the paragraph. sentencex is shown no quotation marks, since it would keep a long
    quotation whole where its translation, with other marks, is split. Nor line ends, which here
    are hard wraps.
    """
    plain, start = _HIDDEN.sub(" ", paragraph), 0
    ends = set(_ends(plain, language))
    for first, last in pairwise([0, *sorted(ends), len(plain)]):
        # It also keeps whole all that lies between two brackets or list marks, however far apart.
        if _INNER_STOP.search(plain, first, last):
            bare = _ASIDES.sub(lambda found: " " * len(found[0]), plain[first:last])
            ends.update(first + end for end in _ends(bare, language))
    for end in sorted(ends.union(found.end() for found in _UNSPACED_END.finditer(plain))):
        if closing := _CLOSING.match(paragraph, end):
            end = closing.end()
        if end > start:
            yield Span(offset + start, offset + end)
            start = end
    yield Span(offset + start, offset + len(paragraph))


def _ends(text: str, language: str) -> list[int]:
    """Of all sentences but the last."""
    found = sentencex.get_sentence_boundaries(language, text)[:-1]
    return [each["start_index"] + len(each["text"].rstrip()) for each in found]


def _shortened(text: str, sentence: Span, longest: int) -> Iterator[Span]:
    start, end = sentence
    while end - start > longest:
        window = (start + longest // 3, min(start + longest, end - longest // 6))
        cuts = (found.end() for cut in _CUTS if (found := cut.search(text, *window)))
        middle = next(cuts, window[1])
        yield Span(start, middle)
        start = middle
    yield Span(start, end)
