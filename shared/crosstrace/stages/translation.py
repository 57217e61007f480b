"""Translation: sentences to the lexicon's tokens, and tokens to English terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Outline, Part
from crosstrace.models.glossary import Glossary
from crosstrace.models.lexicon import Lexicon
from crosstrace.text.tokens import NUMBER

# A language's hundred or so commonest words weigh less than this.
_LEAST_WEIGHT = 1.0
# A word this rare may be a name, which keeps its spelling in another language.
_RARE_WEIGHT = 2.4


@dataclass(frozen=True)
class Terms:
    """A row for each token of a part: its spelling, then its English terms, best first.

    A term of 0 is none. `strengths` says how much it would mean to find each in a source.
    """

    terms: Ints
    strengths: Floats


def translate(text: str, outline: Outline, lexicon: Lexicon, glossary: Glossary) -> Part:
    sentences = [glossary.apply(each.text, each.language) for each in outline.sentences(text)]
    tokens, spellings, bounds = zip(
        *(lexicon[name].tokenise(sentences[at]) for name, at in _stretches(outline.languages)),
        strict=True,
    )
    return Part(
        first=0,
        spans=outline.spans,
        languages=outline.languages,
        tokens=np.concatenate(tokens),
        spellings=np.concatenate(spellings),
        bounds=np.cumsum(np.concatenate([[0], *map(np.diff, bounds)])),
    )


def look_up_terms(part: Part, lexicon: Lexicon, most: int = 3) -> Terms:
    """With at most so many English terms for a token."""
    terms, strengths = [], []
    for language, sentences in _stretches(part.languages):
        at = slice(part.bounds[sentences.start], part.bounds[sentences.stop])
        tokens, spellings = part.tokens[at], part.spellings[at]
        weights = lexicon[language].weights(tokens)
        english, cosines = (each[:, :most] for each in lexicon[language].terms(tokens))
        english[weights < _LEAST_WEIGHT] = 0
        is_in_pieces = np.append(spellings[1:] == 0, False)
        is_name = is_in_pieces | (weights >= _RARE_WEIGHT) | (spellings & NUMBER != 0)
        terms.append(np.column_stack([spellings * is_name, english]))
        strengths.append(np.column_stack([is_name * _RARE_WEIGHT, cosines * weights[:, None]]))
    return Terms(np.concatenate(terms).astype(np.uint32), np.concatenate(strengths))


def _stretches(languages: tuple[str, ...]) -> Iterator[tuple[str, slice]]:
    start = 0
    for language, group in groupby(languages):
        end = start + len(list(group))
        yield language, slice(start, end)
        start = end
