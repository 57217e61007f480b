"""Judges a grid's passages, and has the encoder settle the doubts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crosstrace.arrays import Floats
from crosstrace.models.classifier import Classifier, Effort
from crosstrace.stages.classification.context import REACH
from crosstrace.stages.classification.evidence import PASSAGE_FEATURES, passage_features
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.passages import Passage, find_passages
from crosstrace.stages.classification.review import Review

_ONWARD = np.array([(0, 1, 1), (0, 0, 1), (0, 1, 0)])


@dataclass(frozen=True)
class Verdict:
    passages: list[Passage]
    features: Floats
    probabilities: list[float]
    #: Of each cell, with what the encoder has said.
    log_odds: Floats


def judge(
    grid: Grid, log_odds: Floats, review: Review, classifier: Classifier, effort: Effort
) -> Verdict:
    """`log_odds` are those of the cells in their context."""

    def weigh(reviewed: Floats) -> Verdict:
        passages, features = gather(grid, reviewed, review, effort)
        return Verdict(
            passages, features, classifier.passage.probabilities(features).tolist(), reviewed
        )

    verdict, asked = weigh(log_odds), set[int]()
    for _ in range(effort.rounds):
        doubtful = set(doubtful_cells(grid, verdict, review, effort))
        if doubtful <= asked:
            break
        review.ask(sorted(asked := asked | doubtful))
        cells, findings = review.findings(log_odds)
        reviewed = log_odds.copy()
        reviewed[cells] = classifier.review.log_odds(findings)
        verdict = weigh(reviewed)
    return verdict


def gather(
    grid: Grid, log_odds: Floats, review: Review, effort: Effort
) -> tuple[list[Passage], Floats]:
    passages = find_passages(grid, log_odds, effort.faint)
    rows = [
        passage_features(grid, passage, log_odds, list(map(review.cosine, passage.pairs)))
        for passage in passages
    ]
    return passages, np.array(rows, dtype=np.float32).reshape(-1, len(PASSAGE_FEATURES))


def doubtful_cells(grid: Grid, verdict: Verdict, review: Review, effort: Effort) -> Iterator[int]:
    """The best pairs of a doubtful passage, and the doubtful cells that could move an end."""
    log_odds, (hopeless, sure) = verdict.log_odds, effort.doubtful_passage
    for passage, probability in zip(verdict.passages, verdict.probabilities, strict=True):
        is_reworded = grid.features[passage.links, FEATURE["same_language"]].all()
        if probability <= hopeless or (is_reworded and not effort.reads_reworded):
            continue
        if probability < sure:
            pairs = sorted(passage.pairs, key=lambda pair: -log_odds[pair].max())
            yield from (link for pair in pairs[: effort.pairs_read] for link in pair)
        if probability < effort.ends_read_from:
            continue
        ends = (passage.links[0], -1), (passage.links[-1], 1)
        for end, way in ends * effort.reads_beyond:
            beyond = review.moved(end, way * _ONWARD)
            yield from (int(end), *beyond)
        low, high = effort.doubtful_link
        near = np.concatenate([passage.links, passage.fringe])
        firm = grid.cells[
            passage.links[log_odds[passage.links] >= min(high, log_odds[passage.links].max())]
        ]
        outside = np.maximum(
            firm.min(axis=0) - grid.cells[near], grid.cells[near] - firm.max(axis=0)
        ).max(axis=1)
        is_doubtful = (log_odds[near] > low) & (log_odds[near] < high)
        for cell in near[is_doubtful & (outside > 0) & (outside <= REACH)].tolist():
            yield from (cell, *review.partners(cell, log_odds))
