"""Asks the encoder about the cells that the lexicon leaves in doubt."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.sources import Sources
from crosstrace.stages.classification.context import NOTHING
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid, cell_keys
from crosstrace.stages.classification.paths import PATH_FEATURES, path_features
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
    *("log_odds", "own_log_odds", "rivalry", "encoder_cosine"),
    *PATH_FEATURES,
    *_KEPT,
)
_KEPT_COLUMNS = [FEATURE[name] for name in _KEPT]
_STEP_COSINE, _PATH_GAIN = map(PATH_FEATURES.index, ("step_cosine", "path_gain"))
# A cell below both is plainly false.
_FAINT, _FAINT_COSINE = -4.5, 0.5
# A short text may have as much read as one of this size, about 2,000 words.
_LEAST_SIZE = 2500
_BESIDE = np.array([(0, 0, -1), (0, 0, 1), (0, -1, 0), (0, 1, 0)])


class Review:
    """No sentence is encoded twice. A join of sentences is the sum of theirs, by size."""

    def __init__(
        self, grid: Grid, read: Callable[[Span], str], sources: Sources, encode: Encode
    ) -> None:
        self._grid, self._read, self._sources, self._encode = grid, read, sources, encode
        self._vectors: dict[int, Floats] = {}
        self._keys = cell_keys(grid.cells)
        self._asked: set[int] = set()
        self._spent = 0.0
        #: For each cell, the gain of the best path through it as of the last `findings`.
        self.gains: Floats = np.zeros(len(grid.cells), dtype=np.float32)

    def ask(self, cells: Iterable[int], budget: float = math.inf) -> list[int]:
        """Encode the sentences of these cells, until all that is encoded makes `budget` times the
        part. Returns the cells that were read and had not been asked before.
        """
        grid, texts, read = self._grid, {}, []
        allowed = budget * max(grid.size, _LEAST_SIZE)
        for cell in cells:
            if cell in self._asked or self._spent >= allowed:
                continue
            self._asked.add(cell)
            read.append(cell)
            readers: tuple[Callable[[Span], str], ...] = (
                self._read,
                partial(self._sources.text, grid.source_id(cell)),
            )
            for slot, span, text in zip(
                grid.slots[cell].tolist(), grid.pair(cell), readers, strict=True
            ):
                if slot not in self._vectors and slot not in texts:
                    texts[slot] = text(span)
                    self._spent += grid.pool.sizes.array[slot]
        if texts:
            plain = [" ".join(normal_text(text).split()) for text in texts.values()]
            # Many students may have handed in the same sentence.
            distinct = {text: at for at, text in enumerate(dict.fromkeys(plain))}
            vectors = self._encode(list(distinct))[[distinct[text] for text in plain]]
            sizes = grid.pool.sizes.array[list(texts), None] + 1
            self._vectors.update(zip(texts, vectors * sizes.astype(np.float32), strict=True))
        return read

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
        grid, slots = self._grid, sorted(self._vectors)
        cells = np.flatnonzero(np.isin(grid.slots, slots).all(axis=1))
        if not len(cells):
            return cells, np.empty((0, len(REVIEW_FEATURES)), dtype=np.float32)
        vectors = np.array([self._vectors[slot] for slot in slots])
        products, numbers = vectors @ vectors.T, np.searchsorted(slots, grid.slots[cells])
        paths = path_features(grid.cells[cells], numbers, products)
        self.gains[cells] = paths[:, _PATH_GAIN]
        cosines = products[*numbers.T] / np.sqrt(products.diagonal()[numbers].prod(axis=1))
        own = np.clip([log_odds[cells], grid.log_odds[cells]], NOTHING, -NOTHING)
        features = np.column_stack(
            [*own, grid.rivalry[cells], cosines, paths, grid.features[cells][:, _KEPT_COLUMNS]]
        )
        is_open = (log_odds[cells] >= _FAINT) | (paths[:, _STEP_COSINE] >= _FAINT_COSINE)
        return cells[is_open], features[is_open]
