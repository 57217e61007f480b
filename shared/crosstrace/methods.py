"""A method is a choice of parts for the stages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import ClassVar, Protocol

from crosstrace.documents import Candidate, Outline, Part, Run
from crosstrace.errors import InvalidInput, ModelUnavailable
from crosstrace.indexes.protocol import Entry, Search
from crosstrace.models.classifier import Classifier
from crosstrace.models.loader import ENCODER_NAME, LEXICON_NAME, Models
from crosstrace.sources import Sources
from crosstrace.stages.classification import classify
from crosstrace.stages.classification.chains import CHAIN_FEATURES
from crosstrace.stages.classification.features import STEP_FEATURES
from crosstrace.stages.classification.review import REVIEW_FEATURES
from crosstrace.stages.indexing import index_entries
from crosstrace.stages.merge import merge, without_echoes
from crosstrace.stages.retrieval import retrieve
from crosstrace.stages.translation import translate
from crosstrace.text.span import Span

# Raise this with any change to the normaliser, the sentence splitter, the tokenizer or the terms.
_ANALYSIS = 2
#: Everything that stored parts and the index depend on.
FINGERPRINT = f"{ENCODER_NAME} {LEXICON_NAME} analysis-{_ANALYSIS} sentencex-{version('sentencex')}"


class Method(Protocol):
    name: ClassVar[str]

    @property
    def model_names(self) -> tuple[str, ...]: ...

    def translate(self, text: str, outline: Outline) -> Part: ...

    def index_entries(self, part: Part) -> list[Entry]: ...

    def retrieve(self, part: Part, search: Search) -> list[Candidate]: ...

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]: ...

    def merge(self, runs: Iterable[Run], characters: int) -> list[Run]: ...


@dataclass(frozen=True)
class DefaultMethod:
    """The lexicon for everything, and LaBSE for what it leaves in doubt."""

    name: ClassVar[str] = "default"
    models: Models
    classifier: Classifier

    def __post_init__(self) -> None:
        own = self.classifier
        fitted_to = (own.lexicon, own.step.features, own.review.features, own.chain.features)
        if fitted_to != (LEXICON_NAME, STEP_FEATURES, REVIEW_FEATURES, CHAIN_FEATURES):
            raise ModelUnavailable("the classifier is from another version; train it again")

    @property
    def model_names(self) -> tuple[str, ...]:
        return ENCODER_NAME, LEXICON_NAME, self.classifier.name

    def translate(self, text: str, outline: Outline) -> Part:
        return translate(text, outline, self.models.lexicon)

    def index_entries(self, part: Part) -> list[Entry]:
        return index_entries(part, self.models.lexicon)

    def retrieve(self, part: Part, search: Search) -> list[Candidate]:
        return retrieve(part, self.models.lexicon, search)

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]:
        lexicon, encode = self.models.lexicon, self.models.encode
        return classify(part, read, candidates, sources, lexicon, self.classifier, encode)

    def merge(self, runs: Iterable[Run], characters: int) -> list[Run]:
        return without_echoes(merge(runs), characters, self.classifier.thresholds)


def require_method(name: str) -> None:
    if name != DefaultMethod.name:
        raise InvalidInput(f"there is no method {name!r}; the methods are: {DefaultMethod.name}")


def choose_method(name: str, models: Models) -> Method:
    require_method(name)
    return DefaultMethod(models, Classifier.load(models.settings.classifier))
