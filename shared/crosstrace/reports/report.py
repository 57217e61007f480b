"""A report gives evidence, and no verdict."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from crosstrace.documents import Pair, Relation
from crosstrace.layout import Flag, Unchecked
from crosstrace.result import Searched
from crosstrace.text.span import Span, joined
from crosstrace.text.view import visible_length

Kind = Literal["verbatim", "paraphrase", "translation"]
Rule = Literal["template", "quotation", "bibliography", "own_draft", "stock", "small"]

ERASED_SOURCE = "(source erased)"
#: A match of fewer words is small, unless a reviewer sets another number.
SMALL_WORDS = 8


@dataclass(frozen=True)
class Translated:
    """A sentence of a passage, and a machine's English for it."""

    start: int
    end: int
    english: str


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    language: str
    text: str
    #: Empty for a format without pages.
    pages: tuple[int, ...]
    #: Only on request.
    translation: tuple[Translated, ...] = field(default=(), kw_only=True)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True)
class SourcePassage(Passage):
    """Its text is empty if the source was erased, or the reader may not see it."""

    id: str
    name: str
    relation: Relation
    title: str | None = None
    author: str | None = None
    url: str | None = None
    assignment: str | None = None


@dataclass(frozen=True)
class Match:
    id: str
    kind: Kind
    confidence: float
    #: Why the match does not count towards the similarity, if it does not.
    excluded: Rule | Literal["reviewer"] | None
    submission: Passage
    source: SourcePassage
    #: The sentences that correspond, in order.
    pairs: tuple[Pair, ...]
    #: The rules that it falls under, whether or not they are in force.
    rules: tuple[Rule, ...] = ()
    #: Of the reviewer who last decided on it.
    note: str | None = None


@dataclass(frozen=True)
class SourceShare:
    """`share` is that of the matches that count. Several sources may have the same passage."""

    id: str
    name: str
    relation: Relation
    share: float
    excluded_share: float
    matches: int


@dataclass(frozen=True)
class Report:
    name: str
    sha256: str
    received_at: datetime
    #: As extracted. Offsets in the submission count its code points.
    text: str = field(repr=False)
    language: str
    matches: tuple[Match, ...]
    unchecked: tuple[Unchecked, ...]
    #: Signs of disguise.
    flags: tuple[Flag, ...]
    searched: Searched
    author: str | None = None
    assignment: str | None = None
    #: The rules that a reviewer has turned off.
    rules_off: tuple[Rule, ...] = ()
    small_words: int = SMALL_WORDS
    #: Of a report that is stored.
    id: str | None = None
    version: int = 1
    versions: int = 1
    is_held: bool = False
    #: If a machine translation of the passages was asked for.
    translation_model: str | None = None

    @property
    def characters(self) -> int:
        return len(self.text)

    @property
    def complete(self) -> bool:
        return not self.unchecked

    @cached_property
    def similarity(self) -> float:
        """The share of the text that lies in matches that are not excluded."""
        return self._share(match for match in self.matches if not match.excluded)

    @cached_property
    def excluded_share(self) -> float:
        """The share that lies only in matches that are excluded."""
        return self._share(self.matches) - self.similarity

    @cached_property
    def sources(self) -> tuple[SourceShare, ...]:
        """The largest share first."""
        by_source = defaultdict(list)
        for match in self.matches:
            by_source[match.source.id].append(match)
        shares = []
        for id_, matches in by_source.items():
            share, source = self._share(m for m in matches if not m.excluded), matches[0].source
            excluded = self._share(matches) - share
            shares.append(
                SourceShare(id_, source.name, source.relation, share, excluded, len(matches))
            )
        return tuple(
            sorted(shares, key=lambda each: (-each.share, -each.excluded_share, each.name))
        )

    def _share(self, matches: Iterable[Match]) -> float:
        """Of the characters that a reader sees, so that padding dilutes nothing."""
        spans: list[Span] = joined(match.submission.span for match in matches)
        length = sum(visible_length(span.cut(self.text)) for span in spans)
        return min(length / self._visible, 1.0) if length else 0.0

    @cached_property
    def _visible(self) -> int:
        return visible_length(self.text)
