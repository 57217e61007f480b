"""Thompson and Bowerman's baseline (section 5.4), after Kasprzak and Brandejs: shared 5-grams."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import ClassVar, NamedTuple

import numpy as np

from crosstrace.documents import Candidate, Outline, Part, Run, Sentence
from crosstrace.indexes.protocol import MOST_QUERY_TERMS, Search
from crosstrace.methods.published import (
    PublishedMethod,
    detection,
    digest,
    part_of,
    side_by_side,
)
from crosstrace.models.loader import Models
from crosstrace.parameters import FingerprintParameters
from crosstrace.sources import Sources
from crosstrace.stages.merge import joined_runs, merge
from crosstrace.stages.neural_translation import Translations
from crosstrace.text.span import Span
from crosstrace.text.words import as_words, find_words, gram_hashes


class _Chunk(NamedTuple):
    """One that both texts have: its number in each, and the pair of sentences where it begins."""

    ours: int
    theirs: int
    pair: int


class Fingerprints(PublishedMethod[FingerprintParameters]):
    """A part's tokens are the numbers of its chunks in the whole document."""

    name: ClassVar[str] = "fingerprints"

    @property
    def analysis(self) -> str:
        model, size = self.models.settings.translation_model, self.parameters.chunk_words
        return digest(self.name, self.models.fingerprint, model, size)

    def translate(self, text: str, outline: Outline, known: Translations) -> Part:
        words = [find_words(english).hashes for english in self._english(text, outline, known)]
        chunks = as_words(gram_hashes(np.concatenate(words), self.parameters.chunk_words))
        starts = np.cumsum([len(each) for each in words])[:-1]
        numbers = np.split(np.arange(len(chunks), dtype=np.int32), starts)
        return part_of(outline.spans, outline.languages, numbers, np.split(chunks, starts))

    def retrieve(self, part: Part, search: Search) -> list[Candidate]:
        queries = [
            dict.fromkeys(part.sentence(number).spellings[:MOST_QUERY_TERMS].tolist(), 1.0)
            for number in part.numbers
        ]
        found = search(queries, self.parameters.candidates, by_boosts=True)
        return [
            Candidate(number, hit.source, hit.sentence)
            for number, hits in zip(part.numbers, found, strict=True)
            for hit in hits
        ]

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]:
        sides = list(side_by_side(part, candidates, sources))
        shared: dict[str, list[_Chunk]] = defaultdict(list)
        for number, (candidate, ours, theirs) in enumerate(sides):
            shared[candidate.source] += _shared(ours, theirs, number)
        runs = []
        for source, chunks in shared.items():
            for passage in self._passages(chunks):
                numbers = {chunk.ours for chunk in passage}
                share = len(numbers) / (max(numbers) - min(numbers) + 1)
                lines = (sides[pair][1:] for pair in sorted({chunk.pair for chunk in passage}))
                found = (detection(source, *line, share, read, sources) for line in lines)
                runs.append(joined_runs(found))
        return runs

    def merge(self, runs: Iterable[Run], characters: int, is_pair: bool) -> list[Run]:
        return merge(runs, self.parameters.merge_distance)

    def _passages(self, chunks: list[_Chunk]) -> Iterator[list[_Chunk]]:
        """Cuts at every wide gap, in one text and then in the other, until none is left."""
        waiting = [chunks]
        while waiting:
            group = waiting.pop()
            if len({chunk.ours for chunk in group}) < self.parameters.matches:
                continue
            for side in 0, 1:
                group.sort(key=itemgetter(side))
                gaps = np.diff([chunk[side] for chunk in group])
                if cuts := (np.flatnonzero(gaps > self.parameters.gap) + 1).tolist():
                    waiting += (group[a:b] for a, b in pairwise([0, *cuts, len(group)]))
                    break
            else:
                yield group


def choose(models: Models) -> Fingerprints:
    return Fingerprints.load(models, models.settings.fingerprints)


def _shared(ours: Sentence, theirs: Sentence, pair: int) -> list[_Chunk]:
    _, here, there = np.intersect1d(ours.spellings, theirs.spellings, return_indices=True)
    numbers = zip(ours.tokens[here].tolist(), theirs.tokens[there].tolist(), strict=True)
    return [_Chunk(one, other, pair) for one, other in numbers]
