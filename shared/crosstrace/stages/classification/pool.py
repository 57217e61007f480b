"""The sentences that a grid has looked at, laid out for the feature kernel."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from crosstrace.documents import Sentence
from crosstrace.models.lexicon import Lexicon
from crosstrace.text.languages import WORD_LISTS

# Articles and the like are left out: they match in any pair of sentences.
_LEAST_WEIGHT = 0.35
# They still count a little towards a sentence's size.
_SIZE_OF_ANY_TOKEN = 0.3
_USUAL_NEARNESS = 0.7


class _Column:
    """An array that grows at its end, in amortised constant time."""

    def __init__(self) -> None:
        self._buffer: np.ndarray = np.empty(0)
        self._length = 0

    def extend(self, rows: np.ndarray) -> None:
        end = self._length + len(rows)
        if end >= len(self._buffer):
            grown = np.empty((2 * end, *rows.shape[1:]), dtype=rows.dtype)
            if self._length:
                grown[: self._length] = self.array
            self._buffer = grown
        self._buffer[self._length : end] = rows
        self._length = end

    @property
    def array(self) -> np.typing.NDArray[Any]:
        return self._buffer[: self._length]


class Pool:
    """Each sentence has a *slot*, by which the per-sentence columns are indexed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._language_numbers: dict[str, int] = {}
        self.sentences: list[Sentence] = []
        # For each sentence: its range of tokens, its size and its language's number.
        self.ranges, self.sizes, self.languages = _Column(), _Column(), _Column()
        # For each token.
        self.vectors, self.weights, self.spellings = _Column(), _Column(), _Column()
        self.is_whole_word = _Column()
        # For each sentence: how near its tokens are to English words. Where that is low, the
        # lexicon finds less even in a true link.
        self.familiarities = _Column()

    def add(self, sentences: Sequence[Sentence]) -> list[int]:
        """Returns their slots."""
        by_language = defaultdict(list)
        for number, sentence in enumerate(sentences):
            by_language[sentence.language].append(number)
        slots = [0] * len(sentences)
        for language, numbers in by_language.items():
            for slot, number in enumerate(numbers, len(self.sentences)):
                slots[number] = slot
            self._add_alike(language, [sentences[number] for number in numbers])
        return slots

    def drop_vectors(self) -> None:
        """Frees most of the pool's memory. No step can be measured afterwards."""
        self.vectors = _Column()

    def _add_alike(self, language: str, sentences: list[Sentence]) -> None:
        lexicon = self._lexicon[language]
        tokens = np.concatenate([sentence.tokens for sentence in sentences])
        spellings = np.concatenate([sentence.spellings for sentence in sentences])
        bounds = np.cumsum([0, *(len(sentence.tokens) for sentence in sentences)])
        weights = lexicon.weights(tokens)
        kept = weights >= _LEAST_WEIGHT
        kept_bounds = np.append(0, np.cumsum(kept))[bounds] + len(self.weights.array)
        sizes = np.diff(np.append(0, np.cumsum(weights + _SIZE_OF_ANY_TOKEN, dtype=float))[bounds])
        numbers = self._language_numbers
        number = numbers.setdefault(WORD_LISTS.get(language, language), len(numbers))
        distinct, positions = np.unique(tokens[kept], return_inverse=True)

        nearness = lexicon.terms(tokens)[1][:, 0] * weights
        totals = (
            np.diff(np.append(0, np.cumsum(x, dtype=float))[bounds]) for x in (nearness, weights)
        )

        self.sentences += sentences
        self.familiarities.extend((next(totals) + _USUAL_NEARNESS) / (next(totals) + 1))
        self.ranges.extend(np.column_stack([kept_bounds[:-1], kept_bounds[1:]]))
        self.sizes.extend(sizes)
        self.languages.extend(np.full(len(sentences), number))
        self.vectors.extend(lexicon.vectors(distinct)[positions])
        self.weights.extend(weights[kept])
        self.spellings.extend(spellings[kept])
        self.is_whole_word.extend(lexicon.is_whole_word(tokens[kept]))
