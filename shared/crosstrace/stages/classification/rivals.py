"""How well the rest of the library answers a cell's sentence.

A set phrase, such as the heading of a vote, is about as like many sources as it is like one.
"""

import numpy as np

from crosstrace.arrays import Flags, Floats, Ints, kernel

# Below these log-odds a rival says nothing, so a small library counts as one without rivals.
_FAINTEST, _SUREST = -6.0, 4.0
# Sources with the very same sentence are one rival, and none to each other.
_SAME = 1e-3


@kernel
def rivalry(groups: Ints, sources: Ints, log_odds: Floats, competes: Flags) -> Floats:
    """For each cell, the second best log-odds of the other sources in its group.

    The best is passed over, since a true source may have a second edition.
    """
    result = np.full(len(groups), _FAINTEST, dtype=np.float32)
    chosen = np.flatnonzero(competes)
    chosen = chosen[np.argsort(-log_odds[chosen])]
    chosen = chosen[np.argsort(groups[chosen], kind="mergesort")]
    starts = np.searchsorted(groups[chosen], groups[chosen])
    for cell, start in zip(chosen, starts):  # noqa: B905 (numba has no `strict`)
        best = -1
        for other in chosen[start:]:
            if groups[other] != groups[cell] or log_odds[other] <= _FAINTEST:
                break
            if _is_alike(other, int(cell), sources, log_odds):
                continue
            if best < 0:
                best = other
            elif not _is_alike(other, best, sources, log_odds):
                result[cell] = min(log_odds[other], _SUREST)
                break
    return result


@kernel
def _is_alike(one: int, other: int, sources: Ints, log_odds: Floats) -> bool:
    return bool(sources[one] == sources[other] or abs(log_odds[one] - log_odds[other]) < _SAME)
