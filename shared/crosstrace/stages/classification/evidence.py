"""What tells a true passage from the best that chance finds in a library."""

from collections.abc import Sequence

import numpy as np

from crosstrace.arrays import Floats, Ints, kernel
from crosstrace.documents import Sentence
from crosstrace.stages.classification.context import NOTHING
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import COLUMN, Grid
from crosstrace.stages.classification.passages import Passage
from crosstrace.stages.classification.review import Review
from crosstrace.text.tokens import NUMBER
from crosstrace.text.words import gram_hashes

_AVERAGED = (
    *("stretch_coverage", "source_stretch_coverage", "share_mutual", "source_share_mutual"),
    *("share_spelled_alike", "share_in_pieces", "source_share_in_pieces"),
    *("cosine", "displacement", "share_in_order", "same_language"),
    *("familiarity", "source_familiarity"),
)
_SUMMED = (
    *("evidence", "adjacent_evidence", "rare_weight_found", "numbers_found"),
    *("numbers_missed", "source_numbers_missed"),
)
_SIDE = ("linked", "skipped", "weight", "answered", "answered_where_linked")
_LEXICAL = (
    *_AVERAGED,
    *_SUMMED,
    *_SIDE,
    *(f"source_{name}" for name in _SIDE),
    *("size_ratio", "size_mismatch", "pairs", "share_forward", "places"),
    *("best_alone", "second_alone", "total_alone", "best_log_odds", "mean_log_odds"),
    *("share_of_numbers", "share_of_numbers_missed"),
    *("shared_words", "shared_pairs", "shared_triples"),
    *("rivalry", "least_rivalry"),
)
_ENCODED = (
    "is_encoded",
    "encoder_mean",
    "encoder_best",
    "encoder_worst",
    "encoder_evidence",
    "path_gain",
)
PASSAGE_FEATURES = (*_LEXICAL, *_ENCODED)

_AVERAGED_COLUMNS = [FEATURE[name] for name in _AVERAGED]
_SUMMED_COLUMNS = [FEATURE[name] for name in _SUMMED]
# About where LaBSE's cosines for unrelated sentences on one topic end.
_ENCODER_CHANCE = 0.6
_SURE = 8


def lexical_features(grid: Grid, passage: Passage, log_odds: Floats) -> list[float]:
    links, pool = passage.links, grid.pool
    features = grid.features[links]
    weights = np.expm1(features[:, [FEATURE["weight"], FEATURE["source_weight"]]].min(axis=1)) + 0.1
    spanned = grid.between(links)
    sides = [
        _side(
            side,
            np.array(slots),
            links,
            grid.slots,
            grid.starts,
            grid.answers,
            pool.ranges.array,
            pool.weights.array,
        )
        for side, slots in enumerate(spanned)
    ]
    sizes = [pool.sizes.array[slots].sum() + 2 for slots in spanned]
    # Columns far from any link have not been read.
    sizes[1] *= (np.ptp(grid.cells[links, COLUMN]) + 1) / len(spanned[1])
    alone = sorted((float(grid.log_odds[pair].max()) for pair in passage.pairs), reverse=True)
    firsts = grid.cells[[pair[0] for pair in passage.pairs], COLUMN]
    found, missed = count_numbers(grid, links)
    is_same = features[:, FEATURE["same_language"]].any()
    ours, theirs = ([pool.sentences[slot] for slot in slots] for slots in spanned)
    return [
        *(weights @ features[:, _AVERAGED_COLUMNS] / weights.sum()).tolist(),
        *np.log1p(np.expm1(features[:, _SUMMED_COLUMNS]).sum(axis=0)).tolist(),
        *sides[0],
        *sides[1],
        ratio := np.log(sizes[0] / sizes[1]),
        abs(ratio),
        np.log(len(passage.pairs)),
        (np.count_nonzero(np.diff(firsts) > 0) + 0.5) / len(firsts),
        np.log(passage.places),
        *np.clip([*alone, NOTHING][:2], NOTHING, _SURE),
        np.log1p(sum(max(odds + 4, 0) for odds in alone)),
        min(log_odds[links].max(), _SURE),
        np.minimum(log_odds[links], _SURE).mean(),
        min((found + missed) / (weights.sum() + 1), 1),
        missed / (found + missed + 2),
        *(shared_grams(ours, theirs, sizes=(1, 2, 3)) if is_same else (0, 0, 0)),
        weights @ grid.rivalry[links] / weights.sum(),
        grid.rivalry[links].min(),
    ]


def encoded_features(grid: Grid, passage: Passage, review: Review) -> list[float]:
    read = [(pair, cos) for pair in passage.pairs if not np.isnan(cos := review.cosine(pair))]
    if not read:
        return [0] * len(_ENCODED)
    margins = np.array([cosine for _, cosine in read]) - _ENCODER_CHANCE
    sizes = np.array([grid.pool.sizes.array[grid.slots[pair[0]]].min() + 0.1 for pair, _ in read])
    evidence, gain = float(margins @ sizes), review.gains[passage.links].max()
    return [1, evidence / sizes.sum(), margins.max(), margins.min(), np.arcsinh(evidence), gain]


def count_numbers(grid: Grid, links: Ints) -> tuple[float, float]:
    """How many numbers both sides have, and how many only one has."""
    sides = [
        np.concatenate([grid.pool.sentences[s].spellings for s in set(slots)])
        for slots in grid.slots[links].T.tolist()
    ]
    ours, theirs = (set(side[side & NUMBER > 0].tolist()) for side in sides)
    return len(ours & theirs), len(ours ^ theirs)


def shared_grams(
    ours: Sequence[Sentence], theirs: Sequence[Sentence], sizes: Sequence[int]
) -> list[float]:
    """For each size, the share of our distinct runs of so many words that they have too."""
    spellings = (np.concatenate([each.spellings for each in side]) for side in (ours, theirs))
    words = [each[each != 0] for each in spellings]
    grams = ([set(gram_hashes(each, size).tolist()) for each in words] for size in sizes)
    return [len(own & other) / max(len(own), 1) for own, other in grams]


@kernel
def _side(
    side: int,
    spanned: Ints,
    links: Ints,
    slots: Ints,
    starts: Ints,
    answers: Floats,
    ranges: Ints,
    weights: Floats,
) -> tuple[float, float, float, float, float]:
    """A token counts as answered by the best of its sentence's links."""
    linked, total, total_linked, answered = 0, 0.0, 0.0, 0.0
    for slot in spanned:
        own = weights[ranges[slot, 0] : ranges[slot, 1]]
        best, is_linked = np.zeros(len(own), np.float32), False
        for link in links:
            if slots[link, side] == slot:
                first = starts[link] + side * (
                    ranges[slots[link, 0], 1] - ranges[slots[link, 0], 0]
                )
                best, is_linked = np.maximum(best, answers[first : first + len(own)]), True
        linked += is_linked
        total += own.sum()
        total_linked += own.sum() * is_linked
        answered += (best * own).sum()
    return (
        np.log(linked),
        np.log1p(len(spanned) - linked),
        np.log1p(total_linked),
        answered / (total + 1),
        answered / (total_linked + 1),
    )
