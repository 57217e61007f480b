"""Labels cells and passages. A case gives only its two spans, so its links are sought here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from crosstrace.arrays import Flags, Floats, Ints
from crosstrace.documents import Part
from crosstrace.evaluation.annotations import Annotation
from crosstrace.evaluation.measures import meet, share_met
from crosstrace.stages.classification.evidence import count_numbers
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import COLUMN, ROW, Grid
from crosstrace.stages.classification.passages import Passage
from crosstrace.stages.classification.review import Review
from crosstrace.stages.classification.runs import run_of
from crosstrace.text.span import Span
from crosstrace.training.examples import Example

#: The label of a sample that is neither rewarded nor punished.
UNSURE = -1

# Links are sought this far from a case's diagonal, or anywhere in a case with few cells.
_BAND, _FEW_CELLS = 3, 1500
# Obfuscations after which a sentence's place says nothing about its origin.
_UNORDERED = ("random", "reordered", "summary")
# A sentence belongs to a case when this much of it does.
_INSIDE = 0.45
# What a cell loses for each case's length that it lies off the diagonal, per sentence of the case.
_OFF_DIAGONAL = 0.06
# In a summary most of the source is not used, so a column's best cell must have this score.
_SUMMARISED = 0.62
# A close translation, and the size of about twenty words.
_REPEATED_COSINE, _REPEATED_SIZE = 0.78, 22
# Or the path of two fair translations in a row. The cells near it with this cosine belong to it.
_REPEATED_GAIN, _LINKED_COSINE = 0.38, 0.65
_NEAR = np.array([(0, *move) for move in product(range(-4, 5), repeat=2)])
_TRUE_SHARE, _TRUE_SUMMARY_SHARE = 0.4, 0.7


@dataclass(frozen=True)
class Box:
    """A case, as sentence numbers, with how far through the case each sentence lies."""

    source: str
    rows: Ints
    columns: Ints
    along: Floats
    across: Floats
    obfuscation: str

    def holds(self, grid: Grid) -> Flags:
        source, row, column = grid.cells.T
        is_inside: Flags = source == grid.numbers.get(self.source, -1)
        is_inside &= (row >= self.rows[0]) & (row <= self.rows[-1])
        is_inside &= (column >= self.columns[0]) & (column <= self.columns[-1])
        return is_inside


#: By source, the row and column of each link.
Links = set[tuple[str, int, int]]


def find_boxes(example: Example) -> list[Box]:
    ids = {each.document.name: id_ for id_, each in example.sources.held.items()}
    boxes = []
    for case in example.cases:
        source = ids[case.source]
        rows, along = _sentences_in(example.submission.sentences, case.span)
        columns, across = _sentences_in(example.sources.held[source].sentences, case.source_span)
        if len(rows) and len(columns):
            boxes.append(Box(source, rows, columns, along, across, case.obfuscation or ""))
    return boxes


def cells_of(grid: Grid, boxes: Sequence[Box]) -> Ints:
    """Where a case's links may be, whether or not retrieval would lead there."""
    cells = [np.empty((0, 3), dtype=np.int64)]
    for box in boxes:
        is_near = np.abs(box.along[:, None] - box.across) * len(box.columns) <= _BAND
        down, across = np.nonzero(is_near | (is_near.size <= _FEW_CELLS))
        number = np.full(len(down), grid.numbers[box.source])
        cells.append(np.column_stack([number, box.rows[down], box.columns[across]]))
    return np.concatenate(cells)


def rough_log_odds(features: Floats) -> Floats:
    """Stands in for the cell network until there is one."""
    return 25 * (_score(features) - 0.72 - 0.04 * features[:, FEATURE["same_language"]])


def true_links(grid: Grid, boxes: Sequence[Box]) -> Links:
    """In each case, every row's best cell and every column's."""
    links = set()
    for box in boxes:
        inside = np.flatnonzero(box.holds(grid))
        cells, scores = grid.cells[inside], _score(grid.features[inside])
        if not any(name in box.obfuscation for name in _UNORDERED):
            places = (
                np.interp(cells[:, ROW], box.rows, box.along),
                np.interp(cells[:, COLUMN], box.columns, box.across),
            )
            scores = scores - _OFF_DIAGONAL * min(len(box.rows), 6) * np.abs(places[0] - places[1])
        order = np.argsort(-scores)
        for side in ROW, COLUMN:
            best = order[np.unique(cells[order, side], return_index=True)[1]]
            if side == COLUMN and "summary" in box.obfuscation:
                best = best[scores[best] >= _SUMMARISED]
            links |= {(box.source, row, column) for _, row, column in cells[best].tolist()}
    return links


def label_cells(grid: Grid, boxes: Sequence[Box], links: Links) -> Ints:
    """A case's other cells move none of its ends, so only those far from its links are false."""
    labels = np.zeros(len(grid.cells), dtype=np.int8)
    for box in boxes:
        inside = np.flatnonzero(box.holds(grid))
        for cell, (_, row, column) in zip(inside, grid.cells[inside].tolist(), strict=True):
            beside = ((0, 1), (0, -1), (1, 0), (-1, 0))
            if (box.source, row, column) in links:
                labels[cell] = 1
            elif "summary" in box.obfuscation or any(
                (box.source, row + r, column + c) in links for r, c in beside
            ):
                labels[cell] = UNSURE
    return labels


def label_passages(grid: Grid, passages: Sequence[Passage], example: Example) -> Ints:
    found = [annotation(grid, passage, example) for passage in passages]
    met = dict(meet(found, example.cases))
    least = [_TRUE_SHARE if passage.places == 1 else _TRUE_SUMMARY_SHARE for passage in passages]
    is_true = np.array([share_met(each, met[each]) for each in found]) >= least
    is_fitting = [
        passage.places == 1 or any("summary" in (case.obfuscation or "") for case in met[each])
        for passage, each in zip(passages, found, strict=True)
    ]
    return np.logical_and(is_true, is_fitting).astype(np.int8)


def unmarked_links(grid: Grid, passage: Passage, review: Review) -> list[int]:
    """Of a passage outside any case: the cells of the reuse that the encoder finds there, if any.

    Real text has such: speakers read from one brief, and papers print one agency's report.
    Taught as innocent, it would make the classifier doubt every short case.
    """
    repeated = (pair for pair in passage.pairs if review.cosine(pair) >= _REPEATED_COSINE)
    size = sum(grid.pool.sizes.array[grid.slots[pair[0], 0]] for pair in repeated)
    is_repeated = size >= _REPEATED_SIZE or review.gains[passage.links].max() >= _REPEATED_GAIN
    # Forms and lists that are filled in with other numbers are innocent.
    found, missed = count_numbers(grid, passage.links)
    if not is_repeated or passage.places > 1 or missed > 1 + found / 3:
        return []
    near = {cell for link in passage.links for cell in review.moved(link, _NEAR)}
    return [*passage.links, *(cell for cell in near if review.cosine([cell]) >= _LINKED_COSINE)]


def annotation(grid: Grid, passage: Passage, example: Example) -> Annotation:
    run = run_of(grid, passage, 1)
    return example.annotation(run.source, run.extent)


def _score(features: Floats) -> Floats:
    """A short sentence finds some answer in any long one, so evidence counts too."""
    sides = (
        features[:, FEATURE["stretch_coverage"]] + features[:, FEATURE["source_stretch_coverage"]]
    )
    return 0.4 * sides + 0.1 * features[:, FEATURE["evidence"]]


def _sentences_in(sentences: Part, span: Span) -> tuple[Ints, Floats]:
    """Those that belong to the span, and how far through it each one is."""
    starts, ends = sentences.spans.T
    inside = np.minimum(ends, span.end) - np.maximum(starts, span.start)
    numbers = np.flatnonzero(inside >= _INSIDE * (ends - starts))
    return numbers, ((starts + ends)[numbers] / 2 - span.start) / max(span.length, 1)
