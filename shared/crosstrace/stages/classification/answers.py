"""Finds a short answer that rewords one source throughout.

Each of its sentences may be too freely put to count by itself. But an independent answer to the
same question has few of the source's word pairs.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crosstrace.arrays import Floats
from crosstrace.documents import Part, Run
from crosstrace.models.classifier import Thresholds
from crosstrace.sources import PART_SENTENCES, Sources
from crosstrace.stages.classification.evidence import shared_grams
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import COLUMN, ROW, SOURCE, Grid
from crosstrace.stages.classification.passages import passage_of
from crosstrace.stages.classification.runs import run_of
from crosstrace.text.languages import LETTERS_PER_CHARACTER

_LONGEST_ANSWER = 3000
# The sentences of the source that are read, around its best link: about 700 words. A longer text
# has more of anybody's word pairs.
_WINDOW = 32
_FAINT, _LIKELY = -4.0, -2.0
_LEAST_CONFIDENCE = 0.7


def reworded_answers(
    grid: Grid, part: Part, log_odds: Floats, sources: Sources, thresholds: Thresholds
) -> Iterator[Run]:
    if (
        part.first
        or part.span.length * LETTERS_PER_CHARACTER.get(part.language, 1) > _LONGEST_ANSWER
    ):
        return
    ours = [part.sentence(number) for number in part.numbers]
    is_faint = (log_odds > _FAINT) & (grid.features[:, FEATURE["same_language"]] > 0)
    for number in np.unique(grid.cells[is_faint, SOURCE]).tolist():
        source, links = (
            grid.sources[number],
            np.flatnonzero(is_faint & (grid.cells[:, SOURCE] == number)),
        )
        columns = grid.cells[links, COLUMN]
        is_within = (columns >= columns[:, None]) & (columns < columns[:, None] + _WINDOW)
        links = links[is_within[np.argmax(is_within @ (log_odds[links] - _FAINT))]]
        middle = (grid.cells[links, COLUMN].min() + grid.cells[links, COLUMN].max() + 1) // 2
        start = max(min(middle - _WINDOW // 2, source.sentences - _WINDOW), 0)
        window = range(start, min(start + _WINDOW, source.sentences))
        parts = sources.parts({(source.id, column // PART_SENTENCES) for column in window})
        theirs = [parts[source.id, column // PART_SENTENCES].sentence(column) for column in window]
        [share] = shared_grams(ours, theirs, sizes=[2])
        if share >= thresholds.answer_pairs:
            likely = links[log_odds[links] >= min(log_odds[links].max(), _LIKELY)]
            confidence = min(_LEAST_CONFIDENCE + share - thresholds.answer_pairs, 0.99)
            # What the writer has put between two reworded sentences is not part of the match.
            gaps = np.flatnonzero(np.diff(grid.cells[likely, ROW]) > 1) + 1
            for own in np.split(likely, gaps):
                yield replace(
                    run_of(grid, passage_of(grid, own, log_odds), confidence), is_decisive=True
                )
