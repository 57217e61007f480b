"""What a careful plagiarist does to a passage, for collections with harder cases."""

import random
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cache

import numpy as np
import regex

from crosstrace.arrays import Floats
from crosstrace.models.loader import Models
from crosstrace.text.languages import WORD_LISTS


class Obfuscation(StrEnum):
    reordered = "reordered"
    #: Sentences are joined or dropped.
    merged = "merged"
    synonyms = "synonyms"
    #: Two sources take turns, sentence by sentence.
    interleaved = "interleaved"
    #: Paragraphs begin in other places than in the source.
    reparagraphed = "reparagraphed"
    #: One sentence.
    single = "single"


#: Of a word in a language.
Synonyms = Callable[[str, str], Sequence[str]]
#: Each with whether it opens a paragraph.
_Sentences = list[tuple[str, bool]]

_DROPPED, _JOINED, _SWAPPED = 0.2, 0.4, 0.6
_LEAST_COSINE, _STOP_WORDS, _MOST_SYNONYMS = 0.65, 100, 3
_WORD = regex.compile(r"\b\p{Ll}{4,}\b")
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}+$")


def obfuscated(
    sentences: _Sentences,
    language: str,
    how: Obfuscation | None,
    synonyms: Synonyms,
    chance: random.Random,
) -> _Sentences:
    def swapped(word: regex.Match[str]) -> str:
        others = synonyms(word[0], language)
        return chance.choice(others) if others and chance.random() < _SWAPPED else word[0]

    match how:
        case Obfuscation.reordered:
            return chance.sample(sentences, len(sentences))
        case Obfuscation.merged:
            return _merged(sentences, "，" if language in ("zh", "ja") else ", ", chance)
        case Obfuscation.reparagraphed:
            openings = chance.sample([opens for _, opens in sentences], len(sentences))
            return [(text, opens) for (text, _), opens in zip(sentences, openings, strict=True)]
        case Obfuscation.synonyms:
            return [(_WORD.sub(swapped, text), opens) for text, opens in sentences]
    return sentences


def lexicon_synonyms(models: Models) -> Synonyms:
    """A word's nearest in the lexicon, other than its own forms."""

    @cache
    def vocabulary(language: str) -> tuple[list[str], dict[str, int], Floats]:
        from crosstrace.models.lexicon_recipe import whole_words

        words, table = whole_words(WORD_LISTS[language]), models.lexicon[language]
        numbers = {word: at for at, word in enumerate(words) if at >= _STOP_WORDS}
        return words, numbers, table.vectors(np.arange(len(words)) + len(table.base.vectors))

    @cache
    def synonyms(word: str, language: str) -> list[str]:
        if language not in WORD_LISTS or word not in vocabulary(language)[1]:
            return []
        words, numbers, vectors = vocabulary(language)
        cosines = vectors @ vectors[numbers[word]]
        near = sorted(np.flatnonzero(cosines >= _LEAST_COSINE), key=lambda at: -cosines[at])
        return [words[at] for at in near if words[at][:4] != word[:4]][:_MOST_SYNONYMS]

    return synonyms


def _merged(sentences: _Sentences, comma: str, chance: random.Random) -> _Sentences:
    """The first and the last stay, so that the case keeps its span in the source."""
    kept = sentences[:1]
    for number, (text, opens) in enumerate(sentences[1:], 2):
        draw = chance.random()
        if draw < _JOINED:
            kept[-1] = _FULL_STOP.sub("", kept[-1][0]) + comma + text, kept[-1][1]
        elif draw > _JOINED + _DROPPED or number == len(sentences):
            kept.append((text, opens))
    return kept
