"""Labels steps and chains. A case gives only its two spans, so its sentences are aligned here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Part
from crosstrace.evaluation.annotations import Annotation
from crosstrace.evaluation.measures import meet, share_met
from crosstrace.stages.classification.alignment import align
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.steps import COLUMN, COLUMNS, ROW, ROWS, SHAPES, SOURCE
from crosstrace.text.span import Span
from crosstrace.training.examples import Example

#: The label of a step that is only a piece of a true one: it is neither right nor wrong.
UNSURE = -1

# Sentences on either side of a case's diagonal among which its alignment is sought.
_BAND = 2
# A close translation, and the weight of about twenty words.
_REPEATED_COSINE, _REPEATED_WEIGHT = 0.8, 22


@dataclass(frozen=True)
class Box:
    """A case, as ranges of sentence numbers."""

    source: str
    rows: Span
    columns: Span
    #: For each row, the column that lies as far through the case.
    diagonal: Ints


def find_boxes(example: Example) -> list[Box]:
    ids = {each.document.name: id_ for id_, each in example.sources.held.items()}
    boxes = []
    for case in example.cases:
        source = ids[case.source]
        rows, along = _sentences_in(example.submission.sentences, case.span)
        columns, across = _sentences_in(example.sources.held[source].sentences, case.source_span)
        if len(rows) and len(columns):
            diagonal = columns[np.abs(along[:, None] - across).argmin(axis=1)]
            height, width = (Span(each[0], each[-1] + 1) for each in (rows, columns))
            boxes.append(Box(source, height, width, diagonal))
    return boxes


def band_steps(grid: Grid, boxes: list[Box]) -> Ints:
    """The steps near the cases' diagonals, including those that retrieval would not lead to."""
    steps = [
        (grid.numbers[box.source], row, rows, column, columns)
        for box in boxes
        for row, middle in enumerate(box.diagonal.tolist(), box.rows.start)
        for column in range(middle - _BAND, middle + _BAND + 1)
        for rows, columns in SHAPES
    ]
    return np.array(steps, dtype=np.int64).reshape(-1, 5)


def rough_log_odds(features: Floats) -> Floats:
    """Stands in for the step network until there is one."""
    return 25 * (_coverage(features) - 0.62 - 0.04 * features[:, FEATURE["same_language"]])


def true_steps(grid: Grid, boxes: list[Box]) -> dict[str, Ints]:
    """For each source, the steps of the alignment that best covers its cases."""
    steps = grid.steps
    sizes = steps[:, ROWS] + steps[:, COLUMNS]
    # Unrelated sentences cover about 0.3 of each other.
    gain = 10 * sizes * (_coverage(grid.features) - 0.3)
    true: dict[str, Ints] = {}
    for box in boxes:
        inside = np.flatnonzero(
            (steps[:, SOURCE] == grid.numbers[box.source]) & _within(steps, box.rows, box.columns)
        )
        for chain in align(steps[inside], gain[inside]):
            true[box.source] = np.concatenate(
                [true.get(box.source, steps[:0]), steps[inside[chain]]]
            )
    return true


def label_steps(grid: Grid, true: dict[str, Ints]) -> Ints:
    labels = np.zeros(len(grid.steps), dtype=np.int8)
    for source in true.keys() & grid.numbers.keys():
        among = np.flatnonzero(grid.steps[:, SOURCE] == grid.numbers[source])
        steps = grid.steps[among]
        for _, row, rows, column, columns in true[source].tolist():
            inside = _within(steps, Span(row, row + rows), Span(column, column + columns))
            is_whole = (steps[inside, ROWS] == rows) & (steps[inside, COLUMNS] == columns)
            labels[among[inside]] = np.where(is_whole, 1, UNSURE)
    return labels


def label_chains(
    grid: Grid, chains: list[Ints], example: Example, unmarked: Sequence[Annotation] = ()
) -> Ints:
    found = [chain_annotation(grid, chain, example) for chain in chains]
    met, doubted = dict(meet(found, example.cases)), dict(meet(found, unmarked))
    is_true = [share_met(each, met[each]) >= 0.4 for each in found]
    is_doubted = [bool(doubted[each]) for each in found]
    return np.where(is_true, 1, np.where(is_doubted, UNSURE, 0)).astype(np.int8)


def unmarked_reuse(grid: Grid, chains: list[Ints], cosines: Floats, true: Ints) -> list[Ints]:
    """The chains outside any case in which the encoder finds a long sentence repeated.

    Real text has these: speakers read from one brief, and papers print one agency's report.
    Taught as innocent, they would make the classifier doubt every short case.
    """
    is_repeated = cosines >= _REPEATED_COSINE
    weights = np.expm1(grid.features[:, FEATURE["weight"]]) * is_repeated
    return [
        chain
        for chain, label in zip(chains, true, strict=True)
        if label == 0 and weights[chain].sum() >= _REPEATED_WEIGHT
    ]


def chain_annotation(grid: Grid, chain: Ints, example: Example) -> Annotation:
    extent = grid.pair(chain[0]).hull(grid.pair(chain[-1]))
    return example.annotation(grid.source_id(chain[0]), extent)


def _coverage(features: Floats) -> Floats:
    return (features[:, FEATURE["coverage"]] + features[:, FEATURE["source_coverage"]]) / 2


def _sentences_in(sentences: Part, span: Span) -> tuple[Ints, Floats]:
    """Those that lie at least a third inside the span, and how far through it each one is."""
    starts, ends = sentences.spans.T
    inside = np.minimum(ends, span.end) - np.maximum(starts, span.start)
    numbers = np.flatnonzero(3 * inside >= ends - starts)
    return numbers, ((starts + ends)[numbers] / 2 - span.start) / max(span.length, 1)


def _within(steps: Ints, rows: Span, columns: Span) -> np.typing.NDArray[np.bool_]:
    return (
        (steps[:, ROW] >= rows.start)
        & (steps[:, ROW] + steps[:, ROWS] <= rows.end)
        & (steps[:, COLUMN] >= columns.start)
        & (steps[:, COLUMN] + steps[:, COLUMNS] <= columns.end)
    )
