"""What a check finds, as ids and spans. Text is fetched when a report is shown."""

from dataclasses import dataclass

from pydantic import BaseModel

from crosstrace.documents import Run
from crosstrace.layout import Unchecked
from crosstrace.text.languages import UNDETERMINED


@dataclass(frozen=True)
class Searched:
    """What a check covered, and with what."""

    #: Reference sources and kept submissions together.
    sources: int
    method: str
    models: tuple[str, ...]
    #: The kept submissions among them.
    submissions: int = 0


class Result(BaseModel, frozen=True):
    """Stored as JSON, and so part of the library's format."""

    unchecked: tuple[Unchecked, ...] = ()
    runs: tuple[Run, ...] = ()
    searched: Searched | None = None
    #: Of most of the submission.
    language: str = UNDETERMINED
    #: The source that an import or a kept check ended with: its own, or an earlier twin.
    source: str | None = None
