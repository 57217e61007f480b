"""LaBSE's tokenizer, on arrays that are mapped into memory.

It gives the ids of the published one, which takes three seconds to load in every process.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex

from crosstrace.arrays import Ints, kernel
from crosstrace.models.lexicon import Arrays
from crosstrace.text.tokens import CONTINUED_SEED, UNKNOWN, hash_runs, look_up
from crosstrace.text.words import HASH_SEED, code_points, extend_hash

_UNKNOWN, _FIRST, _LAST = 100, 101, 102
_LONGEST_WORD = 100
_IGNORED = regex.compile(r"[\ufffd\p{Cc}\p{Cf}\p{Co}--[\t\n\r]]", regex.VERSION1)
_ALONE = (
    r"\p{P}!-/:-@\[-`{-~\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    r"\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
)
_WORD = regex.compile(rf"[{_ALONE}]|[^\s{_ALONE}]+")


@dataclass(frozen=True)
class WordPieces(Arrays):
    #: The sorted hashes of the pieces, and the id of each.
    keys: Ints
    ids: Ints

    @classmethod
    def of(cls, published: Path) -> "WordPieces":
        vocabulary = json.loads(published.read_bytes())["model"]["vocab"]
        keys = hash_runs(*_joined(list(vocabulary)))
        order = np.argsort(keys)
        return cls(keys[order], np.fromiter(vocabulary.values(), np.int32)[order])

    def tokenise(self, text: str, most: int) -> list[int]:
        words = _WORD.findall(_IGNORED.sub("", text))
        return [_FIRST, *_cut(*_joined(words), self.keys, self.ids)[: most - 2].tolist(), _LAST]


def _joined(words: Sequence[str]) -> tuple[Ints, Ints]:
    return code_points("".join(words)), np.cumsum([0, *map(len, words)])


@kernel
def _cut(points: Ints, bounds: Ints, keys: Ints, ids: Ints) -> Ints:
    """The longest piece first. A word with a part that no piece covers is unknown as a whole."""
    tokens, count = np.empty(len(points), dtype=np.int32), 0
    hashes = np.empty(_LONGEST_WORD + 1, dtype=np.uint64)
    for word in range(len(bounds) - 1):
        at, end, first = bounds[word], bounds[word + 1], count
        hashes[0], token = HASH_SEED, UNKNOWN
        while at < end <= bounds[word] + _LONGEST_WORD:
            for size in range(end - at):
                hashes[size + 1] = extend_hash(hashes[size], points[at + size])
            size, token = end - at + 1, UNKNOWN
            while token == UNKNOWN and size > 1:
                size -= 1
                token = look_up(keys, ids, hashes[size])
            if token == UNKNOWN:
                break
            tokens[count], hashes[0] = token, CONTINUED_SEED
            count, at = count + 1, at + size
        if token == UNKNOWN:
            tokens[first], count = _UNKNOWN, first + 1
    return tokens[:count]
