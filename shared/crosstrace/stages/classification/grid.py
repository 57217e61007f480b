"""The cells between a part of a submission and its sources that have been looked at."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Pair, Part, Sentence
from crosstrace.models.lexicon import Lexicon
from crosstrace.sources import PART_SENTENCES, Sources
from crosstrace.stages.classification.features import CELL_FEATURES, FEATURE, cell_features
from crosstrace.stages.classification.pool import Pool
from crosstrace.stages.classification.rivals import rivalry

#: A cell is a row of these. Sources are numbered within one grid.
SOURCE, ROW, COLUMN = range(3)

# A promising cell leads along its diagonal. A likely one leads all round, since sentences may
# have been split, joined, dropped or moved.
_DIAGONAL = [(0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (2, 2)]
_ALONG = np.array([(0, way * down, way * across) for down, across in _DIAGONAL for way in (1, -1)])
_AROUND = np.array([(0, *move) for move in product(range(-3, 4), repeat=2)])
_LIKELY = 0.0
# Cells followed from one sentence into one source. Prose needs a handful; in a text that repeats
# itself every cell is promising, and following them all would take quadratic time.
_MOST_FOLLOWED = 12
_COLUMN_BITS, _ROW_BITS = 24, 21


def cell_keys(cells: Ints) -> Ints:
    """One number for each, in the order of source, row and column."""
    keys: Ints = (cells[:, SOURCE] << _ROW_BITS | cells[:, ROW]) << _COLUMN_BITS | cells[:, COLUMN]
    return keys


class Grid:
    """`cells` is sorted. `features`, `log_odds`, `slots` and `starts` have a row for each cell."""

    def __init__(
        self, part: Part, ids: Collection[str], sources: Sources, lexicon: Lexicon
    ) -> None:
        described = sources.describe(ids)
        self.sources = [described[id_] for id_ in sorted(described)]
        self.numbers = {source.id: number for number, source in enumerate(self.sources)}
        self.pool = Pool(lexicon)
        self.cells: Ints = np.empty((0, 3), dtype=np.int64)
        self.features: Floats = np.empty((0, len(CELL_FEATURES)), dtype=np.float32)
        #: That the cell is a link, by its own words alone.
        self.log_odds: Floats = np.empty(0, dtype=np.float32)
        #: In the pool: its row's, and its column's.
        self.slots: Ints = np.empty((0, 2), dtype=np.int64)
        #: Where its `cell_features` answers begin.
        self.starts: Ints = np.empty(0, dtype=np.int64)
        self.answers: Floats = np.empty(0, dtype=np.float32)
        self._part = part
        self._reader = sources
        self._lengths = np.array([source.sentences for source in self.sources], dtype=np.int64)
        self._own_slots = np.array(self.pool.add([part.sentence(n) for n in part.numbers]))
        #: Of the part, in the measure of `Pool.sizes`.
        self.size = float(self.pool.sizes.array.sum())
        self._source_parts: dict[tuple[str, int], Part] = {}
        self._source_slots: dict[int, int] = {}

    def first_cells(self, candidates: Sequence[Candidate]) -> Ints:
        cells = [
            (self.numbers[source], row, column)
            for row, source, column, *_ in candidates
            if source in self.numbers
        ]
        return np.array(cells, dtype=np.int64).reshape(-1, 3)

    def explore(self, cells: Ints, score: Callable[[Floats], Floats], promising: float) -> None:
        """Score the cells, then the neighbours of the promising ones, until none is left."""
        waves = [(self.cells, self.features, self.log_odds, self.slots, self.answers)]
        seen, followed = cell_keys(self.cells), Counter[tuple[int, int]]()
        while len(cells := self._unseen(cells, seen)):
            seen = np.concatenate([seen, cell_keys(cells)])
            rows = self._own_slots[cells[:, ROW] - self._part.first]
            columns = self._slots_in_sources(cells)
            features, answers = cell_features(self.pool, rows, columns)
            log_odds = score(features)
            waves.append((cells, features, log_odds, np.column_stack([rows, columns]), answers))
            leads = _within_allowance(cells, log_odds, promising, followed)
            likely = leads[log_odds[leads] > _LIKELY]
            moved = cells[leads, None] + _ALONG, cells[likely, None] + _AROUND
            cells = np.concatenate([each.reshape(-1, 3) for each in moved])
        *columns_of, self.answers = map(np.concatenate, zip(*waves, strict=True))
        order = np.argsort(seen)
        lengths = np.diff(self.pool.ranges.array)[columns_of[-1]].sum(axis=(1, 2))
        self.starts = (np.cumsum(lengths) - lengths)[order]
        self.cells, self.features, self.log_odds, self.slots = (each[order] for each in columns_of)

    @cached_property
    def rivalry(self) -> Floats:
        """Only library sources compete, and those in the row's own language by themselves."""
        source, row, _ = self.cells.T
        is_reference = np.array([each.role == "reference" for each in self.sources], dtype=bool)
        groups = 2 * row + (self.features[:, FEATURE["same_language"]] > 0)
        return rivalry(groups, source.copy(), self.log_odds, is_reference[source])

    def pair(self, cell: int) -> Pair:
        return Pair(*(sentence.span for sentence in self.sentences(cell)))

    def sentences(self, cell: int) -> tuple[Sentence, Sentence]:
        row, column = self.slots[cell].tolist()
        return self.pool.sentences[row], self.pool.sentences[column]

    def source_id(self, cell: int) -> str:
        return self.sources[int(self.cells[cell, SOURCE])].id

    def between(self, links: Ints) -> tuple[list[int], list[int]]:
        """The slots of all rows, and of all columns read so far, that the links span."""
        (source, top, left), (_, bottom, right) = (
            f(self.cells[links], 0) for f in (np.min, np.max)
        )
        keys = range(source << _COLUMN_BITS | left, (source << _COLUMN_BITS | right) + 1)
        rows = self._own_slots[top - self._part.first : bottom + 1 - self._part.first].tolist()
        return rows, [self._source_slots[key] for key in keys if key in self._source_slots]

    def _unseen(self, cells: Ints, seen: Ints) -> Ints:
        source, row, column = cells.T
        numbers = self._part.numbers
        is_row = (row >= numbers.start) & (row < numbers.stop)
        cells = cells[is_row & (column >= 0) & (column < self._lengths[source])]
        keys, first = np.unique(cell_keys(cells), return_index=True)
        unseen: Ints = cells[first[~np.isin(keys, seen, assume_unique=True)]]
        return unseen

    def _slots_in_sources(self, cells: Ints) -> Ints:
        wanted = cells[:, SOURCE] << _COLUMN_BITS | cells[:, COLUMN]
        keys, positions = np.unique(wanted, return_inverse=True)
        new = [key for key in keys.tolist() if key not in self._source_slots]
        places = [(self.sources[key >> _COLUMN_BITS].id, key % 2**_COLUMN_BITS) for key in new]
        parts = self._source_parts
        needed = {(id_, column // PART_SENTENCES) for id_, column in places}
        parts.update(self._reader.parts(needed - parts.keys()))
        sentences = [
            parts[id_, column // PART_SENTENCES].sentence(column) for id_, column in places
        ]
        self._source_slots.update(zip(new, self.pool.add(sentences), strict=True))
        return np.array([self._source_slots[key] for key in keys.tolist()])[positions]


def _within_allowance(
    cells: Ints, log_odds: Floats, promising: float, followed: Counter[tuple[int, int]]
) -> Ints:
    leads = np.flatnonzero(log_odds > promising)
    leads, allowed = leads[np.argsort(-log_odds[leads])], []
    for lead, (source, row, _) in zip(leads.tolist(), cells[leads].tolist(), strict=True):
        followed[source, row] += 1
        allowed += [lead] * (followed[source, row] <= _MOST_FOLLOWED)
    return np.array(allowed, dtype=np.int64)
