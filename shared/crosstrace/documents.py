"""The values that pass between the stages."""

import hashlib
import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from crosstrace.arrays import Ints
from crosstrace.errors import CrosstraceError, InvalidInput
from crosstrace.layout import Layout, Unchecked
from crosstrace.text.span import Span, covered
from crosstrace.text.view import normal_text

Role = Literal["reference", "template", "submission"]
#: What a source is to a submission. A `draft` is its author's in the same assignment, `own` is
#: its author's from elsewhere, and a `peer` is any other submission.
Relation = Literal["reference", "template", "peer", "draft", "own"]

# An author and an assignment are indexed, and PostgreSQL's keys are bounded.
_LONGEST_NAME, _LONGEST_LABEL, _LONGEST_KEY = 1000, 2000, 500
# A database holds neither NUL nor half a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# A copy with a word changed here and there is still a copy.
_VERBATIM_SHARE = 0.9


def clean_name(name: str) -> str:
    return _UNSTORABLE.sub("\ufffd", name)[-_LONGEST_NAME:] or "unnamed"


@dataclass(frozen=True)
class Label:
    """What the one who hands a document in says about it. A blank value is none."""

    title: str | None = None
    author: str | None = None
    url: str | None = None
    assignment: str | None = None

    def __post_init__(self) -> None:
        for name, given in asdict(self).items():
            value = " ".join((given or "").split())
            longest = _LONGEST_KEY if name in ("author", "assignment") else _LONGEST_LABEL
            if len(value) > longest or _UNSTORABLE.search(value):
                raise InvalidInput(f"the {name} must be text of up to {longest:,} characters")
            object.__setattr__(self, name, value or None)

    def over(self, other: "Label") -> "Label":
        """With the other's values where this has none."""
        return Label(**asdict(other) | {name: v for name, v in asdict(self).items() if v})


NO_LABEL = Label()


@dataclass(frozen=True)
class File:
    """A document as it was handed in. For an entry of an archive, `path` goes on inside that."""

    path: Path
    name: str
    data: bytes = field(repr=False)
    label: Label = NO_LABEL

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def labelled(self, label: Label) -> "File":
        return replace(self, label=self.label.over(label))

    def as_source(self, label: Label) -> "File":
        """A source's name is its file name, wherever that lay."""
        name = (
            self.name.rpartition("/")[2]
            if self.name.endswith(clean_name(self.path.name))
            else self.name
        )
        return replace(self.labelled(label), name=name)


@dataclass(frozen=True)
class Failure:
    """A file that could not be used, in a run that went on without it."""

    path: Path
    error: CrosstraceError


@dataclass(frozen=True)
class Document:
    """A source or a submission, extracted. `sha256` is that of the file as it was handed in."""

    name: str
    text: str
    sha256: str
    layout: Layout = field(default_factory=Layout)
    label: Label = NO_LABEL

    def read(self, span: Span) -> str:
        return span.cut(self.text)


@dataclass(frozen=True)
class Source:
    """A document in a library. `language` is the one that most of it is in."""

    id: str
    name: str
    language: str
    characters: int
    sentences: int
    title: str | None = None
    author: str | None = None
    url: str | None = None
    assignment: str | None = None
    role: Role = "reference"

    @classmethod
    def of(
        cls, id_: str, document: Document, sentences: "Part", role: Role = "reference"
    ) -> "Source":
        sizes = len(document.text), len(sentences.spans)
        return cls(
            id_, document.name, sentences.language, *sizes, **asdict(document.label), role=role
        )


def require_assignment(role: Role, label: Label) -> None:
    if role == "template" and not label.assignment:
        raise InvalidInput("a template belongs to an assignment, so name one")


def relation_of(source: Source, label: Label) -> Relation:
    """No author equals nobody, and no assignment equals none."""
    if source.role != "submission":
        return source.role
    if label.author is None or source.author != label.author:
        return "peer"
    return "draft" if label.assignment and source.assignment == label.assignment else "own"


class SentenceText(NamedTuple):
    span: Span
    language: str
    #: Normalised.
    text: str


@dataclass(frozen=True)
class Outline:
    """Where a document's sentences are, as rows of (start, end), and the language of each."""

    spans: Ints
    languages: tuple[str, ...]
    unchecked: tuple[Unchecked, ...]
    #: The numbers of the sentences that are the assignment's template, and so not searched.
    skipped: frozenset[int] = frozenset()

    @property
    def language(self) -> str:
        return _main_language(self.spans, self.languages)

    def sentences(self, text: str) -> list[SentenceText]:
        """One that is skipped keeps its place, and has no text."""
        rows = enumerate(zip(map(Span._make, self.spans.tolist()), self.languages, strict=True))
        return [
            SentenceText(span, language, "" if at in self.skipped else normal_text(span.cut(text)))
            for at, (span, language) in rows
        ]


def _main_language(spans: Ints, languages: tuple[str, ...]) -> str:
    lengths: Counter[str] = Counter()
    for language, (start, end) in zip(languages, spans.tolist(), strict=True):
        lengths[language] += end - start
    return lengths.most_common(1)[0][0]


class Sentence(NamedTuple):
    span: Span
    language: str
    tokens: Ints
    spellings: Ints


@dataclass(frozen=True)
class Part:
    """Consecutive sentences of a document, as the lexicon's tokens.

    Sentences keep their numbers and offsets in the whole document; this part begins with
    number `first`. Its n-th sentence has the tokens from `bounds[n]` to `bounds[n + 1]`.
    """

    first: int
    spans: Ints
    languages: tuple[str, ...]
    tokens: Ints
    spellings: Ints
    bounds: Ints

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.languages))

    @property
    def span(self) -> Span:
        return Span(int(self.spans[0, 0]), int(self.spans[-1, 1]))

    @property
    def language(self) -> str:
        """The language of most of the text."""
        return _main_language(self.spans, self.languages)

    def sentence(self, number: int) -> Sentence:
        at = number - self.first
        tokens = slice(self.bounds[at], self.bounds[at + 1])
        span = Span(*self.spans[at].tolist())
        return Sentence(span, self.languages[at], self.tokens[tokens], self.spellings[tokens])

    def split(self, size: int, overlap: int = 0) -> list["Part"]:
        """Parts of `size` sentences, each followed by the first `overlap` of the next."""
        starts = range(0, max(len(self.languages) - overlap, 1), size)
        return [self._slice(start, start + size + overlap) for start in starts]

    def _slice(self, start: int, end: int) -> "Part":
        bounds = self.bounds[start : end + 1]
        tokens = slice(bounds[0], bounds[-1])
        return Part(
            self.first + start,
            self.spans[start:end],
            self.languages[start:end],
            self.tokens[tokens],
            self.spellings[tokens],
            bounds - bounds[0],
        )

    def pack(self) -> bytes:
        """Little-endian 32-bit words. This is part of the library's format."""
        languages = np.array(self.languages, dtype="S4").view("<u4")
        head = np.array([self.first, len(languages)])
        arrays = (head, self.spans, languages, self.bounds, self.tokens, self.spellings)
        return b"".join(array.astype("<u4").tobytes() for array in arrays)

    @classmethod
    def unpack(cls, packed: bytes) -> "Part":
        words = np.frombuffer(packed, dtype="<i4")
        first, count = words[:2].tolist()
        languages = words[2 + 2 * count : 2 + 3 * count].view("S4").tolist()
        tokens, spellings = words[3 + 4 * count :].reshape(2, -1)
        return cls(
            first,
            words[2 : 2 + 2 * count].reshape(count, 2),
            tuple(map(bytes.decode, languages)),
            tokens,
            spellings.view("<u4"),
            words[2 + 3 * count : 3 + 4 * count],
        )


class Candidate(NamedTuple):
    """A sentence of the submission, and a source's sentence that it may come from."""

    sentence: int
    source: str
    source_sentence: int
    #: In the search, for a method whose classifier asks.
    rank: int = 0
    score: float = 0


class Pair(NamedTuple):
    """Text in the submission, and the text of a source that it corresponds to."""

    submission: Span
    source: Span

    def hull(self, other: "Pair") -> "Pair":
        return Pair(self.submission.hull(other.submission), self.source.hull(other.source))


@dataclass(frozen=True)
class Run:
    """An unbroken alignment between the submission and one source."""

    source: str
    extent: Pair
    confidence: float
    language: str
    source_language: str
    #: The aligned sentences, in order.
    pairs: tuple[Pair, ...]
    #: The spans of the submission that repeat the source word for word.
    copied: tuple[Span, ...]
    #: Whether it repeats so many words, or word pairs of a short answer, as to need no other
    #: evidence.
    is_decisive: bool = False
    relation: Relation = "reference"
    #: Whether the submission's side, and the source's, have quotation marks. It is kept since the
    #: source may be erased.
    has_marks: tuple[bool, bool] = (False, False)

    @property
    def is_verbatim(self) -> bool:
        return covered(self.copied) >= _VERBATIM_SHARE * self.extent.submission.length
