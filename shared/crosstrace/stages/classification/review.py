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

_KEPT = ("weight", "source_weight", "size_mismatch", "same_language", "coverage", "source_coverage")
REVIEW_FEATURES = (
    *("log_odds", "own_log_odds", "encoder_cosine", "joined_cosine", "gain_from_joining"),
    *("is_joined", *_KEPT),
)
_KEPT_COLUMNS = [FEATURE[name] for name in _KEPT]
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
        keys = cell_keys(self._grid.cells[cell] + _BESIDE)
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        beside = places[self._keys[places] == keys]
        return [int(other) for other in beside if log_odds[other] > max(log_odds[cell], 0)]

    def findings(self, log_odds: Floats) -> tuple[Ints, Floats]:
        """The hopeful cells that are encoded with their partners, and their `REVIEW_FEATURES`."""
        grid, cells, rows = self._grid, [], []
        is_encoded = np.isin(grid.slots, list(self._vectors)).all(axis=1)
        for cell in np.flatnonzero(is_encoded & (log_odds > NOTHING)).tolist():
            partners = self.partners(cell, log_odds)
            if not np.isnan(joined := self.cosine([cell, *partners])):
                gain = joined - self.cosine(partners) if partners else 0
                cosines = self.cosine([cell]), joined, gain, bool(partners)
                own = np.clip([log_odds[cell], grid.log_odds[cell]], NOTHING, -NOTHING)
                rows.append((*own, *cosines, *grid.features[cell, _KEPT_COLUMNS]))
                cells.append(cell)
        return np.array(cells, int), np.array(rows, "f4").reshape(-1, len(REVIEW_FEATURES))
