"""The steps between a part of a submission and its sources that have been looked at so far."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Pair, Part, Sentence
from crosstrace.models.lexicon import Lexicon
from crosstrace.sources import PART_SENTENCES, Sources
from crosstrace.stages.classification.features import STEP_FEATURES, size_ratio, step_features
from crosstrace.stages.classification.pool import Pool
from crosstrace.stages.classification.steps import (
    COLUMN,
    COLUMNS,
    ROW,
    ROWS,
    SOURCE,
    WIDEST,
    is_joined,
    neighbours,
    step_keys,
)
from crosstrace.text.span import Span

# Sentences are joined only to reach about the size of the other side.
_MOST_MISMATCH = 0.55
# Steps followed from one sentence into one source. Prose needs a handful; in a text that repeats
# itself every step is promising, and following them all would take quadratic time.
_MOST_FOLLOWED = 40
_COLUMN_BITS = 24


class Grid:
    """`steps`, `features`, `log_odds`, `row_slots` and `column_slots` have a row for each step."""

    def __init__(
        self, part: Part, ids: Collection[str], sources: Sources, lexicon: Lexicon
    ) -> None:
        described = sources.describe(ids)
        self.sources = [described[id_] for id_ in sorted(described)]
        self.numbers = {source.id: number for number, source in enumerate(self.sources)}
        self.pool = Pool(lexicon)
        self.steps: Ints = np.empty((0, 5), dtype=np.int64)
        self.features: Floats = np.empty((0, len(STEP_FEATURES)), dtype=np.float32)
        self.log_odds: Floats = np.empty(0, dtype=np.float32)
        self.row_slots: Ints = np.empty((0, WIDEST), dtype=np.int64)
        self.column_slots: Ints = np.empty((0, WIDEST), dtype=np.int64)
        self._part = part
        self._reader = sources
        self._lengths = np.array([source.sentences for source in self.sources], dtype=np.int64)
        self._own_slots = np.array(self.pool.add([part.sentence(n) for n in part.numbers]))
        self._source_parts: dict[tuple[str, int], Part] = {}
        self._source_slots: dict[int, int] = {}
        self._seen: set[int] = set()
        self._followed: Counter[tuple[int, int]] = Counter()

    def first_steps(self, candidates: Sequence[Candidate]) -> Ints:
        steps = [
            (self.numbers[source], row, 1, column, 1)
            for row, source, column, *_ in candidates
            if source in self.numbers
        ]
        return np.array(steps, dtype=np.int64).reshape(-1, 5)

    def explore(self, steps: Ints, score: Callable[[Floats], Floats], promising: float) -> None:
        """Score the steps, then the neighbours of the promising ones, until none is left."""
        while len(steps := self._unseen(steps)):
            rows = self._slots(
                steps, ROW, ROWS, lambda _, at: self._own_slots[at - self._part.first]
            )
            columns = self._slots(steps, COLUMN, COLUMNS, self._slots_in_sources)
            fits = ~is_joined(steps) | (
                np.abs(size_ratio(self.pool, rows, columns)) < _MOST_MISMATCH
            )
            steps, rows, columns = steps[fits], rows[fits], columns[fits]
            features = step_features(self.pool, rows, columns)
            log_odds = score(features)
            self.steps = np.concatenate([self.steps, steps])
            self.features = np.concatenate([self.features, features])
            self.log_odds = np.concatenate([self.log_odds, log_odds])
            self.row_slots = np.concatenate([self.row_slots, rows])
            self.column_slots = np.concatenate([self.column_slots, columns])
            steps = neighbours(self._within_allowance(steps[log_odds > promising]))

    def pair(self, step: int) -> Pair:
        return Pair(self._span(self.row_slots[step]), self._span(self.column_slots[step]))

    def sentences(self, step: int) -> tuple[Sentence, Sentence]:
        """The first sentence on each side."""
        held = self.pool.sentences
        return held[self.row_slots[step, 0]], held[self.column_slots[step, 0]]

    def source_id(self, step: int) -> str:
        return self.sources[int(self.steps[step, SOURCE])].id

    def _within_allowance(self, steps: Ints) -> Ints:
        allowed = np.zeros(len(steps), dtype=bool)
        for at, (source, row) in enumerate(steps[:, [SOURCE, ROW]].tolist()):
            self._followed[source, row] += 1
            allowed[at] = self._followed[source, row] <= _MOST_FOLLOWED
        return steps[allowed]

    def _span(self, slots: Ints) -> Span:
        first, last = int(slots[0]), int(slots[slots >= 0][-1])
        return self.pool.sentences[first].span.hull(self.pool.sentences[last].span)

    def _unseen(self, steps: Ints) -> Ints:
        source, row, rows, column, columns = steps.T
        numbers = self._part.numbers
        steps = steps[
            (row >= numbers.start)
            & (row + rows <= numbers.stop)
            & (column >= 0)
            & (column + columns <= self._lengths[source])
        ]
        keys, first = np.unique(step_keys(steps), return_index=True)
        is_new = [key not in self._seen for key in keys.tolist()]
        self._seen.update(keys.tolist())
        unseen: Ints = steps[first[np.array(is_new, dtype=bool)]]
        return unseen

    @staticmethod
    def _slots(steps: Ints, first: int, count: int, find: Callable[[Ints, Ints], Ints]) -> Ints:
        step, offset = np.nonzero(np.arange(WIDEST) < steps[:, [count]])
        slots = np.full((len(steps), WIDEST), -1)
        slots[step, offset] = find(steps[step, SOURCE], steps[step, first] + offset)
        return slots

    def _slots_in_sources(self, sources: Ints, columns: Ints) -> Ints:
        keys, positions = np.unique(sources << _COLUMN_BITS | columns, return_inverse=True)
        new = [key for key in keys.tolist() if key not in self._source_slots]
        places = [(self.sources[key >> _COLUMN_BITS].id, key % 2**_COLUMN_BITS) for key in new]
        parts = self._source_parts
        wanted = {(id_, column // PART_SENTENCES) for id_, column in places}
        parts.update(self._reader.parts(wanted - parts.keys()))
        sentences = [
            parts[id_, column // PART_SENTENCES].sentence(column) for id_, column in places
        ]
        self._source_slots.update(zip(new, self.pool.add(sentences), strict=True))
        return np.array([self._source_slots[key] for key in keys.tolist()])[positions]
