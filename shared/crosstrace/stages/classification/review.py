"""Asks the encoder about the steps that the lexicon leaves in doubt."""

from collections.abc import Callable, Sequence

import numpy as np

from crosstrace.arrays import Floats, Ints, unit_rows
from crosstrace.models.encoder import DIMENSIONS
from crosstrace.sources import Sources
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.steps import COLUMN, COLUMNS, ROW, ROWS, SOURCE, is_joined
from crosstrace.text.span import Span
from crosstrace.text.view import normal_text

Encode = Callable[[Sequence[str]], Floats]

_KEPT = ("weight", "source_weight", "size_mismatch", "same_language")
REVIEW_FEATURES = ("log_odds", "encoder_cosine", "gain_from_joining", "is_joined", *_KEPT)


class Review:
    """No sentence is encoded twice. A join of sentences is the sum of theirs, by size."""

    def __init__(
        self, grid: Grid, read: Callable[[Span], str], sources: Sources, encode: Encode
    ) -> None:
        self._grid, self._read, self._sources, self._encode = grid, read, sources, encode
        # The padding slot, -1, finds the last entry: it counts as encoded, to a row of zeros.
        self._vector_of = np.append(np.full(len(grid.pool.sentences), -1), 0)
        self._vectors: Floats = np.zeros((1, DIMENSIONS), dtype=np.float32)

    def ask(self, steps: Ints) -> None:
        """Encode the sentences of these steps."""
        grid, texts = self._grid, {}
        for step in steps:
            for slot in self._unencoded(grid.row_slots[step]):
                texts[slot] = self._read(grid.pool.sentences[slot].span)
            for slot in self._unencoded(grid.column_slots[step]):
                texts[slot] = self._sources.text(
                    grid.source_id(step), grid.pool.sentences[slot].span
                )
        if texts:
            slots = list(texts)
            plain = [" ".join(normal_text(text).split()) for text in texts.values()]
            # Many students may have handed in the same sentence.
            distinct = {text: at for at, text in enumerate(dict.fromkeys(plain))}
            vectors = self._encode(list(distinct))[[distinct[text] for text in plain]]
            sized = vectors * (grid.pool.sizes.array[slots, None] + 1).astype(np.float32)
            self._vector_of[slots] = len(self._vectors) + np.arange(len(slots))
            self._vectors = np.concatenate([self._vectors, sized])

    def findings(self) -> tuple[Ints, Floats]:
        """The steps whose sentences are all encoded, and their `REVIEW_FEATURES`."""
        grid = self._grid
        rows, columns = self._vector_of[grid.row_slots], self._vector_of[grid.column_slots]
        steps = np.flatnonzero((rows >= 0).all(axis=1) & (columns >= 0).all(axis=1))
        rows, columns = rows[steps], columns[steps]
        cosine = self._cosines(rows, columns)
        without_an_end = np.max(
            [
                *(self._cosines(shorter, columns) for shorter in _without_each_end(rows)),
                *(self._cosines(rows, shorter) for shorter in _without_each_end(columns)),
            ],
            axis=0,
        )
        joined = is_joined(grid.steps[steps])
        kept = grid.features[steps][:, [FEATURE[name] for name in _KEPT]]
        table = (grid.log_odds[steps], cosine, (cosine - without_an_end) * joined, joined, kept)
        return steps, np.column_stack(table).astype(np.float32)

    def cosines(self, steps: Ints, findings: Floats) -> Floats:
        """For every step of the grid, the encoder's cosine, or NaN where it was not asked."""
        cosines = np.full(len(self._grid.steps), np.nan)
        cosines[steps] = findings[:, REVIEW_FEATURES.index("encoder_cosine")]
        return cosines

    def _unencoded(self, slots: Ints) -> list[int]:
        return [slot for slot in slots.tolist() if self._vector_of[slot] < 0]

    def _cosines(self, rows: Ints, columns: Ints) -> Floats:
        one, other = (unit_rows(self._vectors[side].sum(axis=1)) for side in (rows, columns))
        cosines: Floats = np.einsum("ij,ij->i", one, other)
        return cosines


def _without_each_end(vectors: Ints) -> tuple[Ints, Ints]:
    without_last = vectors * (np.roll(vectors, -1, axis=1) > 0)
    return vectors[:, 1:], without_last[:, :-1]


def steps_at_ends(grid: Grid, chain: Ints, among: Ints) -> Ints:
    """Those of the steps `among` that are, overlap or directly adjoin the chain's end steps."""
    source, row, rows, column, columns = grid.steps[among].T
    near = np.zeros(len(among), dtype=bool)
    first, last = grid.steps[chain[0]], grid.steps[chain[-1]]
    for end in first, last:
        near |= (
            (row < end[ROW] + end[ROWS])
            & (row + rows > end[ROW])
            & (column < end[COLUMN] + end[COLUMNS])
            & (column + columns > end[COLUMN])
        )
    near |= (row + rows == first[ROW]) & (column + columns == first[COLUMN])
    near |= (row == last[ROW] + last[ROWS]) & (column == last[COLUMN] + last[COLUMNS])
    near &= source == first[SOURCE]
    return among[near]
