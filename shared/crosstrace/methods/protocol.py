"""What a method must do."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Protocol

from crosstrace.documents import Candidate, Outline, Part, Run
from crosstrace.indexes.protocol import Entry, Search
from crosstrace.sources import Sources
from crosstrace.stages.neural_translation import Translations
from crosstrace.text.span import Span


class Analyser(Protocol):
    """The stages that a source goes through."""

    @property
    def analysis(self) -> str:
        """Names its own parts and index. Empty if it uses those that every library has."""

    @property
    def languages(self) -> Collection[str]:
        """Those that it can match across."""

    @property
    def is_neural(self) -> bool:
        """Whether `translate` runs the translation model."""

    def translate(self, text: str, outline: Outline, known: Translations) -> Part: ...

    def index_entries(self, part: Part) -> list[Entry]: ...


class Method(Analyser, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def model_names(self) -> tuple[str, ...]: ...

    def retrieve(self, part: Part, search: Search) -> list[Candidate]: ...

    def classify(
        self,
        part: Part,
        read: Callable[[Span], str],
        candidates: Sequence[Candidate],
        sources: Sources,
    ) -> list[Run]: ...

    def merge(self, runs: Iterable[Run], characters: int, is_pair: bool) -> list[Run]: ...
