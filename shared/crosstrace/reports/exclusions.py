"""Which matches are innocent by rule.

A quotation, a bibliography and a template are spans of the submission, whatever has their text.
A match that lies partly in one is cut there, so that the rest of it counts.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import regex

from crosstrace.documents import Document, Pair, Run
from crosstrace.reports.report import Rule
from crosstrace.text.bibliography import find_bibliographies
from crosstrace.text.quotations import find_quotations
from crosstrace.text.span import Span, joined

#: So many reference sources must have a sentence, for it to be nobody's.
STOCK_SOURCES = 6
# A longer passage is somebody's, however often it has been reprinted.
_LONGEST_STOCK, _MOST_STOCK_SENTENCES = 600, 3
_SENTENCE_END = regex.compile(r"(?<=\p{L}{3}|\d|\p{Han})\p{Sentence_Terminal}(?!\d)")
_NEARLY_ALL = 0.9
# What a match has beside a quotation is its frame, as in "He said:", if its letters take less.
_FRAME_BYTES = 14
# Where the source has quotation marks too, they were copied along with this much other text.
_COPIED_AROUND = 80


class Piece(NamedTuple):
    extent: Pair
    pairs: tuple[Pair, ...]
    rules: tuple[Rule, ...]


class Zones:
    def __init__(self, submission: Document, runs: Sequence[Run]) -> None:
        text, layout = submission.text, submission.layout
        self._text = text
        self._zones: dict[Rule, list[Span]] = {
            "template": joined(r.extent.submission for r in runs if r.relation == "template"),
            "quotation": find_quotations(text, layout),
            "bibliography": find_bibliographies(text, layout),
        }
        # These are the author's own doing, even inside a copy.
        blocks = joined(layout.block_quotes)
        self._block_quotes = [span for span in self._zones["quotation"] if _touching(blocks, span)]

    def cut(self, run: Run) -> Iterator[Piece]:
        """Pieces that together are the run."""
        whole = run.extent.submission
        if run.relation == "template":
            yield Piece(run.extent, run.pairs, ("template",))
            return
        zones = {rule: _touching(spans, whole) for rule, spans in self._zones.items()}
        quoted = sum(whole.overlap(span) for span in zones["quotation"])
        if run.has_marks[1] and whole.length - quoted >= _COPIED_AROUND:
            zones["quotation"] = _touching(self._block_quotes, whole)
        edges = {edge for spans in zones.values() for span in spans for edge in span}
        bounds = sorted({*whole, *(edge for edge in edges if whole.start < edge < whole.end)})
        spans = [Span(*each) for each in pairwise(bounds)]
        rules = [tuple(rule for rule in zones if _touching(zones[rule], span)) for span in spans]
        for at, span in enumerate(spans):
            if not rules[at] and len(spans) > 1 and _is_frame(span.cut(self._text)):
                rules[at] = rules[at - 1 if at else 1]
        for alike, group in groupby(zip(spans, rules, strict=True), key=lambda each: each[1]):
            yield _piece(run, reduce(Span.hull, (span for span, _ in group)), alike)


def stock_runs(runs: Sequence[Run], text: str) -> set[Run]:
    """Short ones whose text many reference sources have. Students, however many, make none."""
    by_source = defaultdict(list)
    for run in runs:
        if run.relation == "reference":
            by_source[run.source].append(run.extent.submission)
    if len(by_source) < STOCK_SOURCES:
        return set()
    steps: Counter[int] = Counter()
    for start, end in (span for spans in by_source.values() for span in joined(spans)):
        steps.update({start: 1, end: -1})
    edges = sorted(steps)
    depths = np.cumsum([steps[edge] for edge in edges])
    common = joined(
        Span(*s) for s, n in zip(pairwise(edges), depths, strict=False) if n >= STOCK_SOURCES
    )
    stock = [
        span
        for span in common
        if span.length <= _LONGEST_STOCK
        and len(_SENTENCE_END.findall(span.cut(text))) <= _MOST_STOCK_SENTENCES
    ]

    def is_stock(span: Span) -> bool:
        return sum(map(span.overlap, _touching(stock, span))) >= _NEARLY_ALL * span.length

    return {run for run in runs if run.relation != "template" and is_stock(run.extent.submission)}


def _touching(spans: list[Span], span: Span) -> list[Span]:
    """Of spans that are in order and apart."""
    first = bisect_right(spans, span.start, key=lambda each: each.end)
    return spans[first : bisect_left(spans, span.end, key=lambda each: each.start)]


def _is_frame(text: str) -> bool:
    return len("".join(filter(str.isalpha, text)).encode()) < _FRAME_BYTES


def _piece(run: Run, span: Span, rules: tuple[Rule, ...]) -> Piece:
    if span == run.extent.submission:
        return Piece(run.extent, run.pairs, rules)
    pairs = tuple(_clipped(pair, span, run) for pair in run.pairs if pair.submission.overlap(span))
    theirs = reduce(Span.hull, (pair.source for pair in pairs or [_clipped(run.extent, span, run)]))
    return Piece(Pair(span, theirs), pairs, rules)


def _clipped(pair: Pair, span: Span, run: Run) -> Pair:
    """A copy's source is cut in proportion. A reworded sentence stays whole."""
    ours, theirs = pair
    inside = ours.within(span)
    if not run.is_verbatim:
        return Pair(inside, theirs)
    start, end = (theirs.start + (e - ours.start) * theirs.length // ours.length for e in inside)
    return Pair(inside, Span(start, min(max(end, start + 1), theirs.end)))
