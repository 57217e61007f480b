"""Gathers links that lie together, in whatever order, into passages."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crosstrace.arrays import Floats, Ints, kernel
from crosstrace.stages.classification.context import FAR_REACH, REACH
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import COLUMN, ROW, SOURCE, Grid

# In a passage without a likely link, those within these log-odds of its best one stand in.
_NEARLY_BEST = 1.0
# Beyond these log-odds, links differ only by their own words.
_SURE = 3.0
_OWN_SENTENCES = 2
# A summary's sentences follow one another, and draw on a source that is several times as long.
_SUMMARY_GAP, _SUMMARY_ROWS, _SUMMARY_RATIO, _SUMMARY_LINK = 3, 2, 2.5, -1.5
_LARGEST_PLACE = 0.72


@dataclass(frozen=True)
class Passage:
    #: Cells of the grid, in its order.
    links: Ints
    #: The faint cells around it that are not links.
    fringe: Ints
    #: The links that show which sentences correspond, a list for each pair.
    pairs: list[list[int]]
    #: For a summary, how many places of the source it draws on.
    places: int = 1


def find_passages(grid: Grid, log_odds: Floats, faint: float) -> list[Passage]:
    passages = []
    for near in _clusters(grid, np.flatnonzero(log_odds > faint), REACH, REACH):
        is_link = log_odds[near] >= min(log_odds[near].max() - _NEARLY_BEST, 0)
        for links in _clusters(grid, _without_repeats(grid, near[is_link], log_odds), REACH, REACH):
            passages.append(passage_of(grid, links, log_odds, near[~is_link]))
    return passages + list(_summaries(grid, log_odds))


def passage_of(
    grid: Grid, links: Ints, log_odds: Floats, fringe: Ints | None = None, places: int = 1
) -> Passage:
    """A row is paired with its best link and those beside it. Rows with one column are one pair."""
    by_place = dict(zip(map(tuple, grid.cells[links, ROW:].tolist()), links.tolist(), strict=True))
    pairs: list[list[int]] = []
    last_row, last_columns = -2, set[int]()
    for _, row, best in grid.cells[_best_of_rows(grid, links, log_odds)].tolist():
        columns = {best}
        for way in 1, -1:
            column = best
            while (row, column := column + way) in by_place:
                columns.add(column)
        if row > last_row + 1 or columns.isdisjoint(last_columns):
            pairs.append([])
        pairs[-1] += [by_place[row, column] for column in sorted(columns)]
        last_row, last_columns = row, columns
    return Passage(links, links[:0] if fringe is None else fringe, pairs, places)


def separated(grid: Grid, passage: Passage, log_odds: Floats) -> list[Passage]:
    """After the writer's own sentences, an earlier place in the source begins another passage."""
    _, rows, columns = grid.cells[passage.links].T
    goes_back = np.minimum.accumulate(columns)[:-1] > np.maximum.accumulate(columns[::-1])[::-1][1:]
    cuts = np.flatnonzero(goes_back & (np.diff(rows) > _OWN_SENTENCES)) + 1
    if passage.places > 1 or not len(cuts):
        return [passage]
    return [passage_of(grid, links, log_odds) for links in np.split(passage.links, cuts)]


def _ranked(grid: Grid, links: Ints, log_odds: Floats) -> Ints:
    strengths = np.minimum(log_odds[links], _SURE) + grid.features[links, FEATURE["evidence"]]
    ranked: Ints = links[np.argsort(-strengths - grid.log_odds[links] / 4, kind="stable")]
    return ranked


def _best_of_rows(grid: Grid, links: Ints, log_odds: Floats) -> Ints:
    ranked = _ranked(grid, links, log_odds)
    best: Ints = ranked[np.unique(grid.cells[ranked, ROW], return_index=True)[1]]
    return best


def _without_repeats(grid: Grid, links: Ints, log_odds: Floats) -> Ints:
    """A sentence that has a link takes more only beside it, as when it was split in two.

    Any other would be a text that repeats itself, and would stretch the passage for nothing.
    """
    kept: dict[tuple[int, int], int] = {}
    rows, columns, ranked = set(), set(), _ranked(grid, links, log_odds)
    for link, (_, row, column) in zip(ranked.tolist(), grid.cells[ranked].tolist(), strict=True):
        fits_row = row not in rows or (row, column - 1) in kept or (row, column + 1) in kept
        fits_column = (
            column not in columns or (row - 1, column) in kept or (row + 1, column) in kept
        )
        if fits_row and fits_column:
            kept[row, column] = link
            rows.add(row)
            columns.add(column)
    return np.sort(list(kept.values()))


def _summaries(grid: Grid, log_odds: Floats) -> Iterator[Passage]:
    is_possible = (log_odds > _SUMMARY_LINK) & (grid.features[:, FEATURE["same_language"]] > 0)
    for links in _clusters(grid, np.flatnonzero(is_possible), _SUMMARY_GAP, FAR_REACH):
        _, rows, columns = grid.cells[links].T
        if np.ptp(columns) + 1 < _SUMMARY_RATIO * (np.ptp(rows) + 1):
            continue
        best = _best_of_rows(grid, links, log_odds)
        places = _clusters(grid, best, REACH, _SUMMARY_GAP)
        # A plain passage with a stray link or two is no summary.
        if len(best) >= _SUMMARY_ROWS and max(map(len, places)) <= _LARGEST_PLACE * len(best):
            yield passage_of(grid, links, log_odds, places=len(places))


def _clusters(grid: Grid, chosen: Ints, rows: int, columns: int) -> list[Ints]:
    if len(chosen) <= 1:
        return [chosen] * len(chosen)
    roots = _roots(grid.cells[chosen], rows, columns)
    order = np.argsort(roots, kind="stable")
    return list(np.split(chosen[order], np.flatnonzero(np.diff(roots[order])) + 1))


@kernel
def _roots(cells: Ints, rows: int, columns: int) -> Ints:
    """For each of the sorted cells, the first one that it is connected to."""
    roots = np.arange(len(cells))
    for cell in range(len(cells)):
        for other in range(cell - 1, -1, -1):
            if (
                cells[other, SOURCE] != cells[cell, SOURCE]
                or cells[cell, ROW] - cells[other, ROW] > rows
            ):
                break
            if abs(cells[cell, COLUMN] - cells[other, COLUMN]) <= columns:
                one, two = cell, other
                while roots[one] != one:
                    one = roots[one]
                while roots[two] != two:
                    two = roots[two]
                roots[one] = roots[two] = roots[cell] = roots[other] = min(one, two)
    for cell in range(len(cells)):
        roots[cell] = roots[roots[cell]]
    return roots
