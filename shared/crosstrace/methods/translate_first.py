"""Pereira (2010), chapter 3: translate, retrieve paragraphs, and let a decision tree judge."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import ClassVar

import numpy as np
import regex
import Stemmer

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Outline, Part, Run, Sentence
from crosstrace.errors import ModelUnavailable
from crosstrace.indexes.protocol import MOST_QUERY_TERMS, Search
from crosstrace.methods.published import (
    PublishedMethod,
    detection,
    digest,
    part_of,
    side_by_side,
)
from crosstrace.models.loader import Models
from crosstrace.parameters import TranslateFirstParameters
from crosstrace.sources import Sources
from crosstrace.stages.merge import one_source_each, with_neighbours_joined
from crosstrace.stages.neural_translation import Translations
from crosstrace.text.span import Span
from crosstrace.text.tokens import entry_keys
from crosstrace.text.words import as_words

#: As the thesis's appendix A names them.
FEATURES = ("length_A", "length_B", "rank", "score", "similarity")

# Text without line ends would be one paragraph, so it is cut at the first sentence beyond this.
_LONGEST_PARAGRAPH = 3000
# In a smaller collection no term could pass the IDF threshold, and every check would be clean.
_FEWEST_SUBDOCUMENTS = 2000
_WORD = regex.compile(r"[\p{L}\p{M}\p{Nd}]+")
_BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")


class TranslateFirst(PublishedMethod[TranslateFirstParameters]):
    name: ClassVar[str] = "translate-first"

    @property
    def analysis(self) -> str:
        model, length = self.models.settings.translation_model, self.parameters.subdocument_length
        return digest(self.name, self.models.fingerprint, model, length)

    def subdocuments(
        self, text: str, outline: Outline, known: Translations
    ) -> Iterator[tuple[Span, str, str]]:
        """Each paragraph: its place in the original, its language there, and its English."""
        english = self._english(text, outline, known)
        for start, end in pairwise([*_paragraph_starts(text, outline), len(english)]):
            span = Span(int(outline.spans[start, 0]), int(outline.spans[end - 1, 1]))
            yield span, outline.languages[start], " ".join(english[start:end])

    def translate(self, text: str, outline: Outline, known: Translations) -> Part:
        spans, languages, english = zip(*self.subdocuments(text, outline, known), strict=True)
        stemmer = Stemmer.Stemmer("porter")
        stems = [_stems(paragraph, stemmer) for paragraph in english]
        shortest = self.parameters.subdocument_length
        terms = [each * (span.length > shortest) for each, span in zip(stems, spans, strict=True)]
        return part_of(np.array(spans), languages, stems, terms)

    def retrieve(self, part: Part, search: Search) -> list[Candidate]:
        chosen, stems = self.parameters, np.unique(part.tokens).tolist()
        size = max(search.size(), _FEWEST_SUBDOCUMENTS)
        idf = {
            stem: math.log10(size / count)
            for stem, count in zip(stems, search.frequencies(stems), strict=True)
            if count and math.log10(size / count) >= chosen.idf_threshold
        }
        queries = []
        for number in part.numbers:
            own = idf.keys() & part.sentence(number).tokens.tolist()
            queries.append(dict(Counter({s: idf[s] for s in own}).most_common(MOST_QUERY_TERMS)))
        return [
            Candidate(number, hit.source, hit.sentence, rank, hit.score)
            for number, hits in zip(
                part.numbers, search(queries, chosen.candidates, by_boosts=True), strict=True
            )
            for rank, hit in enumerate(hits, 1)
            if hit.score >= chosen.score_threshold
        ]

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]:
        if not self.tree or self.tree.features != FEATURES:
            raise ModelUnavailable("the decision tree is from another version; train it again")
        sides = list(side_by_side(part, candidates, sources))
        probabilities = self.tree.probabilities(instances(sides)).tolist()
        return [
            detection(candidate.source, ours, theirs, probability, read, sources)
            for (candidate, ours, theirs), probability in zip(sides, probabilities, strict=True)
            if probability > 0.5
        ]

    def merge(self, runs: Iterable[Run], characters: int, is_pair: bool) -> list[Run]:
        """Section 3.5: the first three rules, and then the fourth."""
        return one_source_each(with_neighbours_joined(runs, self.parameters.merge_distance))


def choose(models: Models) -> TranslateFirst:
    return TranslateFirst.load(models, models.settings.translate_first)


def instances(sides: Iterable[tuple[Candidate, Sentence, Sentence]]) -> Floats:
    """A row of `FEATURES` for each."""
    rows = [
        (ours.span.length, theirs.span.length, found.rank, found.score, _cosine(ours, theirs))
        for found, ours, theirs in sides
    ]
    return np.array(rows, dtype=np.float32).reshape(-1, len(FEATURES))


def _cosine(one: Sentence, other: Sentence) -> float:
    ours, theirs = Counter(one.tokens.tolist()), Counter(other.tokens.tolist())
    product = sum(ours[stem] * theirs[stem] for stem in ours.keys() & theirs.keys())
    return product / (math.hypot(*ours.values()) * math.hypot(*theirs.values()) or 1)


def _stems(english: str, stemmer: Stemmer.Stemmer) -> Ints:
    words = [word for word in _WORD.findall(english.lower()) if word not in _stop_words()]
    return as_words(entry_keys(stemmer.stemWords(words)))


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def _paragraph_starts(text: str, outline: Outline) -> Iterator[int]:
    """A line end parts paragraphs only in a text without blank lines: there it is no hard wrap."""
    spans = outline.spans.tolist()
    parting = (
        _BLANK_LINE if _BLANK_LINE.search(text, spans[0][0], spans[-1][1]) else regex.compile("\n")
    )
    first = 0
    yield first
    for number, ((_, end), (start, _)) in enumerate(pairwise(spans), 1):
        if (
            parting.search(text, end, start)
            or start - spans[first][0] > _LONGEST_PARAGRAPH
            or outline.languages[number] != outline.languages[first]
            or (number in outline.skipped) != (first in outline.skipped)
        ):
            yield (first := number)
