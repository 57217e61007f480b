"""A report gives evidence, and no verdict."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from crosstrace.documents import Document, Pair, Run, Unchecked
from crosstrace.errors import SourceRemoved
from crosstrace.sources import Sources
from crosstrace.text.languages import same_language
from crosstrace.text.span import Span, covered

Kind = Literal["verbatim", "paraphrase", "translation"]

REMOVED_SOURCE = "(source removed)"

# A copy with a word changed here and there is still a copy.
_VERBATIM_SHARE = 0.9


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    language: str
    text: str

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True)
class SourcePassage(Passage):
    id: str
    name: str


@dataclass(frozen=True)
class Match:
    kind: Kind
    confidence: float
    #: Why the match does not count towards the similarity, if it does not.
    excluded: str | None
    submission: Passage
    source: SourcePassage
    #: The sentences that correspond, in order.
    pairs: tuple[Pair, ...]


@dataclass(frozen=True)
class Searched:
    """What a check covered, and with what."""

    sources: int
    method: str
    models: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    name: str
    sha256: str
    characters: int
    matches: tuple[Match, ...]
    unchecked: tuple[Unchecked, ...]
    #: Signs of disguise.
    flags: tuple[str, ...]
    searched: Searched

    @property
    def similarity(self) -> float:
        """The share of the text that lies in matches that are not excluded."""
        counted = (match.submission.span for match in self.matches if match.excluded is None)
        return covered(counted) / self.characters

    @property
    def complete(self) -> bool:
        return not self.unchecked


def build_report(
    submission: Document,
    runs: Sequence[Run],
    unchecked: tuple[Unchecked, ...],
    sources: Sources,
    searched: Searched,
) -> Report:
    described = sources.describe({run.source for run in runs})

    def match(run: Run) -> Match:
        ours, theirs = run.extent
        # The match still counts: removing a source does not make a submission more original.
        text, name = "", REMOVED_SOURCE
        if run.source in described:
            with suppress(SourceRemoved):
                text, name = sources.text(run.source, theirs), described[run.source].name
        return Match(
            kind=_kind(run),
            confidence=round(run.confidence, 3),
            excluded=None,
            submission=Passage(*ours, run.language, submission.read(ours)),
            source=SourcePassage(*theirs, run.source_language, text, run.source, name),
            pairs=run.pairs,
        )

    matches = sorted(map(match, runs), key=lambda m: (m.submission.span, m.source.name))
    size = len(submission.text)
    return Report(submission.name, submission.sha256, size, tuple(matches), unchecked, (), searched)


def _kind(run: Run) -> Kind:
    if covered(run.copied) >= _VERBATIM_SHARE * run.extent.submission.length:
        return "verbatim"
    return "paraphrase" if same_language(run.language, run.source_language) else "translation"
