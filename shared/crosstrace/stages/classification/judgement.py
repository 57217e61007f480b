"""Aligns a grid, and has the encoder settle its doubts."""

from dataclasses import dataclass

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.models.classifier import Classifier, Thresholds
from crosstrace.stages.classification.alignment import align, gains
from crosstrace.stages.classification.chains import chain_features
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.review import Review, steps_at_ends

# An end that the encoder moves may be in doubt again.
_ROUNDS = 3
# The encoder's opinion of a chain's surest few steps is as good as of all.
_STEPS_ASKED = 3


@dataclass(frozen=True)
class Alignment:
    chains: list[Ints]
    features: Floats
    log_odds: Floats


def align_grid(grid: Grid, log_odds: Floats, cosines: Floats | None = None) -> Alignment:
    chains = align(grid.steps, gains(grid.steps, log_odds))
    cosines = np.full(len(log_odds), np.nan) if cosines is None else cosines
    return Alignment(chains, chain_features(grid, chains, log_odds, cosines), log_odds)


def judge(grid: Grid, review: Review, classifier: Classifier) -> tuple[Alignment, Floats]:
    """The final chains, and the probability of each."""
    alignment = align_grid(grid, grid.log_odds)
    probabilities = classifier.chain.probabilities(alignment.features)
    known = 0
    for _ in range(_ROUNDS):
        review.ask(doubtful_steps(grid, alignment, probabilities, classifier.thresholds))
        steps, findings = review.findings()
        if len(steps) == known:
            break
        known = len(steps)
        log_odds = grid.log_odds.copy()
        log_odds[steps] = classifier.review.log_odds(findings)
        alignment = align_grid(grid, log_odds, review.cosines(steps, findings))
        probabilities = classifier.chain.probabilities(alignment.features)
    return alignment, probabilities


def doubtful_steps(
    grid: Grid, alignment: Alignment, probabilities: Floats, thresholds: Thresholds
) -> Ints:
    low, high = thresholds.doubtful_step
    unsure = np.flatnonzero((grid.log_odds > low) & (grid.log_odds < high))
    hopeless, sure = thresholds.doubtful_chain
    asked: list[Ints] = [np.empty(0, dtype=np.int64)]
    for chain, probability in zip(alignment.chains, probabilities, strict=True):
        if hopeless < probability < sure:
            asked.append(chain[np.argsort(-grid.log_odds[chain])[:_STEPS_ASKED]])
        if probability > hopeless:
            asked.append(steps_at_ends(grid, chain, unsure))
    return np.concatenate(asked)
