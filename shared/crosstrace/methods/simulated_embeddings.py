"""Thompson and Bowerman, section 4.2: expand the words, and compare sentences word by word."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import islice
from typing import ClassVar

import numpy as np

from crosstrace.arrays import Ints
from crosstrace.documents import Candidate, Outline, Part, Run
from crosstrace.indexes.protocol import MOST_QUERY_TERMS, Search
from crosstrace.methods.published import (
    PublishedMethod,
    detection,
    digest,
    part_of,
    side_by_side,
)
from crosstrace.models.embeddings import Embeddings, embeddings_name
from crosstrace.models.glossary import Glossary
from crosstrace.models.lexicon_recipe import frequent_words, whole_words
from crosstrace.models.loader import Models
from crosstrace.parameters import EmbeddingParameters
from crosstrace.sources import Sources
from crosstrace.stages.merge import merge
from crosstrace.stages.neural_translation import Translations
from crosstrace.text.languages import WORD_LISTS
from crosstrace.text.span import Span, covered
from crosstrace.text.tokens import UNKNOWN, cut_tokens, entry_keys
from crosstrace.text.words import as_words, find_words

_UNSPACED = ("zh", "ja")
# A much longer sentence of the source would contain any short one by chance.
_MOST_LONGER = 1.5


class SimulatedEmbeddings(PublishedMethod[EmbeddingParameters]):
    name: ClassVar[str] = "simulated-embeddings"
    is_neural: ClassVar[bool] = False

    @property
    def analysis(self) -> str:
        chosen = self.parameters.stop_words, sorted(self.languages)
        return digest(self.name, self.models.fingerprint, chosen)

    @property
    def languages(self) -> Collection[str]:
        chosen = self.parameters
        listed = () if chosen.translations == "glossary" else chosen.languages
        return self.models.glossary.languages.union(listed, ["en"])

    @property
    def model_names(self) -> tuple[str, ...]:
        return embeddings_name(self.parameters, self.models.glossary), *super().model_names

    @property
    def embeddings(self) -> Embeddings:
        return self.models.embeddings(self.parameters)

    def translate(self, text: str, outline: Outline, known: Translations) -> Part:
        """Nothing is translated yet: the index holds each source's own words."""
        words = []
        for sentence in outline.sentences(text):
            every = _words(sentence.text, sentence.language, self.models.glossary)
            stop = _commonest(sentence.language, self.parameters.stop_words)
            words.append(np.array([word for word in every.tolist() if word not in stop], "i4"))
        return part_of(outline.spans, outline.languages, words, words)

    def retrieve(self, part: Part, search: Search) -> list[Candidate]:
        """A pair needs no keywords: there, every word of a sentence looks for its like."""
        chosen, counts = self.parameters, Counter(part.tokens.tolist())
        keywords = [w for w in counts if search.is_pair or counts[w] <= chosen.keyword_count]
        similar = {word: self.embeddings.similar(word, chosen.word_similarity) for word in keywords}
        queries = []
        for number in part.numbers:
            own = part.sentence(number).tokens.tolist()
            expanded = (other for word in own for other in similar.get(word, ()))
            queries.append(dict.fromkeys(islice(expanded, MOST_QUERY_TERMS), 1.0))
        return [
            Candidate(number, hit.source, hit.sentence)
            for number, hits in zip(part.numbers, search(queries, chosen.candidates), strict=True)
            for hit in hits
        ]

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]:
        chosen, embeddings = self.parameters, self.embeddings
        similar = {w: embeddings.similar(w, chosen.word_similarity) for w in part.tokens.tolist()}
        runs = []
        for candidate, ours, theirs in side_by_side(part, candidates, sources):
            present = set(theirs.tokens.tolist())
            found = sum(not present.isdisjoint(similar[word]) for word in ours.tokens.tolist())
            containment = found / max(len(ours.tokens), len(theirs.tokens) / _MOST_LONGER)
            if containment >= chosen.containment:
                runs.append(detection(candidate.source, ours, theirs, containment, read, sources))
        return runs

    def merge(self, runs: Iterable[Run], characters: int, is_pair: bool) -> list[Run]:
        """A passage's length counts by its best containment, so a short one must be close."""
        chosen = self.parameters
        shortest = min(chosen.shortest_passage, characters // 4)
        passages = merge(runs, chosen.sentence_distance)
        long = (
            run
            for run in passages
            if run.confidence * covered(p.submission for p in run.pairs) >= shortest
        )
        return merge(long, chosen.merge_distance)


def choose(models: Models) -> SimulatedEmbeddings:
    return SimulatedEmbeddings.load(models, models.settings.simulated_embeddings)


def _words(text: str, language: str, glossary: Glossary) -> Ints:
    if language not in _UNSPACED:
        return as_words(find_words(text).hashes)
    words = cut_tokens([text], *_dictionary(language, glossary))[0]
    known: Ints = words[words != UNKNOWN]
    return known


@cache
def _dictionary(language: str, glossary: Glossary) -> tuple[Ints, Ints]:
    terms = [row[language] for row in glossary.rows if language in row]
    keys = np.unique(entry_keys(whole_words(language) + terms))
    return keys, as_words(keys)


@cache
def _commonest(language: str, count: int) -> frozenset[int]:
    words = frequent_words(WORD_LISTS[language], count) if language in WORD_LISTS else []
    return frozenset(as_words(entry_keys(words)).tolist())
