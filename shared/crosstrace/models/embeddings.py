"""Thompson and Bowerman's multilingual translation model: word2vec on simulated contexts."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.errors import NotFound
from crosstrace.models.glossary import Glossary
from crosstrace.models.lexicon import Arrays
from crosstrace.parameters import EmbeddingParameters
from crosstrace.text.tokens import entry_keys
from crosstrace.text.view import normal_text
from crosstrace.text.words import as_words

#: The parameters that training depends on.
TRAINING = (
    *("words", "stop_words", "languages", "translations", "replicas"),
    *("window", "negative", "min_count", "dimensions"),
)


def embeddings_name(parameters: EmbeddingParameters, glossary: Glossary) -> str:
    traits = [getattr(parameters, name) for name in TRAINING], glossary.names
    return f"embeddings-{hashlib.sha256(repr(traits).encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Embeddings(Arrays):
    """All that the method asks of the vectors: each word's nearest words, and their cosines."""

    words: np.typing.NDArray[np.str_]
    nearest: Ints
    cosines: Floats

    def similar(self, word: int, least: float) -> list[int]:
        """The word itself and those near it, all as `as_words` gives them."""
        if (row := self._rows.get(word)) is None:
            return [word]
        return [word, *self._hashes[self.nearest[row][self.cosines[row] >= least]].tolist()]

    def neighbours(self, word: str) -> list[tuple[str, float]]:
        key = as_words(entry_keys([normal_text(word).strip()]))[0]
        if (row := self._rows.get(int(key))) is None:
            raise NotFound(f"the model does not have the word {word!r}")
        found = self.words[self.nearest[row]].tolist(), self.cosines[row].tolist()
        return list(zip(*found, strict=True))

    @cached_property
    def _hashes(self) -> Ints:
        return as_words(entry_keys(self.words.tolist()))

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {word: row for row, word in enumerate(self._hashes.tolist())}
