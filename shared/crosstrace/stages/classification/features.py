"""What the lexicon can tell about a step: how well the words of each side answer the other's."""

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
    "weaker_half_coverage",
    "weakest_sentence_coverage",
    "weakest_sentence_weight",
    "weight",
    "rare_weight_found",
    "rare_weight_missed",
    "numbers_found",
    "numbers_missed",
    "share_in_pieces",
)
_BOTH = ("cosine", "evidence", "displacement", "share_in_order")
_SHAPE = ("size_ratio", "size_mismatch", "extra_rows", "extra_columns", "same_language")
STEP_FEATURES = (*_SIDE, *(f"source_{name}" for name in _SIDE), *_BOTH, *_SHAPE)
FEATURE = {name: number for number, name in enumerate(STEP_FEATURES)}

_PER_SIDE = len(_SIDE)
_MEASURED = 2 * _PER_SIDE + len(_BOTH)
_CLOSE, _VERY_CLOSE, _CHANCE = 0.5, 0.72, 0.35
_RARE_WEIGHT = 2.4
# Words that begin alike, in any language, are most often one name or one loan word.
_SAME_SPELLING = 0.85


def step_features(pool: Pool, rows: Ints, columns: Ints) -> Floats:
    """`rows` and `columns` give the slots of each step's sentences, padded with -1."""
    measured = _measure(
        rows,
        columns,
        pool.ranges.array,
        pool.vectors.array,
        pool.weights.array,
        pool.spellings.array,
        pool.is_whole_word.array,
    )
    ratio = size_ratio(pool, rows, columns)
    languages = pool.languages.array
    shape = (
        ratio,
        np.abs(ratio),
        (rows[:, 1:] >= 0).sum(axis=1),
        (columns[:, 1:] >= 0).sum(axis=1),
        languages[rows[:, 0]] == languages[columns[:, 0]],
    )
    return np.column_stack([measured, *shape]).astype(np.float32)


def size_ratio(pool: Pool, rows: Ints, columns: Ints) -> Floats:
    """In logarithms. Sizes add up word weights, so they vary little between languages."""
    size, source_size = ((pool.sizes.array[s] * (s >= 0)).sum(axis=1) for s in (rows, columns))
    ratio: Floats = np.log((size + 2) / (source_size + 2))
    return ratio


@kernel
def _tokens_of(slots: Ints, ranges: Ints) -> Ints:
    count = 0
    for slot in slots:
        if slot >= 0:
            count += ranges[slot, 1] - ranges[slot, 0]
    tokens = np.empty(count, dtype=np.int64)
    count = 0
    for slot in slots:
        if slot >= 0:
            for token in range(ranges[slot, 0], ranges[slot, 1]):
                tokens[count] = token
                count += 1
    return tokens


@kernel
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@kernel
def _summed(tokens: Ints, vectors: Floats, weights: Floats) -> Floats:
    total = np.zeros(vectors.shape[1], dtype=np.float32)
    for token in tokens:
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
def _measure_side(
    out: Floats,
    slots: Ints,
    ranges: Ints,
    best: Floats,
    is_mutual: Flags,
    weights: Floats,
    spellings: Ints,
    is_whole_word: Flags,
) -> None:
    count, total = len(best), float(weights.sum())
    for at in range(count):
        weight, is_close = weights[at], best[at] >= _CLOSE
        out[1] += is_close * weight / total
        out[2] += (best[at] >= _VERY_CLOSE) * weight / total
        out[3] += (is_close and is_mutual[at]) * weight / total
        if spellings[at] & NUMBER:
            out[10 if best[at] >= _SAME_SPELLING else 11] += 1
        elif weight >= _RARE_WEIGHT:
            out[8 if is_close else 9] += weight
        out[12] += (not is_whole_word[at]) * weight / total
    out[0] = _mean(best, weights, 0, count)
    half = (count + 1) // 2
    out[4] = min(_mean(best, weights, 0, half), _mean(best, weights, count - half, count))
    out[5] = np.float32(2)
    start = 0
    for slot in slots:
        if slot >= 0:
            end = start + ranges[slot, 1] - ranges[slot, 0]
            coverage = _mean(best, weights, start, end)
            if coverage < out[5]:
                out[5], out[6] = coverage, weights[start:end].sum()
            start = end
    out[7] = total
    for at in range(6, 12):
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
) -> Floats:
    features = np.zeros((len(rows), _MEASURED), dtype=np.float32)
    for step in range(len(rows)):
        ours, theirs = _tokens_of(rows[step], ranges), _tokens_of(columns[step], ranges)
        if len(ours) == 0 or len(theirs) == 0:
            continue
        our_best, their_best = np.zeros(len(ours), np.float32), np.zeros(len(theirs), np.float32)
        our_choice, their_choice = np.zeros(len(ours), np.int64), np.zeros(len(theirs), np.int64)
        for i, our in enumerate(ours):
            for j, their in enumerate(theirs):
                cosine = float(_dot(vectors[our], vectors[their]))
                if spellings[our] and spellings[our] == spellings[their]:
                    cosine = max(cosine, _SAME_SPELLING + 1e-3)
                elif spellings[our] & spellings[their] & NUMBER:
                    cosine = min(cosine, _CHANCE)
                # Of equal answers, as to a repeated word, the one in the nearest place wins.
                cosine -= 1e-4 * abs(i / len(ours) - j / len(theirs))
                if cosine > our_best[i]:
                    our_best[i], our_choice[i] = cosine, j
                if cosine > their_best[j]:
                    their_best[j], their_choice[j] = cosine, i

        out = features[step]
        is_mutual = their_choice[our_choice] == np.arange(len(ours))
        is_returned = our_choice[their_choice] == np.arange(len(theirs))
        for side, slots, tokens, best, flags in (
            (out[:_PER_SIDE], rows[step], ours, our_best, is_mutual),
            (out[_PER_SIDE:], columns[step], theirs, their_best, is_returned),
        ):
            _measure_side(
                side,
                slots,
                ranges,
                best,
                flags,
                weights[tokens],
                spellings[tokens],
                is_whole_word[tokens],
            )

        evidence = displacement = in_order = 0.0
        previous = -1
        for i, our in enumerate(ours):
            if is_mutual[i] and our_best[i] > _CHANCE:
                j = our_choice[i]
                gain = (our_best[i] - _CHANCE) * (weights[our] + weights[theirs[j]]) / 2
                evidence += gain
                displacement += gain * abs((i + 0.5) / len(ours) - (j + 0.5) / len(theirs))
                in_order += gain * (abs(j - previous) <= 2)
                previous = j
        one, other = _summed(ours, vectors, weights), _summed(theirs, vectors, weights)
        both = out[2 * _PER_SIDE :]
        both[0] = _dot(one, other) / np.sqrt(_dot(one, one) * _dot(other, other) + 1e-9)
        both[1] = np.log1p(evidence)
        both[2] = (displacement + 0.1) / (evidence + 0.3)
        both[3] = in_order / (evidence + 0.3)
    return features
