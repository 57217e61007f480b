"""Aligns the sentences that the encoder has read, by its cosines alone.

A *step* pairs one sentence with up to three, and gains by how far its cosine is above chance. A
*path* is steps that move forward in both texts. Chance gives high cosines, but seldom in a row.
"""

import numpy as np

from crosstrace.arrays import Floats, Ints, kernel
from crosstrace.stages.classification.grid import COLUMN, ROW, SOURCE

#: Of the best path through a cell: the cosine of the cell's step, whether that joins sentences,
#: and what the cell adds to it; what the path gains on the step's better side, on its other, and
#: in all; and how much better a path through a nearby cell of the same row or column is.
PATH_FEATURES = (
    *("step_cosine", "is_joined", "gain_from_joining"),
    *("path_beside", "path_other_side", "path_gain", "path_shortfall"),
)

_WIDTH = len(PATH_FEATURES)
_SHAPES = np.array([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1)])
_CHANCE, _JOIN_COST, _GAP_COST, _LONGEST_GAP, _REACH = 0.55, 0.02, 0.04, 3, 6
# The size of a usual sentence. A short one is more often alike by chance, and gains less.
_USUAL_SIZE = 20


@kernel
def path_features(cells: Ints, vectors: Ints, products: Floats) -> Floats:
    """`cells` are sorted. `vectors` numbers the two of each, `products` has their dot products,
    and a vector's length is its sentence's size.
    """
    steps, cosines, gains = _steps(cells, vectors, products)
    first = cells[steps[:, 0]]
    last = cells[np.array([step.max() for step in steps])]
    before, after = np.zeros(len(steps)), np.zeros(len(steps))
    for step in range(len(steps)):
        for other in range(step - 1, -1, -1):
            if _is_far(first[other], first[step]):
                break
            gain = before[other] + gains[other] - _gap_cost(last[other], first[step])
            before[step] = max(before[step], gain)
    for step in range(len(steps) - 1, -1, -1):
        for other in range(step + 1, len(steps)):
            if _is_far(first[step], first[other]):
                break
            gain = after[other] + gains[other] - _gap_cost(last[step], first[other])
            after[step] = max(after[step], gain)

    features = np.full((len(cells), _WIDTH), -9, dtype=np.float32)
    for step in range(len(steps)):
        total, members = before[step] + gains[step] + after[step], steps[step][steps[step] >= 0]
        for cell in members:
            if total > features[cell, 5]:
                rest, out = members[members != cell], features[cell]
                out[0], out[1] = cosines[step], len(rest) > 0
                out[2] = cosines[step] - _measure(rest, vectors, products)[0] if len(rest) else 0
                out[3], out[4] = max(before[step], after[step]), min(before[step], after[step])
                out[5] = total
    for cell in range(len(cells)):
        best = features[cell, 5] - 0.2
        for way in (-1, 1):
            other = cell + way
            while 0 <= other < len(cells) and not _is_far(cells[cell], cells[other]):
                distances = np.abs(cells[cell, ROW:] - cells[other, ROW:])
                if distances.min() == 0 and distances.max() <= _REACH:
                    best = max(best, features[other, 5])
                other += way
        features[cell, 6] = min(best - features[cell, 5], 0.5)
    # A long path is no surer than one of a few good steps.
    features[:, 3:6] = np.tanh(features[:, 3:6])
    return features


@kernel
def _steps(cells: Ints, vectors: Ints, products: Floats) -> tuple[Ints, Floats, Floats]:
    """Each as its cells, padded with -1, in the order of their first."""
    keys = (cells[:, SOURCE] << 48) + (cells[:, ROW] << 24) + cells[:, COLUMN]
    steps = np.full((len(cells) * len(_SHAPES), _SHAPES.max()), -1)
    cosines, gains, count = np.zeros(len(steps)), np.zeros(len(steps)), 0
    for cell in range(len(cells)):
        for rows, columns in _SHAPES:
            wanted = keys[cell] + np.arange(rows * columns) * (1 << 24 if rows > 1 else 1)
            members = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            if (keys[members] == wanted).all():
                steps[count, : len(members)] = members
                cosines[count], size = _measure(members, vectors, products)
                weight = min(max(np.sqrt(size / _USUAL_SIZE), 0.4), 1.4)
                gains[count] = (cosines[count] - _CHANCE) * weight - _JOIN_COST * (len(members) - 1)
                count += 1
    return steps[:count], cosines[:count], gains[:count]


@kernel
def _measure(members: Ints, vectors: Ints, products: Floats) -> tuple[float, float]:
    """The cosine between these cells' rows and their columns, and the smaller side's size."""
    ours, theirs = np.unique(vectors[members, 0]), np.unique(vectors[members, 1])
    one, other = np.sqrt(_sum(ours, ours, products)), np.sqrt(_sum(theirs, theirs, products))
    return _sum(ours, theirs, products) / (one * other), min(one, other)


@kernel
def _sum(rows: Ints, columns: Ints, products: Floats) -> float:
    total = 0.0
    for row in rows:
        for column in columns:
            total += products[row, column]
    return total


@kernel
def _is_far(one: Ints, other: Ints) -> bool:
    return bool(one[SOURCE] != other[SOURCE] or abs(one[ROW] - other[ROW]) > _REACH)


@kernel
def _gap_cost(end: Ints, start: Ints) -> float:
    """Far more than any path gains, where the second step cannot follow the first."""
    down, across = start[ROW] - end[ROW] - 1, start[COLUMN] - end[COLUMN] - 1
    can_follow = min(down, across) >= 0 and down + across <= _LONGEST_GAP
    return float(_GAP_COST * (down + across)) if can_follow else 1e6
