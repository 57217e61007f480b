"""Merge: joins the runs of a submission's parts into one run for each passage."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import reduce

from crosstrace.documents import Pair, Run
from crosstrace.models.classifier import Thresholds
from crosstrace.text.languages import LETTERS_PER_CHARACTER, same_language
from crosstrace.text.span import Span, covered

# Runs this close in both texts are one passage with a sentence or two rewritten or moved.
_NEAR = 250
# A run that lies this much inside a better one of the same source adds nothing: the source
# merely repeats itself.
_REDUNDANT = 0.5
_SURE = 0.9


def merge(runs: Iterable[Run], near: int = _NEAR) -> list[Run]:
    """In the submission's order. Runs of different sources are never joined or dropped."""
    groups = _grouped(with_neighbours_joined(runs, near), lambda run: run.source)
    return _in_order(run for group in groups for run in _without_repeats(group))


def with_neighbours_joined(runs: Iterable[Run], near: int) -> list[Run]:
    groups = _grouped(runs, lambda run: run.source)
    return [run for group in groups for run in _joined(group, near)]


def one_source_each(runs: Iterable[Run]) -> list[Run]:
    """Of runs that overlap, the one that is longest in its source.

    Library sources, peers and the author's own work are thinned apart: none may hide another.
    """
    kept: list[Run] = []
    for group in _grouped(runs, lambda run: run.relation):
        spans: list[Span] = []
        for run in sorted(group, key=lambda run: -run.extent.source.length):
            if not any(map(run.extent.submission.overlap, spans)):
                spans.append(run.extent.submission)
                kept.append(run)
    return _in_order(kept)


def joined_runs(runs: Iterable[Run]) -> Run:
    return reduce(_join, runs)


def without_echoes(
    runs: Iterable[Run], characters: int, is_pair: bool, thresholds: Thresholds
) -> list[Run]:
    """Drops the short likenesses that honest writing on a topic has too.

    `characters` is the length of the whole submission.
    """

    def is_echo(run: Run) -> bool:
        is_reworded = same_language(run.language, run.source_language)
        bar = thresholds.reworded if is_reworded else thresholds.translated
        bar = thresholds.compared if is_pair else bar
        length = covered(pair.submission for pair in run.pairs)
        enough = min(
            bar.share * characters, bar.characters / LETTERS_PER_CHARACTER.get(run.language, 1)
        )
        least = bar.confidence if len(run.pairs) > 1 else bar.lone_confidence
        clears = run.confidence >= least and length >= enough
        return not (run.is_decisive or clears or length >= thresholds.dominant_share * characters)

    return _without_lone_repeats([run for run in runs if not is_echo(run)])


def _without_lone_repeats(runs: list[Run]) -> list[Run]:
    """Library sources quote the same statements. One such sentence, in other words, adds nothing
    to a sure and much longer match with another of them.
    """
    sure = [
        r for r in runs if r.relation == "reference" and len(r.pairs) > 1 and r.confidence >= _SURE
    ]

    def is_repeat(run: Run) -> bool:
        span, is_lone = run.extent.submission, len(run.pairs) == 1 and not run.is_decisive
        return (
            is_lone
            and run.relation == "reference"
            and any(
                other.extent.submission.overlap(span)
                == span.length
                <= other.extent.submission.length / 2
                for other in sure
            )
        )

    return [run for run in runs if not is_repeat(run)]


def _grouped(runs: Iterable[Run], key: Callable[[Run], str]) -> Iterable[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups.values()


def _in_order(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (run.extent.submission, -run.confidence))


def _joined(runs: list[Run], near: int) -> list[Run]:
    done: list[Run] = []
    reachable: list[Run] = []
    for run in sorted(runs, key=lambda run: (run.extent, run.confidence)):
        horizon = run.extent.submission.start - near
        done += [other for other in reachable if other.extent.submission.end < horizon]
        reachable = [other for other in reachable if other.extent.submission.end >= horizon]
        for other in list(reachable):
            if other.extent.source.distance(run.extent.source) <= near:
                reachable.remove(other)
                run = _join(other, run)
        reachable.append(run)
    return done + reachable


def _join(one: Run, other: Run) -> Run:
    longer = max(one, other, key=lambda run: run.extent.submission.length)
    # Sentences are better evidence than one pair for a whole copy, so the finer pairs go first.
    finer, coarser = sorted((one.pairs, other.pairs), key=len, reverse=True)
    return Run(
        source=one.source,
        extent=one.extent.hull(other.extent),
        confidence=max(one.confidence, other.confidence),
        language=longer.language,
        source_language=longer.source_language,
        pairs=tuple(sorted((*finer, *(pair for pair in coarser if _is_new(pair, finer))))),
        copied=tuple(sorted({*one.copied, *other.copied})),
        is_decisive=one.is_decisive or other.is_decisive,
        relation=one.relation,
        has_marks=(one.has_marks[0] or other.has_marks[0], one.has_marks[1] or other.has_marks[1]),
    )


def _is_new(pair: Pair, pairs: tuple[Pair, ...]) -> bool:
    return not any(pair.submission.overlap(other.submission) for other in pairs)


def _without_repeats(runs: list[Run]) -> list[Run]:
    kept: list[Run] = []
    for run in sorted(runs, key=lambda run: (-run.extent.submission.length, -run.confidence)):
        span = run.extent.submission
        if sum(span.overlap(other.extent.submission) for other in kept) < _REDUNDANT * span.length:
            kept.append(run)
    return kept
