"""What the papers' methods share.

Their parts hold words of their own making, and in place of each word's spelling the term under
which it is indexed, or 0.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from crosstrace.arrays import Ints
from crosstrace.documents import Candidate, Outline, Pair, Part, Run, Sentence
from crosstrace.errors import ModelUnavailable
from crosstrace.indexes.protocol import Entry
from crosstrace.models.loader import Models
from crosstrace.models.translation.published import label
from crosstrace.models.tree import Tree
from crosstrace.parameters import Parameters
from crosstrace.sources import PART_SENTENCES, Sources
from crosstrace.stages.classification.copies import Excerpt, find_copies
from crosstrace.stages.indexing import own_entries
from crosstrace.stages.neural_translation import Translations, in_english
from crosstrace.text.languages import same_language
from crosstrace.text.span import Span

_Parameters = TypeVar("_Parameters", bound=Parameters)


class Trained(BaseModel, frozen=True):
    """The file that `crosstrace train --method` writes."""

    method: str
    parameters: dict[str, Any] = {}
    tree: Tree | None = None


@dataclass(frozen=True)
class PublishedMethod(Generic[_Parameters]):
    name: ClassVar[str]
    is_neural: ClassVar[bool] = True
    models: Models
    parameters: _Parameters
    tree: Tree | None = None

    @classmethod
    def load(cls, models: Models, given: _Parameters) -> Self:
        file = given.trained or files(__package__) / f"{cls.name}.json"
        try:
            trained = Trained.model_validate_json(file.read_bytes())
            chosen = trained.parameters | given.model_dump(exclude_unset=True)
            method = cls(models, given.model_validate(chosen), trained.tree)
        except OSError as error:
            raise ModelUnavailable(f"cannot read {file}: {error.strerror}") from error
        except ValidationError:
            trained = Trained(method="")
        if trained.method != cls.name:
            raise ModelUnavailable(f"{file} is not from `crosstrace train --method {cls.name}`")
        return method

    def changed(self, **parameters: Any) -> Self:
        return replace(self, parameters=self.parameters.model_copy(update=parameters))

    @property
    def languages(self) -> Collection[str]:
        return self.models.translation_family.languages | {"en"}

    @property
    def model_names(self) -> tuple[str, ...]:
        chosen = digest(self.parameters.model_dump(exclude={"trained"}), self.tree)
        translator = [label(self.models.settings.translation_model)] * self.is_neural
        return *translator, f"{self.name}-{chosen}"

    def index_entries(self, part: Part) -> list[Entry]:
        return own_entries(part)

    def _english(self, text: str, outline: Outline, known: Translations) -> list[str]:
        return in_english(outline.sentences(text), self.models, known)


def digest(*traits: object) -> str:
    return hashlib.sha256(repr(traits).encode()).hexdigest()[:12]


def part_of(
    spans: Ints, languages: Sequence[str], words: Sequence[Ints], terms: Sequence[Ints]
) -> Part:
    tokens, spellings = np.concatenate(words, dtype="i4"), np.concatenate(terms).astype("u4")
    return Part(0, spans, tuple(languages), tokens, spellings, np.cumsum([0, *map(len, words)]))


def side_by_side(
    part: Part, candidates: Sequence[Candidate], sources: Sources
) -> Iterator[tuple[Candidate, Sentence, Sentence]]:
    """Each candidate that is still searchable, with its two sides."""
    known = sources.describe({candidate.source for candidate in candidates})
    places = {
        candidate: (candidate.source, candidate.source_sentence // PART_SENTENCES)
        for candidate in candidates
        if candidate.source in known
    }
    parts = sources.parts(set(places.values()))
    for candidate, place in places.items():
        theirs = parts[place].sentence(candidate.source_sentence)
        yield candidate, part.sentence(candidate.sentence), theirs


def detection(
    source: str,
    ours: Sentence,
    theirs: Sentence,
    confidence: float,
    read: Callable[[Span], str],
    sources: Sources,
) -> Run:
    """Exact copies are sought only so that the report can call the match verbatim."""
    pair, copied = Pair(ours.span, theirs.span), tuple[Span, ...]()
    if same_language(ours.language, theirs.language):
        copies = find_copies(
            Excerpt.read(read(ours.span), ours.span.start),
            Excerpt.read(sources.text(source, theirs.span), theirs.span.start),
        )
        copied = tuple(piece.submission for copy in copies for piece in copy.pieces)
    return Run(source, pair, confidence, ours.language, theirs.language, (pair,), copied)
