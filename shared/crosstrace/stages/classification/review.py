"""Asks the encoder about the cells that the lexicon leaves in doubt."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.sources import Sources
from crosstrace.stages.classification.context import NOTHING
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid, cell_keys
from crosstrace.text.span import Span
from crosstrace.text.view import normal_text

Encode = Callable[[Sequence[str]], Floats]

_KEPT = (
    "weight",
    "source_weight",
    "size_mismatch",
    "same_language",
    "coverage",
    "source_coverage",
    "familiarity",
    "source_familiarity",
)
REVIEW_FEATURES = (
    *("log_odds", "own_log_odds", "encoder_cosine", "joined_cosine", "gain_from_joining"),
    *("is_joined", "best_neighbour", "other_neighbour", "lead_over_rivals", *_KEPT),
)
_KEPT_COLUMNS = [FEATURE[name] for name in _KEPT]
# For a neighbour that has not been encoded.
_UNKNOWN_COSINE = 0.55
_FAINT = -4.5
_NEXT = np.array([(0, 1, 1), (0, 1, 2), (0, 2, 1)])
_BESIDE = np.array([(0, 0, -1), (0, 0, 1), (0, -1, 0), (0, 1, 0)])


class Review:
    """No sentence is encoded twice. A join of sentences is the sum of theirs, by size."""

    def __init__(
        self, grid: Grid, read: Callable[[Span], str], sources: Sources, encode: Encode
    ) -> None:
        self._grid, self._read, self._sources, self._encode = grid, read, sources, encode
        self._vectors: dict[int, Floats] = {}
        self._keys = cell_keys(grid.cells)

    def ask(self, cells: Iterable[int]) -> None:
        """Encode the sentences of these cells."""
        grid, texts = self._grid, {}
        for cell in cells:
            (row, column), (ours, theirs) = grid.slots[cell].tolist(), grid.pair(cell)
            if row not in self._vectors:
                texts[row] = self._read(ours)
            if column not in self._vectors:
                texts[column] = self._sources.text(grid.source_id(cell), theirs)
        if texts:
            plain = [" ".join(normal_text(text).split()) for text in texts.values()]
            # Many students may have handed in the same sentence.
            distinct = {text: at for at, text in enumerate(dict.fromkeys(plain))}
            vectors = self._encode(list(distinct))[[distinct[text] for text in plain]]
            sizes = grid.pool.sizes.array[list(texts), None] + 1
            self._vectors.update(zip(texts, vectors * sizes.astype(np.float32), strict=True))

    def cosine(self, cells: Sequence[int]) -> float:
        """Between all their rows and all their columns. NaN unless all are encoded."""
        sides = [set(slots) for slots in self._grid.slots[cells].T.tolist()]
        if not self._vectors.keys() >= sides[0] | sides[1]:
            return np.nan
        one, other = (np.sum([self._vectors[slot] for slot in side], axis=0) for side in sides)
        return float(one @ other / np.sqrt((one @ one) * (other @ other) + 1e-9))

    def partners(self, cell: int, log_odds: Floats) -> list[int]:
        """The stronger links that share a sentence with the cell, and adjoin it."""
        beside = self.moved(cell, _BESIDE)
        return [other for other in beside if log_odds[other] > max(log_odds[cell], -1)]

    def moved(self, cell: int, moves: Ints) -> list[int]:
        """Those of the cells at these distances that the grid has."""
        cells = self._grid.cells[cell] + moves
        keys = cell_keys(cells[cells.min(axis=1) >= 0])
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        found: list[int] = places[self._keys[places] == keys].tolist()
        return found

    def findings(self, log_odds: Floats) -> tuple[Ints, Floats]:
        """The cells that are encoded and not plainly false, and their `REVIEW_FEATURES`."""
        grid, cells, rows = self._grid, [], []
        encoded = np.flatnonzero(np.isin(grid.slots, list(self._vectors)).all(axis=1)).tolist()
        alone = {cell: self.cosine([cell]) for cell in encoded}

        def best(cell: int, moves: Ints) -> float:
            return max(
                (alone[o] for o in self.moved(cell, moves) if o in alone), default=_UNKNOWN_COSINE
            )

        for cell, cosine in alone.items():
            if log_odds[cell] < _FAINT and cosine < _UNKNOWN_COSINE:
                continue
            partners = [other for other in self.partners(cell, log_odds) if other in alone]
            joined = self.cosine([cell, *partners]) if partners else cosine
            gain = joined - self.cosine(partners) if partners else 0
            neighbours = sorted((best(cell, _NEXT), best(cell, -_NEXT)), reverse=True)
            cosines = (
                cosine,
                joined,
                gain,
                bool(partners),
                *neighbours,
                cosine - best(cell, _BESIDE),
            )
            own = np.clip([log_odds[cell], grid.log_odds[cell]], NOTHING, -NOTHING)
            rows.append((*own, *cosines, *grid.features[cell, _KEPT_COLUMNS]))
            cells.append(cell)
        return np.array(cells, int), np.array(rows, "f4").reshape(-1, len(REVIEW_FEATURES))
