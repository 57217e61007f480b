"""Finds an assignment's template in a submission, and takes it out of what is searched.

It is found word for word. A likeness would not do: an answer is much like its question.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import regex

from crosstrace.documents import Outline, Pair, Run
from crosstrace.stages.classification.copies import Excerpt, find_copies
from crosstrace.text.span import Span, joined

# Fewer words count only as a whole line or sentence of the template.
_FEWEST_WORDS = 8
_OPENS = regex.compile(r"(?r)(?:^|[\n\p{Term}])[\W\d]*\Z")
_CLOSES = regex.compile(r"(?<=\p{Term}\W?)|[^\w\n]*(?:$|\n|\p{Term})")
_HAS_LETTER = regex.compile(r"\p{L}")
_MOST_OF_SENTENCE = 0.8


def find_templates(text: str, language: str, templates: Mapping[str, str]) -> tuple[Run, ...]:
    """`templates` has each one's text by its id."""
    ours = Excerpt.read(text, 0)
    return tuple(
        Run(id_, pair, 1.0, language, language, (pair,), (pair.submission,), True, "template")
        for id_, template in templates.items()
        for pair in _passages(ours, text, template)
    )


def without_templates(outline: Outline, runs: Sequence[Run]) -> Outline:
    starts, ends = outline.spans.T
    inside = np.zeros(len(starts), dtype=np.int64)
    for start, end in joined(run.extent.submission for run in runs):
        inside += np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
    theirs = np.flatnonzero(inside >= _MOST_OF_SENTENCE * (ends - starts))
    return replace(outline, skipped=frozenset(theirs.tolist()))


def blanked(read: Callable[[Span], str], runs: Sequence[Run]) -> Callable[[Span], str]:
    """Reads the submission with spaces in place of the template."""
    spans = joined(run.extent.submission for run in runs)

    def read_own(span: Span) -> str:
        text = read(span)
        for each in spans:
            if length := span.overlap(each):
                start = max(each.start - span.start, 0)
                text = text[:start] + " " * length + text[start + length :]
        return text

    return read_own if spans else read


def _passages(ours: Excerpt, text: str, template: str) -> Iterator[Pair]:
    last: Pair | None = None
    for copy in find_copies(ours, Excerpt.read(template, 0)):
        for piece, words in zip(copy.pieces, copy.words, strict=True):
            start, end = piece.source
            is_whole = _OPENS.search(template[max(start - 200, 0) : start]) and _CLOSES.match(
                template, end
            )
            if words < _FEWEST_WORDS and not is_whole:
                continue
            if last and not _HAS_LETTER.search(text, last.submission.end, piece.submission.start):
                piece = last.hull(piece)
            elif last:
                yield last
            last = piece
    if last:
        yield last
