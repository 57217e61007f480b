"""A *step* pairs one to three sentences of the submission with one to three of a source.

Steps are rows of an integer array, with these columns. Sources are numbered within one grid.
"""

import numpy as np

from crosstrace.arrays import Flags, Ints

SOURCE, ROW, ROWS, COLUMN, COLUMNS = range(5)
#: Translators split and join sentences, rarely more than three into one.
SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))
WIDEST = 3

_SKIPS = ((1, 0), (0, 1), (1, 1))


def neighbours(steps: Ints) -> Ints:
    """The steps that could come before or after each one, or replace it. Some may not exist."""
    source, row, rows, column, columns = steps.T
    moves = [(shape, (0, 0)) for shape in SHAPES] + [((1, 1), skip) for skip in _SKIPS]
    corners = []
    for (height, width), (down, across) in moves:
        corners += [
            (row + rows + down, height, column + columns + across, width),
            (row - height - down, height, column - width - across, width),
        ]
    corners += [
        (row, rows + 1, column, columns),
        (row - 1, rows + 1, column, columns),
        (row, rows, column, columns + 1),
        (row, rows, column - 1, columns + 1),
        (row, 1, column, 1),
        (row + rows - 1, 1, column + columns - 1, 1),
    ]
    found = np.empty((len(corners), 5, len(steps)), dtype=np.int64)
    for target, corner in zip(found, corners, strict=True):
        for field, values in zip(target, (source, *corner), strict=True):
            field[:] = values
    flat: Ints = found.transpose(0, 2, 1).reshape(-1, 5)
    sizes = flat[:, [ROWS, COLUMNS]]
    fits: Flags = (sizes.min(axis=1) == 1) & (sizes.max(axis=1) <= WIDEST)
    return flat[fits]


def step_keys(steps: Ints) -> Ints:
    """One number for each step. It has room for 2**14 sources, 2**21 rows and 2**24 columns."""
    source, row, rows, column, columns = steps.T
    keys: Ints = (((source << 21 | row % 2**21) << 24 | column) << 2 | rows) << 2 | columns
    return keys


def is_joined(steps: Ints) -> Flags:
    return steps[:, ROWS] + steps[:, COLUMNS] > 2
