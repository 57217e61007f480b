"""What the lexicon can tell about a cell: how well the words of each side answer the other's."""

import numpy as np

from crosstrace.arrays import Flags, Floats, Ints, kernel
from crosstrace.stages.classification.pool import Pool
from crosstrace.text.tokens import NUMBER

_SIDE = (
    # The weighted mean, over this side's tokens, of the best cosine on the other side.
    "coverage",
    "share_close",
    "share_very_close",
    "share_mutual",
    "share_spelled_alike",
    "share_in_pieces",
    "weaker_half_coverage",
    # Of the best stretch that is as heavy as the other side, which may be only a clause of this.
    "stretch_coverage",
    "weight",
    "rare_weight_found",
    "rare_weight_missed",
    "numbers_found",
    "numbers_missed",
)
_BOTH = ("cosine", "evidence", "displacement", "share_in_order", "adjacent_evidence")
_SHAPE = ("size_ratio", "size_mismatch", "same_language", "familiarity", "source_familiarity")
CELL_FEATURES = (*_SIDE, *(f"source_{name}" for name in _SIDE), *_BOTH, *_SHAPE)
FEATURE = {name: number for number, name in enumerate(CELL_FEATURES)}

_PER_SIDE = len(_SIDE)
_MEASURED = 2 * _PER_SIDE + len(_BOTH)
_CLOSE, _VERY_CLOSE, _CHANCE = 0.5, 0.72, 0.35
_RARE_WEIGHT = 2.4
# Words that begin alike, in any language, are most often one name or one loan word.
_SAME_SPELLING = 0.85


def cell_features(pool: Pool, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """`rows` and `columns` are slots. Also gives the *answers*: for each cell in turn, how surely
    each token of its row and then of its column has a counterpart, from 0 to 1.
    """
    measured, answers = _measure(
        rows,
        columns,
        pool.ranges.array,
        pool.vectors.array,
        pool.weights.array,
        pool.spellings.array,
        pool.is_whole_word.array,
    )
    # Sizes add up word weights, so they vary little between languages.
    ratio = np.log((pool.sizes.array[rows] + 2) / (pool.sizes.array[columns] + 2))
    is_same = pool.languages.array[rows] == pool.languages.array[columns]
    shape = ratio, np.abs(ratio), is_same, *pool.familiarities.array[np.stack([rows, columns])]
    return np.column_stack([measured, *shape]).astype(np.float32), answers


@kernel
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@kernel
def _summed(vectors: Floats, weights: Floats) -> Floats:
    total = np.zeros(vectors.shape[1], dtype=np.float32)
    for token in range(len(weights)):
        vector, weight = vectors[token], weights[token]
        for at in range(len(total)):
            total[at] += weight * vector[at]
    return total


@kernel
def _mean(values: Floats, weights: Floats, start: int, end: int) -> float:
    total, weight = 0.0, 1e-6
    for at in range(start, end):
        total += values[at] * weights[at]
        weight += weights[at]
    return total / weight


@kernel
def _best_stretch(best: Floats, weights: Floats, wanted: float) -> float:
    highest, total, weight, start = _mean(best, weights, 0, len(best)), 0.0, 0.0, 0
    for end in range(len(best)):
        total, weight = total + best[end] * weights[end], weight + weights[end]
        while start < end and weight - weights[start] >= wanted:
            total, weight = total - best[start] * weights[start], weight - weights[start]
            start += 1
        if weight >= wanted:
            highest = max(highest, total / weight)
    return highest


@kernel
def _measure_side(
    out: Floats,
    best: Floats,
    choices: Ints,
    their_choices: Ints,
    weights: Floats,
    their_weight: float,
    spellings: Ints,
    their_spellings: Ints,
    is_whole_word: Flags,
) -> None:
    count, total = len(best), float(weights.sum())
    for at in range(count):
        weight, is_close, share = weights[at], best[at] >= _CLOSE, weights[at] / total
        out[1] += is_close * share
        out[2] += (best[at] >= _VERY_CLOSE) * share
        out[3] += (is_close and their_choices[choices[at]] == at) * share
        out[4] += (
            best[at] >= _SAME_SPELLING and spellings[at] == their_spellings[choices[at]]
        ) * share
        out[5] += (not is_whole_word[at]) * share
        if spellings[at] & NUMBER:
            out[11 if best[at] >= _SAME_SPELLING else 12] += 1
        elif weight >= _RARE_WEIGHT:
            out[9 if is_close else 10] += weight
    out[0] = _mean(best, weights, 0, count)
    half = (count + 1) // 2
    out[6] = min(_mean(best, weights, 0, half), _mean(best, weights, count - half, count))
    out[7] = _best_stretch(best, weights, their_weight)
    out[8] = total
    for at in range(8, 13):
        out[at] = np.log1p(out[at])


@kernel
def _measure(
    rows: Ints,
    columns: Ints,
    ranges: Ints,
    vectors: Floats,
    weights: Floats,
    spellings: Ints,
    is_whole_word: Flags,
) -> tuple[Floats, Floats]:
    features = np.zeros((len(rows), _MEASURED), dtype=np.float32)
    lengths = ranges[:, 1] - ranges[:, 0]
    cosines = np.zeros(lengths[rows].sum() + lengths[columns].sum(), dtype=np.float32)
    sums = np.zeros((len(ranges), vectors.shape[1]), dtype=np.float32)
    for slot in np.unique(np.concatenate((rows, columns))):
        own = slice(ranges[slot, 0], ranges[slot, 1])
        total = _summed(vectors[own], weights[own])
        sums[slot] = total / np.sqrt(_dot(total, total) + np.float32(1e-9))
    end = 0
    for cell in range(len(rows)):
        (a, b), (c, d) = ranges[rows[cell]], ranges[columns[cell]]
        ours, theirs, height, width = slice(a, b), slice(c, d), b - a, d - c
        our_best, their_best = (
            cosines[end : end + height],
            cosines[end + height : end + height + width],
        )
        end += height + width
        if height == 0 or width == 0:
            continue
        our_choice, their_choice = np.zeros(height, np.int64), np.zeros(width, np.int64)
        for i in range(height):
            spelling, place = spellings[a + i], i / height
            for j in range(width):
                cosine = float(_dot(vectors[a + i], vectors[c + j]))
                if spelling and spelling == spellings[c + j]:
                    cosine = max(cosine, _SAME_SPELLING + 1e-3)
                elif spelling & spellings[c + j] & NUMBER:
                    cosine = min(cosine, _CHANCE)
                # Of equal answers, as to a repeated word, the one in the nearest place wins.
                cosine -= 1e-4 * abs(place - j / width)
                if cosine > our_best[i]:
                    our_best[i], our_choice[i] = cosine, j
                if cosine > their_best[j]:
                    their_best[j], their_choice[j] = cosine, i

        out = features[cell]
        for side, own, other, best, choices, returns in (
            (out[:_PER_SIDE], ours, theirs, our_best, our_choice, their_choice),
            (out[_PER_SIDE:], theirs, ours, their_best, their_choice, our_choice),
        ):
            _measure_side(
                side,
                best,
                choices,
                returns,
                weights[own],
                weights[other].sum(),
                spellings[own],
                spellings[other],
                is_whole_word[own],
            )

        evidence = displacement = in_order = adjacent = 0.0
        last_i = last_j = -1
        for i in range(height):
            j = our_choice[i]
            if their_choice[j] == i and our_best[i] > _CHANCE:
                gain = (our_best[i] - _CHANCE) * (weights[a + i] + weights[c + j]) / 2
                evidence += gain
                displacement += gain * abs((i + 0.5) / height - (j + 0.5) / width)
                in_order += gain * (abs(j - last_j) <= 2)
                adjacent += gain * (i > 0 and i == last_i + 1 and abs(j - last_j) == 1)
                last_i, last_j = i, j
        both = out[2 * _PER_SIDE :]
        both[0] = _dot(sums[rows[cell]], sums[columns[cell]])
        both[1] = np.log1p(evidence)
        both[2] = (displacement + 0.1) / (evidence + 0.3)
        both[3] = in_order / (evidence + 0.3)
        both[4] = np.log1p(adjacent)
    answers = (cosines - np.float32(_CHANCE)) / np.float32(_VERY_CLOSE - _CHANCE)
    return features, np.minimum(np.maximum(answers, np.float32(0)), np.float32(1))
