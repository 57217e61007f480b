"""Finds the words of a normalised text, and hashes them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
from anyascii import anyascii

from crosstrace.arrays import Ints, kernel

SEPARATOR, LETTER, DIGIT, UNSPACED, MARK = range(5)
_CLASSES = {
    LETTER: r"\p{L}+",
    DIGIT: r"\p{Nd}+",
    UNSPACED: r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
    r"&&\p{L}]+",
    MARK: r"\p{M}+",
}
# Chinese words average 1.6 characters and Japanese ones about 2; the alphabets that are written
# without spaces (Thai to Khmer, all below U+1800) take about 4 letters a word.
_WORDS_PER_IDEOGRAPH = 0.55
_WORDS_PER_UNSPACED_LETTER = 0.25
_LAST_CLASSIFIED = 0x323B0
_LAST_ROMANISED = 0x530

HASH_SEED = np.uint64(0xCBF29CE484222325)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Words:
    """Words in order. In a script without spaces, each character is one."""

    spans: Ints
    hashes: Ints
    #: How many words of a spaced script each one counts for.
    worth: np.typing.NDArray[np.float32]


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def fold(text: str) -> Ints:
    """Lower-case code points, one for each of a normalised text."""
    return np.minimum(code_points(text.lower().replace("ς", "σ")), _LAST_CLASSIFIED)


@cache
def character_classes() -> Ints:
    points = np.arange(_LAST_CLASSIFIED, dtype=np.uint32)
    every = points.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.zeros(_LAST_CLASSIFIED + 1, dtype=np.uint8)
    for kind, pattern in _CLASSES.items():
        for found in regex.finditer(pattern, every, regex.VERSION1):
            classes[found.start() : found.end()] = kind
    return classes


@cache
def romanisation() -> Ints:
    """Maps Latin, Greek and Cyrillic letters to a plain Latin one, and any digit to ASCII."""
    table = np.arange(_LAST_CLASSIFIED + 1, dtype=np.uint32)
    digits = np.flatnonzero(character_classes() == DIGIT).tolist()
    for point in (*range(0x80, _LAST_ROMANISED), *range(0x1E00, 0x1F00), *digits):
        if plain := anyascii(chr(point)).lower():
            table[point] = ord(plain[0])
    table[table == ord("k")] = ord("c")  # Clark, Кларк
    return table


def find_words(text: str) -> Words:
    points = fold(text)
    spans, hashes = _find_words(points, character_classes())
    first = points[spans[:, 0]]
    unspaced = np.where(first < 0x1800, _WORDS_PER_UNSPACED_LETTER, _WORDS_PER_IDEOGRAPH)
    worth = np.where(character_classes()[first] == UNSPACED, unspaced, 1).astype(np.float32)
    return Words(spans, hashes, worth)


def count_words(text: str) -> float:
    return float(find_words(text).worth.sum())


def gram_hashes(words: Ints, size: int) -> Ints:
    """One for each run of so many words, from their hashes."""
    count = max(len(words) - size + 1, 0)
    grams = np.zeros(count, dtype=np.uint64)
    for offset in range(size):
        grams = (grams + words[offset : offset + count]) * _MIXER
    return grams


def as_words(hashes: Ints) -> Ints:
    """Hashes cut to fit a part. None is 0."""
    words: Ints = np.maximum((hashes * _MIXER) >> np.uint64(33), 1).astype(np.int32)
    return words


@kernel
def extend_hash(state: np.uint64, point: int) -> np.uint64:
    """One round of FNV-1a. Stored in indexes, so it must be the same on every machine."""
    return (state ^ np.uint64(point)) * np.uint64(0x100000001B3)


@kernel
def run_end(points: Ints, classes: Ints, start: int, limit: int) -> int:
    """Where the run of characters of one class that begins at `start` ends, marks included."""
    kind = classes[points[start]]
    end = start + 1
    while end < limit and (classes[points[end]] == kind or classes[points[end]] == MARK):
        end += 1
    return end


@kernel
def _find_words(points: Ints, classes: Ints) -> tuple[Ints, Ints]:
    spans = np.empty((len(points), 2), dtype=np.int32)
    hashes = np.empty(len(points), dtype=np.uint64)
    count = at = 0
    while at < len(points):
        kind = classes[points[at]]
        end = at + 1
        if kind == UNSPACED:
            while end < len(points) and classes[points[end]] == MARK:
                end += 1
        elif kind in (LETTER, DIGIT):
            end = run_end(points, classes, at, len(points))
        else:
            at = end
            continue
        state = HASH_SEED
        for position in range(at, end):
            state = extend_hash(state, points[position])
        spans[count, 0], spans[count, 1], hashes[count] = at, end, state
        count += 1
        at = end
    return spans[:count].copy(), hashes[:count].copy()
