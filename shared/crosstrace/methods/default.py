"""The default method: the lexicon for everything, and LaBSE for what it leaves in doubt."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from crosstrace.documents import Candidate, Outline, Part, Run
from crosstrace.errors import ModelUnavailable
from crosstrace.indexes.protocol import Entry, Search
from crosstrace.models.classifier import Classifier, Effort
from crosstrace.models.loader import ENCODER_NAME, LEXICON_NAME, Models
from crosstrace.sources import Sources
from crosstrace.stages.classification import classify
from crosstrace.stages.classification.context import CONTEXT_FEATURES
from crosstrace.stages.classification.evidence import PASSAGE_FEATURES
from crosstrace.stages.classification.features import CELL_FEATURES
from crosstrace.stages.classification.review import REVIEW_FEATURES
from crosstrace.stages.indexing import index_entries
from crosstrace.stages.merge import merge, without_echoes
from crosstrace.stages.neural_translation import Translations
from crosstrace.stages.retrieval import retrieve
from crosstrace.stages.translation import translate
from crosstrace.text.languages import MATCHABLE
from crosstrace.text.span import Span


@dataclass(frozen=True)
class ByLexicon:
    """The stages that need no classifier."""

    analysis: ClassVar[str] = ""
    languages: ClassVar[frozenset[str]] = MATCHABLE
    is_neural: ClassVar[bool] = False
    effort: ClassVar[Effort] = Effort()
    models: Models

    def translate(self, text: str, outline: Outline, known: Translations) -> Part:
        return translate(text, outline, self.models.lexicon, self.models.glossary)

    def index_entries(self, part: Part) -> list[Entry]:
        return index_entries(part, self.models.lexicon)

    def retrieve(self, part: Part, search: Search) -> list[Candidate]:
        return retrieve(part, self.models.lexicon, search, self.effort.candidates)


@dataclass(frozen=True)
class DefaultMethod(ByLexicon):
    name: ClassVar[str] = "default"
    classifier: Classifier

    def __post_init__(self) -> None:
        own = self.classifier
        found = [net.features for net in (own.cell, own.review, own.passage, *own.contexts)]
        wanted = [CELL_FEATURES, REVIEW_FEATURES, PASSAGE_FEATURES]
        if own.lexicon != LEXICON_NAME or found != wanted + [CONTEXT_FEATURES] * len(own.contexts):
            raise ModelUnavailable("the classifier is from another version; train it again")

    @property
    def model_names(self) -> tuple[str, ...]:
        return ENCODER_NAME, LEXICON_NAME, self.classifier.name, *self.models.glossary.names

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]:
        lexicon, encode = self.models.lexicon, self.models.encode
        return classify(
            part, read, candidates, sources, lexicon, self.classifier, self.effort, encode
        )

    def merge(self, runs: Iterable[Run], characters: int, is_pair: bool) -> list[Run]:
        own = self.classifier
        return [
            run if run.is_decisive else replace(run, confidence=own.calibrated(run.confidence))
            for run in without_echoes(merge(runs), characters, is_pair, own.thresholds)
        ]


def choose(models: Models) -> DefaultMethod:
    return DefaultMethod(models, Classifier.load(models.settings.classifier))
