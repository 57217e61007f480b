"""What a cell's neighbours say about it.

By itself a cell must stand out from the best that chance finds in a library. Next to a sure link
it need only be better than an unrelated pair of sentences, or explain what that link leaves over.
"""

from collections.abc import Sequence

import numpy as np

from crosstrace.arrays import Floats, Ints, kernel
from crosstrace.models.network import Network
from crosstrace.stages.classification.features import CELL_FEATURES, FEATURE
from crosstrace.stages.classification.grid import COLUMN, ROW, SOURCE, Grid

#: Sentences, in either text, over which one link can support another.
REACH = 5
#: And in the source alone, as in a summary.
FAR_REACH = 80
#: The log-odds of a cell that has not been looked at, or is not worth another look.
NOTHING = -9.0

_NEIGHBOURS = (
    # The best log-odds: on the diagonal's stronger side and then on its weaker, by distance;
    *("next", "near", "far", "other_next", "other_near", "other_far"),
    # across the diagonal; beside the cell in its row and column, and anywhere in them.
    *("crossed", "row_beside", "column_beside", "row_rival", "column_rival"),
    # About how many other rows have a link close by, and how many have one far off.
    *("linked_rows", "distant_rows"),
    # How far the rows along the diagonal rise above chance, all together.
    "diagonal",
    # How nearly the most literal link close by is a copy.
    "copy_nearby",
)
_LEFT_OVER = ("newly_answered", "newly_answered_share", "still_unanswered", "is_shared")
_AROUND = (
    *_NEIGHBOURS,
    *_LEFT_OVER,
    *(f"source_{name}" for name in _LEFT_OVER),
    *("joined_mismatch", "mismatch_without"),
)
CONTEXT_FEATURES = (*CELL_FEATURES, "own_log_odds", "log_odds", "rivalry", *_AROUND)

_WIDTH, _FIRST_LEFT_OVER = len(_AROUND), len(_NEIGHBOURS)
# A cell is looked at again if it has the first log-odds, or a cell beside it has the second.
_HOPEFUL, _SUPPORTING = -4.5, -2.5
_FAINTEST, _SURE, _MOST_LOST = -7.0, 7.0, 2.5


def in_context(grid: Grid, networks: Sequence[Network]) -> Floats:
    """Each network reads what the one before it has made of the neighbours."""
    log_odds = grid.log_odds
    for network in networks:
        cells, features = context_features(grid, log_odds)
        log_odds = np.full(len(log_odds), NOTHING, dtype=np.float32)
        log_odds[cells] = network.log_odds(features)
    return log_odds


def context_features(grid: Grid, log_odds: Floats) -> tuple[Ints, Floats]:
    """The cells that are worth another look, and their features."""
    # A cell that its context has cast down may still be the support that another needs.
    lowest = np.minimum(grid.log_odds, 0) - _MOST_LOST
    pool, bounded = grid.pool, np.clip(np.maximum(log_odds, lowest), NOTHING, _SURE)
    around, is_live = _look_around(
        grid.cells,
        bounded,
        grid.features[:, FEATURE["share_spelled_alike"]],
        grid.slots,
        grid.starts,
        grid.answers,
        pool.ranges.array,
        pool.weights.array,
        pool.sizes.array,
    )
    live = np.flatnonzero(is_live)
    own = np.clip(grid.log_odds[live], NOTHING, _SURE)
    scores = own, bounded[live], grid.rivalry[live]
    return live, np.column_stack([grid.features[live], *scores, around[live]])


@kernel
def _look_around(
    cells: Ints,
    log_odds: Floats,
    literalness: Floats,
    slots: Ints,
    starts: Ints,
    answers: Floats,
    ranges: Ints,
    weights: Floats,
    sizes: Floats,
) -> tuple[Floats, Ints]:
    features = np.zeros((len(cells), _WIDTH), dtype=np.float32)
    is_live = np.zeros(len(cells), dtype=np.int8)
    lengths = ranges[:, 1] - ranges[:, 0]
    others = np.flatnonzero(log_odds > _FAINTEST)
    lines = (cells[:, SOURCE] << 32) + cells[:, ROW]
    low = high = 0
    for cell in range(len(cells)):
        while low < len(others) and lines[others[low]] < lines[cell] - REACH:
            low += 1
        while high < len(others) and lines[others[high]] <= lines[cell] + REACH:
            high += 1
        if log_odds[cell] < _HOPEFUL and (
            low == high or log_odds[others[low:high]].max() < _SUPPORTING
        ):
            continue
        out, own = features[cell], slots[cell]
        out[:11] = NOTHING
        # By the stronger links that share the row, and the column: the tokens that they answer,
        # and the size of their other sides.
        known, partners = np.zeros(lengths[own].sum(), np.float32), np.zeros(2)
        support, by_row = NOTHING, np.zeros((3, 2 * REACH + 1))
        for other in others[low:high]:
            down, across = (
                cells[other, ROW] - cells[cell, ROW],
                cells[other, COLUMN] - cells[cell, COLUMN],
            )
            odds, distance = log_odds[other], max(abs(down), abs(across))
            if distance == 0:
                continue
            support = max(support, odds) if distance <= 2 else support
            if odds > 0 and distance <= REACH:
                out[14] = max(out[14], literalness[other])
            if down == 0 or across == 0:
                side = 0 if down == 0 else 1
                out[9 + side] = max(out[9 + side], odds)
                out[7 + side] = max(out[7 + side], odds) if distance == 1 else out[7 + side]
                if distance <= REACH and odds > max(log_odds[cell], -1):
                    here, there = (
                        side * lengths[own[0]],
                        starts[other] + side * lengths[slots[other, 0]],
                    )
                    for token in range(lengths[own[side]]):
                        known[here + token] = max(known[here + token], answers[there + token])
                    partners[side] += sizes[slots[other, 1 - side]]
            elif distance <= FAR_REACH:
                is_distant = int(distance > REACH)
                probability = 1 / (1 + np.exp(-odds))
                by_row[is_distant, down + REACH] = max(
                    by_row[is_distant, down + REACH], probability
                )
                if down * across > 0 and abs(down - across) <= 2 and distance <= 4:
                    by_row[2, down + REACH] = max(by_row[2, down + REACH], min(odds, 2) - _FAINTEST)
                if not is_distant:
                    at = 6 if down * across < 0 else 3 * (down > 0) + min(distance, 3) - 1
                    out[at] = max(out[at], odds)
        is_live[cell] = log_odds[cell] >= _HOPEFUL or support >= _SUPPORTING
        if out[3:6].max() > out[:3].max():
            for at in range(3):
                out[at], out[at + 3] = out[at + 3], out[at]
        out[11:14] = np.log1p(by_row.sum(axis=1))
        for side in range(2):
            first, gained, left, lacking = side * lengths[own[0]], 0.0, 0.0, 0.0
            for token in range(lengths[own[side]]):
                weight, before = weights[ranges[own[side], 0] + token], known[first + token]
                answer = max(answers[starts[cell] + first + token], before)
                gained += weight * (answer - before)
                lacking += weight * (1 - before)
                left += weight * (1 - answer)
            at = _FIRST_LEFT_OVER + 4 * side
            out[at], out[at + 1] = np.log1p(gained), gained / (lacking + 1)
            out[at + 2], out[at + 3] = np.log1p(left), partners[side] > 0
        ours, theirs = sizes[own[0]] + partners[1] + 2, sizes[own[1]] + partners[0] + 2
        out[-2] = abs(np.log(ours / theirs))
        ours -= sizes[own[0]] if partners[1] and not partners[0] else 0
        theirs -= sizes[own[1]] if partners[0] and not partners[1] else 0
        out[-1] = abs(np.log(ours / theirs))
    return features, is_live
