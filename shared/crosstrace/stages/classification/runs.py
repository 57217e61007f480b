"""Turns accepted passages into runs, and lets exact copies add to them and sharpen their ends."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from crosstrace.documents import Pair, Run
from crosstrace.models.classifier import Thresholds
from crosstrace.sources import Sources
from crosstrace.stages.classification.copies import Copy, Excerpt, find_copies, shares_words
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import SOURCE, Grid
from crosstrace.stages.classification.passages import Passage
from crosstrace.text.span import Span, covered, joined
from crosstrace.text.view import normal_text
from crosstrace.text.words import find_words

# Both sides of a cell share this many words in a row when a copy passes through it.
_ANCHOR_WORDS = 8
# Only cells with this much evidence (in logarithms) can hold that many; the rest are not read.
_ANCHOR_EVIDENCE = 1.0
# Characters read around an anchor, so that a copy is followed into the sentences beside it.
_MARGIN = 600
# What a sentence has beyond a copy is the writer's own if at most this share of it is the source's.
_SHARED_REMAINDER = 0.4
# Copies cover a span, but for punctuation and spaces, when they cover this share of it.
_WHOLE = 0.95
# A summary that draws on this much of a source is one of all of it.
_SUMMARISED = 0.4


def run_of(grid: Grid, passage: Passage, confidence: float) -> Run:
    pairs = tuple(pair for links in passage.pairs for pair in _shown(grid, links))
    languages: Counter[tuple[str, str]] = Counter()
    for ours, theirs in map(grid.sentences, passage.links):
        languages[ours.language, theirs.language] += ours.span.length
    (language, source_language), _ = languages.most_common(1)[0]
    extent = reduce(Pair.hull, map(grid.pair, passage.links))
    source = grid.sources[grid.cells[passage.links[0], SOURCE]]
    if passage.places > 1 and extent.source.length >= _SUMMARISED * source.characters:
        extent = extent._replace(source=Span(0, source.characters))
    return Run(source.id, extent, confidence, language, source_language, pairs, ())


def _shown(grid: Grid, links: list[int]) -> list[Pair]:
    """As many sentences on each side are easier to read one beside another."""
    ours, theirs = (sorted(set(side)) for side in zip(*map(grid.pair, links), strict=True))
    if len(ours) == len(theirs):
        return list(map(Pair, ours, theirs))
    return [Pair(ours[0].hull(ours[-1]), theirs[0].hull(theirs[-1]))]


def with_copies(
    runs: Sequence[Run],
    grid: Grid,
    within: Span,
    read: Callable[[Span], str],
    sources: Sources,
    thresholds: Thresholds,
) -> list[Run]:
    anchors = defaultdict(list)
    for cell in _anchors(grid):
        anchors[grid.source_id(cell)].append(cell)
    result = [run for run in runs if run.source not in anchors]
    if not anchors:
        return result
    ours = Excerpt.read(read(within), within.start)
    for source, cells in anchors.items():
        places = [grid.pair(cell).source for cell in cells]
        places += [run.extent.source for run in runs if run.source == source]
        copies = [
            copy
            for window in _windows(places)
            for copy in find_copies(ours, Excerpt.read(sources.text(source, window), window.start))
        ]
        for run in runs:
            if run.source == source:
                marked = replace(run, is_decisive=_is_copied_sentence(run, copies, thresholds))
                result.append(_sharpened(marked, copies, read, sources, thresholds))
        for copy in copies:
            if sum(copy.words) >= thresholds.copied_words:
                is_decisive = max(copy.words) >= thresholds.unbroken_words
                result.append(replace(_run_of_copy(copy, grid, cells), is_decisive=is_decisive))
    return result


def _anchors(grid: Grid) -> Iterator[int]:
    possible = grid.features[:, FEATURE["evidence"]] >= _ANCHOR_EVIDENCE
    for cell in np.flatnonzero(possible).tolist():
        ours, theirs = grid.sentences(cell)
        if shares_words(ours.spellings, theirs.spellings, _ANCHOR_WORDS):
            yield cell


def _windows(places: list[Span]) -> list[Span]:
    return joined(Span(max(start - _MARGIN, 0), end + _MARGIN) for start, end in places)


def _is_copied_sentence(run: Run, copies: list[Copy], thresholds: Thresholds) -> bool:
    return any(
        words >= thresholds.sentence_words
        and piece.submission.overlap(pair.submission) >= _WHOLE * pair.submission.length
        and piece.source.overlap(pair.source) >= _WHOLE * pair.source.length
        for copy in copies
        for piece, words in zip(copy.pieces, copy.words, strict=True)
        for pair in run.pairs
    )


def _run_of_copy(copy: Copy, grid: Grid, anchors: list[int]) -> Run:
    nearest = min(anchors, key=lambda s: grid.pair(s).submission.distance(copy.extent.submission))
    ours, theirs = grid.sentences(nearest)
    copied = tuple(piece.submission for piece in copy.pieces)
    source = grid.source_id(nearest)
    return Run(source, copy.extent, 1.0, ours.language, theirs.language, (copy.extent,), copied)


def _sharpened(
    run: Run,
    copies: list[Copy],
    read: Callable[[Span], str],
    sources: Sources,
    thresholds: Thresholds,
) -> Run:
    """Where a copy begins or ends inside a sentence, leave out the words that are the writer's."""
    inside = [copy for copy in copies if _overlap(copy.extent, run.extent)]
    copied = tuple(
        piece.submission for copy in inside for piece in copy.pieces if _overlap(piece, run.extent)
    )
    long = [copy.extent for copy in inside if sum(copy.words) >= thresholds.sentence_words]
    if not long:
        return replace(run, copied=copied)

    def is_own(rest: Pair) -> bool:
        texts = read(rest.submission), sources.text(run.source, rest.source)
        ours, theirs = (find_words(normal_text(text)).hashes for text in texts)
        return bool(np.isin(ours, theirs).sum() <= _SHARED_REMAINDER * len(ours))

    hull, extent = reduce(Pair.hull, long), run.extent
    is_unbroken = max(max(copy.words) for copy in inside) >= thresholds.unbroken_words
    # Text that is mostly reworded keeps its whole sentences.
    if covered(copied) >= _WHOLE * hull.submission.length and (
        is_unbroken or hull.submission.length >= extent.submission.length / 2
    ):
        sides = list(zip(extent, hull, strict=True))
        cuts_start = is_own(Pair(*(_before(a, b.start) for a, b in sides)))
        cuts_end = is_own(Pair(*(_after(a, b.end) for a, b in sides)))
        extent = Pair(
            *(
                Span(max(a.start, b.start * cuts_start), min(a.end, b.end) if cuts_end else a.end)
                for a, b in sides
            )
        )
    pairs = tuple(
        Pair(*map(Span.within, pair, extent)) for pair in run.pairs if _overlap(pair, extent)
    )
    return replace(run, extent=extent, pairs=pairs or (extent,), copied=copied)


def _before(span: Span, offset: int) -> Span:
    return Span(span.start, max(span.start, offset))


def _after(span: Span, offset: int) -> Span:
    return Span(min(span.end, offset), span.end)


def _overlap(one: Pair, other: Pair) -> bool:
    return all(a.overlap(b) for a, b in zip(one, other, strict=True))
