"""The lexicon: what each token means, as a vector and as English terms, and how telling it is.

It has a *base* of LaBSE's word pieces, which serves every language, and a table of whole words
for each language that has a word list. Nothing in it comes from a library, so a match does not
depend on what else the library holds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np

from crosstrace.arrays import Floats, Ints, unit_rows
from crosstrace.errors import ModelUnavailable
from crosstrace.text.languages import WORD_LISTS
from crosstrace.text.tokens import cut_tokens

#: Raise this with any change to what the tables hold. It names their folder in the cache.
RECIPE = 1
# numpy parses a header with `ast`, which in Python 3.11 fails if two threads do so at once.
_READING = Lock()


@dataclass(frozen=True)
class Arrays:
    """Named arrays, kept as one file each and mapped into memory."""

    def save(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            with _READING:
                return cls(
                    *(np.asarray(np.load(folder / f"{f.name}.npy", "r")) for f in fields(cls))
                )
        except (OSError, ValueError, EOFError) as error:
            raise ModelUnavailable(f"{folder} is damaged; delete it to rebuild it") from error


@dataclass(frozen=True)
class Table(Arrays):
    """The base's tokens are numbered from 0. Those of a language's table follow them."""

    #: The sorted hashes of all entries, the base's included, and the token of each.
    keys: Ints
    entries: Ints
    #: For every token: 0 for the commonest words, up to 3 for those under one in 100,000.
    weights: Floats
    #: What all the language's words share, and so says nothing about a pair of sentences.
    mean: Floats
    #: For this table's own tokens: a vector in int8, and the nearest English stems with their
    #: cosines, best first. A term of 0 is none.
    vectors: Ints
    terms: Ints
    cosines: Floats


@dataclass(frozen=True)
class LanguageLexicon:
    base: Table
    own: Table

    def tokenise(self, texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        return cut_tokens(texts, self.own.keys, self.own.entries)

    def weights(self, tokens: Ints) -> Floats:
        return self.own.weights[tokens]

    def is_whole_word(self, tokens: Ints) -> np.typing.NDArray[np.bool_]:
        return tokens >= len(self.base.vectors)

    def vectors(self, tokens: Ints) -> Floats:
        return unit_rows(self._rows("vectors", tokens).astype(np.float32) - self.own.mean)

    def terms(self, tokens: Ints) -> tuple[Ints, Floats]:
        return self._rows("terms", tokens), self._rows("cosines", tokens)

    def _rows(self, column: str, tokens: Ints) -> np.ndarray:
        base, own = getattr(self.base, column), getattr(self.own, column)
        rows: np.ndarray = own.take(tokens - len(base), axis=0, mode="clip")
        pieces = np.flatnonzero(~self.is_whole_word(tokens))
        rows[pieces] = base.take(tokens[pieces], axis=0)
        return rows


class Lexicon:
    def __init__(self, base: Table, load_table: Callable[[str], Table]) -> None:
        self._base = base
        self._table = cache(load_table)

    def __getitem__(self, language: str) -> LanguageLexicon:
        word_list = WORD_LISTS.get(language)
        return LanguageLexicon(self._base, self._table(word_list) if word_list else self._base)
