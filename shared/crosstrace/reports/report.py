"""A report gives evidence, and no verdict."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Literal

from crosstrace.documents import Document, Pair, Run
from crosstrace.errors import SourceRemoved
from crosstrace.layout import Flag, Unchecked
from crosstrace.sources import Sources
from crosstrace.text.disguises import find_disguises
from crosstrace.text.languages import same_language
from crosstrace.text.span import Span, covered, joined
from crosstrace.text.view import visible_length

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
    #: Empty for a format without pages.
    pages: tuple[int, ...]

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True)
class SourcePassage(Passage):
    id: str
    name: str
    title: str | None = None
    author: str | None = None
    url: str | None = None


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
    #: As extracted. Offsets in the submission count its code points.
    text: str = field(repr=False)
    matches: tuple[Match, ...]
    unchecked: tuple[Unchecked, ...]
    #: Signs of disguise.
    flags: tuple[Flag, ...]
    searched: Searched

    @property
    def characters(self) -> int:
        return len(self.text)

    @cached_property
    def similarity(self) -> float:
        """The share of the text that lies in matches that are not excluded."""
        return self.share(m.submission.span for m in self.matches if m.excluded is None)

    def share(self, spans: Iterable[Span]) -> float:
        """Of the characters that a reader sees, so that padding dilutes nothing."""
        length = sum(visible_length(span.cut(self.text)) for span in joined(spans))
        return min(length / self._visible, 1.0) if length else 0.0

    @cached_property
    def _visible(self) -> int:
        return visible_length(self.text)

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
    layout, layout_of = submission.layout, cache(sources.layout)

    def match(run: Run) -> Match:
        ours, theirs = run.extent
        # The match still counts: removing a source does not make a submission more original.
        source = SourcePassage(*theirs, run.source_language, "", (), run.source, REMOVED_SOURCE)
        if about := described.get(run.source):
            with suppress(SourceRemoved):
                source = replace(
                    source,
                    text=sources.text(run.source, theirs),
                    pages=layout_of(run.source).pages(theirs),
                    name=about.name,
                    title=about.title,
                    author=about.author,
                    url=about.url,
                )
        return Match(
            kind=_kind(run),
            confidence=round(run.confidence, 3),
            excluded=None,
            submission=Passage(*ours, run.language, submission.read(ours), layout.pages(ours)),
            source=source,
            pairs=run.pairs,
        )

    matches = sorted(map(match, runs), key=lambda m: (m.submission.span, m.source.name))
    return Report(
        name=submission.name,
        sha256=submission.sha256,
        text=submission.text,
        matches=tuple(matches),
        unchecked=tuple(
            replace(each, pages=layout.pages(each.span)) if each.span.length else each
            for each in unchecked
        ),
        flags=tuple(find_disguises(submission.text, layout)),
        searched=searched,
    )


def _kind(run: Run) -> Kind:
    if covered(run.copied) >= _VERBATIM_SHARE * run.extent.submission.length:
        return "verbatim"
    return "paraphrase" if same_language(run.language, run.source_language) else "translation"
