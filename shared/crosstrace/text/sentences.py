"""Splits normalised text into sentences."""

from collections.abc import Iterator

import regex
import sentencex

from crosstrace.text.span import Span

# Lists and text without punctuation are cut to a size that the classifier has seen, and that the
# encoder reads whole.
_LONGEST = 600
_LONGEST_IDEOGRAPHIC = 200
# Thai and Lao end a sentence with a space, and put spaces in some other places as well.
_SPACE_ENDS_SENTENCE = {"th": 160, "lo": 160}

_PARAGRAPH = regex.compile(r"\S(?:[^\n]+|\n(?! *\n))*+")
_HAS_WORD = regex.compile(r"[\p{L}\p{Nd}]")
_CUTS = [regex.compile(cut, regex.REVERSE) for cut in (r"\p{Term}\s|[，；、]", r"\s", r"(?=\P{M})")]


def split_sentences(text: str, within: Span, language: str) -> list[Span]:
    """Spans without the space around them. Each has at least one letter or digit."""
    longest = _LONGEST_IDEOGRAPHIC if language in ("zh", "ja") else _LONGEST
    longest = _SPACE_ENDS_SENTENCE.get(language, longest)
    spans = []
    for paragraph in _PARAGRAPH.finditer(text, *within):
        offset = paragraph.start()
        # A single line end is a hard wrap, and must split exactly as a space does.
        for found in sentencex.get_sentence_boundaries(language, paragraph[0].replace("\n", " ")):
            sentence = Span(offset + found["start_index"], offset + found["end_index"])
            for start, end in _shortened(text, sentence, longest):
                piece = text[start:end]
                if _HAS_WORD.search(piece):
                    spans.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _shortened(text: str, sentence: Span, longest: int) -> Iterator[Span]:
    start, end = sentence
    while end - start > longest:
        window = (start + longest // 3, min(start + longest, end - longest // 6))
        cuts = (found.end() for cut in _CUTS if (found := cut.search(text, *window)))
        middle = next(cuts, window[1])
        yield Span(start, middle)
        start = middle
    yield Span(start, end)
