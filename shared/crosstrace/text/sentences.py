"""Splits normalised text into sentences."""

from collections.abc import Iterator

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
_CLOSING = regex.compile(r"(?:\p{Quotation_Mark}| »)+(?=\s|$)|[”’」』]+")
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
    ends = {
        found["start_index"] + len(found["text"].rstrip())
        for found in sentencex.get_sentence_boundaries(language, plain)[:-1]
    }
    for end in sorted(ends.union(found.end() for found in _UNSPACED_END.finditer(plain))):
        if closing := _CLOSING.match(paragraph, end):
            end = closing.end()
        if end > start:
            yield Span(offset + start, offset + end)
            start = end
    yield Span(offset + start, offset + len(paragraph))


def _shortened(text: str, sentence: Span, longest: int) -> Iterator[Span]:
    start, end = sentence
    while end - start > longest:
        window = (start + longest // 3, min(start + longest, end - longest // 6))
        cuts = (found.end() for cut in _CUTS if (found := cut.search(text, *window)))
        middle = next(cuts, window[1])
        yield Span(start, middle)
        start = middle
    yield Span(start, end)
