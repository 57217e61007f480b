"""Chooses the cells that the encoder reads. It is most of what a check costs."""

from collections.abc import Iterable, Iterator

import numpy as np

from crosstrace.arrays import Floats
from crosstrace.models.classifier import Effort
from crosstrace.stages.classification.context import REACH
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.passages import Passage
from crosstrace.stages.classification.review import Review

_ONWARD = np.array([(0, 1, 1), (0, -1, -1)])
_NEXT_COLUMNS, _NEXT_ROWS = np.array([(0, 0, 1), (0, 0, -1)]), np.array([(0, 1, 0), (0, -1, 0)])
# Cosines of a cell that may be a whole link, and of one that may be half of a split sentence.
_CONFIRMED, _HALF = 0.62, 0.45
# The logarithm of a ratio of sizes at which one side probably lacks a sentence.
_UNEVEN = 0.3
_LONGEST_TRAIL = 8


def settle(
    grid: Grid,
    passages: Iterable[tuple[Passage, float]],
    log_odds: Floats,
    review: Review,
    effort: Effort,
) -> bool:
    """Has the doubts of these passages read, and whatever that leads to. False if there are none.

    Each passage comes with its probability. The likeliest are read first, while the budget lasts.
    """
    cells = [
        cell
        for passage, probability in sorted(passages, key=lambda each: -each[1])
        for cell in _doubts(grid, passage, probability, log_odds, review, effort)
    ]
    cells = first = review.ask(cells, effort.budget)
    for _ in range(_LONGEST_TRAIL):
        leads = [lead for cell in cells for lead in _leads(grid, cell, log_odds, review, effort)]
        cells = review.ask(leads, effort.budget)
    return bool(first)


def _doubts(
    grid: Grid,
    passage: Passage,
    probability: float,
    log_odds: Floats,
    review: Review,
    effort: Effort,
) -> Iterator[int]:
    """The best pair of a doubtful passage, and the doubtful cells that could move an end."""
    is_reworded = grid.features[passage.links, FEATURE["same_language"]].all()
    if probability <= (effort.hopeless_reworded if is_reworded else effort.hopeless):
        return
    if probability < effort.sure:
        pairs = sorted(passage.pairs, key=lambda pair: -log_odds[pair].max())
        is_confirmed = any(review.cosine(pair) >= _CONFIRMED for pair in pairs)
        yield from (
            link for pair in pairs[: effort.pairs_read if is_confirmed else 1] for link in pair
        )
    if probability < effort.ends_read_from:
        return
    if effort.reads_sure_ends:
        yield from passage.pairs[0] + passage.pairs[-1]
    low, high = effort.doubtful_link
    links, near = passage.links, np.concatenate([passage.links, passage.fringe])
    firm = grid.cells[links[log_odds[links] >= min(high, log_odds[links].max())]]
    outside = np.maximum(firm.min(axis=0) - grid.cells[near], grid.cells[near] - firm.max(axis=0))
    is_outside = (outside.max(axis=1) > 0) & (outside.max(axis=1) <= REACH)
    for cell in near[is_outside & (log_odds[near] > low) & (log_odds[near] < high)].tolist():
        yield from (cell, *review.partners(cell, log_odds))


def _leads(grid: Grid, cell: int, log_odds: Floats, review: Review, effort: Effort) -> list[int]:
    """A cell that the encoder likes leads along its diagonal, and to what one side lacks."""
    cosine, ratio = review.cosine([cell]), grid.features[cell, FEATURE["size_ratio"]]
    leads = review.moved(cell, _ONWARD) if cosine >= _CONFIRMED else []
    if cosine >= _HALF and abs(ratio) > _UNEVEN:
        beside = review.moved(cell, _NEXT_COLUMNS if ratio > 0 else _NEXT_ROWS)
        leads += sorted(beside, key=lambda other: -grid.log_odds[other])[: effort.sides_read]
    return [
        lead
        for lead in leads
        if grid.log_odds[lead] > effort.worth_following and log_odds[lead] < effort.doubtful_link[1]
    ]
