"""Cuts words into the longest entries that a lexicon knows."""

from collections.abc import Sequence

import numpy as np

from crosstrace.arrays import Ints, kernel
from crosstrace.text.words import (
    DIGIT,
    HASH_SEED,
    MARK,
    SEPARATOR,
    UNSPACED,
    character_classes,
    extend_hash,
    fold,
    romanisation,
    run_end,
)

#: The token of a character that no entry covers.
UNKNOWN = 0
#: How an entry that continues a word is spelled, as in BERT's vocabularies.
CONTINUATION = "##"
#: Set in the spelling of a number, and in no other.
NUMBER = 1
#: The hash of `CONTINUATION`.
CONTINUED_SEED = np.uint64(0x7C90D07B491B5E3)

_LONGEST_ENTRY = 24
_LONGEST_UNSPACED_ENTRY = 10
# Shorter whole words turn up inside longer ones by chance; these are parts of compounds.
_SHORTEST_COMPOUND_PART = 5
# A name keeps its first letters when it is inflected or transliterated.
_SPELLING_LETTERS = 6


def entry_keys(entries: Sequence[str]) -> Ints:
    """The hash under which `cut_tokens` looks each entry up."""
    return hash_runs(fold("".join(entries)), np.cumsum([0, *map(len, entries)]))


def cut_tokens(texts: Sequence[str], keys: Ints, entries: Ints) -> tuple[Ints, Ints, Ints]:
    """The tokens of normalised texts, their spellings, and the bounds of each text in both.

    `keys` is sorted, and `entries` has the token for each. A spelling is a hash of how a word
    begins, whatever its language; the later tokens of a word have 0.
    """
    bounds = np.cumsum([0, *map(len, texts)])
    return _cut(fold("".join(texts)), bounds, character_classes(), romanisation(), keys, entries)


@kernel
def hash_runs(points: Ints, bounds: Ints) -> Ints:
    hashes = np.empty(len(bounds) - 1, dtype=np.uint64)
    for number in range(len(hashes)):
        state = HASH_SEED
        for point in points[bounds[number] : bounds[number + 1]]:
            state = extend_hash(state, point)
        hashes[number] = state
    return hashes


@kernel
def look_up(keys: Ints, entries: Ints, key: np.uint64) -> int:
    """A binary search without branches, half of which `np.searchsorted` would mispredict."""
    at, size = np.uint64(0), np.uint64(len(keys))
    while size > 1:
        half = size >> np.uint64(1)
        at += half * np.uint64(keys[at + half] <= key)
        size -= half
    return int(entries[at]) if size and keys[at] == key else UNKNOWN


@kernel
def _spelling(points: Ints, roman: Ints, start: int, end: int, is_number: bool) -> np.uint32:
    state = HASH_SEED
    for position in range(start, end if is_number else min(end, start + _SPELLING_LETTERS)):
        state = extend_hash(state, roman[points[position]])
    mixed = np.uint32(state ^ (state >> np.uint64(32)))
    return np.uint32((mixed << 2) | 2 | (NUMBER if is_number else 0))


@kernel
def _cut(
    points: Ints, bounds: Ints, classes: Ints, roman: Ints, keys: Ints, entries: Ints
) -> tuple[Ints, Ints, Ints]:
    tokens = np.empty(len(points), dtype=np.int32)
    spellings = np.zeros(len(points), dtype=np.uint32)
    token_bounds = np.zeros(len(bounds), dtype=np.int32)
    whole = np.empty(_LONGEST_ENTRY + 1, dtype=np.uint64)
    continued = np.empty(_LONGEST_ENTRY + 1, dtype=np.uint64)
    whole[0], continued[0] = HASH_SEED, CONTINUED_SEED
    count = 0
    for number in range(len(bounds) - 1):
        at, limit = bounds[number], bounds[number + 1]
        while at < limit:
            kind = classes[points[at]]
            if kind in (SEPARATOR, MARK):
                at += 1
                continue
            start, end = at, run_end(points, classes, at, limit)
            while at < end:
                longest = _LONGEST_UNSPACED_ENTRY if kind == UNSPACED else _LONGEST_ENTRY
                longest = min(longest, end - at)
                for size in range(longest):
                    point = roman[points[at + size]] if kind == DIGIT else points[at + size]
                    whole[size + 1] = extend_hash(whole[size], point)
                    continued[size + 1] = extend_hash(continued[size], point)
                opens = at == start or kind == UNSPACED
                token, size = UNKNOWN, longest + 1
                while token == UNKNOWN and size > 1:
                    size -= 1
                    if opens or size >= _SHORTEST_COMPOUND_PART:
                        token = look_up(keys, entries, whole[size])
                    if token == UNKNOWN and (at > start or kind == UNSPACED):
                        token = look_up(keys, entries, continued[size])
                tokens[count] = token
                if opens:
                    word_end = at + size if kind == UNSPACED else end
                    spellings[count] = _spelling(points, roman, at, word_end, kind == DIGIT)
                count += 1
                at += size
        token_bounds[number + 1] = count
    return tokens[:count].copy(), spellings[:count].copy(), token_bounds
