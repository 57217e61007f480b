"""What tells a true chain from the best that chance finds in a library."""

from collections.abc import Sequence

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.stages.classification.features import FEATURE
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.steps import COLUMN, COLUMNS, ROW, ROWS

_AVERAGED = (
    "coverage",
    "source_coverage",
    "share_mutual",
    "source_share_mutual",
    "cosine",
    "displacement",
    "share_in_order",
    "size_mismatch",
    "share_in_pieces",
    "source_share_in_pieces",
    "same_language",
)
_SUMMED = (
    "weight",
    "evidence",
    "rare_weight_found",
    "rare_weight_missed",
    "source_rare_weight_missed",
    "numbers_found",
    "numbers_missed",
    "source_numbers_missed",
)
CHAIN_FEATURES = (
    *_AVERAGED,
    *_SUMMED,
    *("steps", "skipped", "total_log_odds", "best_log_odds", "second_log_odds"),
    *("is_encoded", "encoder_mean", "encoder_best", "encoder_evidence"),
)
_AVERAGED_COLUMNS = [FEATURE[name] for name in _AVERAGED]
_SUMMED_COLUMNS = [FEATURE[name] for name in _SUMMED]
# About where LaBSE's cosines for unrelated sentences on one topic end.
_ENCODER_CHANCE = 0.6


def chain_features(grid: Grid, chains: Sequence[Ints], log_odds: Floats, cosines: Floats) -> Floats:
    """`cosines` has the encoder's cosine for each step, or NaN where it was not asked."""
    if not chains:
        return np.empty((0, len(CHAIN_FEATURES)), dtype=np.float32)
    members = np.concatenate(chains)
    lengths = np.array([len(chain) for chain in chains])
    starts = np.cumsum(lengths) - lengths

    def total(values: np.ndarray) -> Floats:
        return np.add.reduceat(values, starts)

    features, steps, odds = grid.features[members], grid.steps[members], log_odds[members]
    weights = np.expm1(features[:, FEATURE["weight"]]) + 0.1
    first, last = steps[starts], steps[starts + lengths - 1]
    spanned = (last[:, ROW] + last[:, ROWS] - first[:, ROW]) + (
        last[:, COLUMN] + last[:, COLUMNS] - first[:, COLUMN]
    )
    ranked = np.append(odds[np.lexsort((-odds, np.repeat(starts, lengths)))], 0)
    encoded = weights * ~np.isnan(cosines[members])
    margin = np.nan_to_num(cosines[members] - _ENCODER_CHANCE)
    is_encoded = total(encoded) > 0
    columns = (
        total(features[:, _AVERAGED_COLUMNS] * weights[:, None]) / total(weights)[:, None],
        np.log1p(total(np.expm1(features[:, _SUMMED_COLUMNS]))),
        np.log(lengths),
        np.log1p(spanned - total(steps[:, ROWS] + steps[:, COLUMNS])),
        np.log1p(total(np.maximum(odds, 0))),
        ranked[starts],
        ranked[starts + 1] * (lengths > 1),
        is_encoded,
        total(margin * encoded) / (total(encoded) + 1e-6),
        np.maximum.reduceat(np.where(encoded > 0, margin, -1), starts) * is_encoded,
        np.arcsinh(total(margin * encoded)),
    )
    return np.column_stack(columns).astype(np.float32)
