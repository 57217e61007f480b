"""The baseline's local alignment: chains of steps that move forward in both texts."""

import numpy as np

from crosstrace.arrays import Floats, Ints, kernel

#: A step pairs one or two sentences of the submission with one or two of a source.
SOURCE, ROW, ROWS, COLUMN, COLUMNS = range(5)
WIDEST = 2

#: Sentences that a chain may pass over on either side.
LONGEST_GAP = 4
_GAP_OPENING, _GAP_PER_SENTENCE = 0.8, 0.45


def align(steps: Ints, gain: Floats) -> list[Ints]:
    """Each chain as indices into `steps`, in order.

    Chains of one source never share a sentence of the submission. Those of different sources
    may, so that one source cannot hide another.
    """
    useful = np.flatnonzero(gain > 0)
    order = useful[np.lexsort(steps[useful].T[::-1])]
    labels = _label_chains(steps[order], gain[order].astype(np.float64))
    order, labels = order[labels >= 0], labels[labels >= 0]
    by_chain = np.argsort(labels, kind="stable")
    chains = np.split(order[by_chain], np.flatnonzero(np.diff(labels[by_chain])) + 1)
    return list(chains) if len(order) else []


@kernel
def _label_chains(steps: Ints, gain: Floats) -> Ints:
    """Takes the best chain of a source, sets aside the rows it spans, and looks again."""
    free, spent = -1, -2
    labels = np.full(len(steps), free)
    total, previous = np.zeros(len(steps)), np.zeros(len(steps), dtype=np.int64)
    chains = start = 0
    while start < len(steps):
        # No chain crosses a change of source, or more rows than the longest gap.
        end = start + 1
        while (
            end < len(steps)
            and steps[end, SOURCE] == steps[start, SOURCE]
            and steps[end, ROW] - steps[end - 1, ROW] <= LONGEST_GAP + WIDEST
        ):
            end += 1
        while True:
            last = -1
            for step in range(start, end):
                if labels[step] != free:
                    continue
                total[step], previous[step] = gain[step], -1
                for before in range(step - 1, start - 1, -1):
                    if labels[before] >= 0:
                        break
                    down = steps[step, ROW] - steps[before, ROW] - steps[before, ROWS]
                    across = steps[step, COLUMN] - steps[before, COLUMN] - steps[before, COLUMNS]
                    if down > LONGEST_GAP + WIDEST:
                        break
                    if labels[before] == spent or not (
                        min(down, across) >= 0 and max(down, across) <= LONGEST_GAP
                    ):
                        continue
                    gap = down + across
                    cost = _GAP_OPENING + _GAP_PER_SENTENCE * gap if gap else 0.0
                    if total[before] - cost + gain[step] > total[step]:
                        total[step], previous[step] = total[before] - cost + gain[step], before
                if last < 0 or total[step] > total[last]:
                    last = step
            if last < 0:
                break
            step = first = last
            while step >= 0:
                labels[step], first, step = chains, step, previous[step]
            chains += 1
            top, bottom = steps[first, ROW], steps[last, ROW] + steps[last, ROWS]
            for step in range(start, end):
                row = steps[step, ROW]
                if labels[step] == free and row < bottom and row + steps[step, ROWS] > top:
                    labels[step] = spent
        start = end
    return labels
