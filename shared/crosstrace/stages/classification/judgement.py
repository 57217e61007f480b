"""Judges a grid's passages, and has the encoder settle the doubts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crosstrace.arrays import Floats
from crosstrace.models.classifier import Classifier, Effort
from crosstrace.models.network import Network
from crosstrace.stages.classification.doubts import settle
from crosstrace.stages.classification.evidence import (
    PASSAGE_FEATURES,
    encoded_features,
    lexical_features,
)
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.passages import Passage, find_passages
from crosstrace.stages.classification.review import Review


@dataclass(frozen=True)
class Verdict:
    passages: list[Passage]
    features: Floats
    probabilities: list[float]
    #: Of each cell, with what the encoder has said.
    log_odds: Floats

    def __iter__(self) -> Iterator[tuple[Passage, float]]:
        return zip(self.passages, self.probabilities, strict=True)


def judge(
    grid: Grid, log_odds: Floats, review: Review, classifier: Classifier, effort: Effort
) -> Verdict:
    """`log_odds` are those of the cells in their context."""
    verdict = weigh(grid, log_odds, review, classifier.passage, effort)
    for _ in range(effort.rounds):
        if not settle(grid, verdict, verdict.log_odds, review, effort):
            break
        cells, findings = review.findings(log_odds)
        reviewed = log_odds.copy()
        reviewed[cells] = classifier.review.log_odds(findings)
        verdict = weigh(grid, reviewed, review, classifier.passage, effort)
    return verdict


def weigh(
    grid: Grid, log_odds: Floats, review: Review, network: Network, effort: Effort
) -> Verdict:
    passages, features = gather(grid, log_odds, review, effort)
    return Verdict(passages, features, network.probabilities(features).tolist(), log_odds)


def gather(
    grid: Grid, log_odds: Floats, review: Review, effort: Effort
) -> tuple[list[Passage], Floats]:
    passages = find_passages(grid, log_odds, effort.faint)
    rows = [
        lexical_features(grid, passage, log_odds) + encoded_features(grid, passage, review)
        for passage in passages
    ]
    return passages, np.array(rows, dtype=np.float32).reshape(-1, len(PASSAGE_FEATURES))
