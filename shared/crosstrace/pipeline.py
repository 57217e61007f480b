"""The stages, called in turn."""

from collections.abc import Iterable
from dataclasses import dataclass

from crosstrace.documents import Document, Part, Run
from crosstrace.indexes.protocol import Search
from crosstrace.layout import Unchecked
from crosstrace.methods import Method
from crosstrace.reports.report import Report, Searched, build_report
from crosstrace.sources import Sources
from crosstrace.stages.language_id import identify_languages
from crosstrace.text.span import Span
from crosstrace.threads import map_in_order

# A submission is checked in parts, so that no task is long. They overlap by enough for a passage
# that one of them cuts to be plain in the other.
_PART_SENTENCES, _PART_OVERLAP = 240, 8


@dataclass(frozen=True)
class Prepared:
    """A document after the stages that sources and submissions share."""

    document: Document
    sentences: Part
    unchecked: tuple[Unchecked, ...]


@dataclass(frozen=True)
class Shelf:
    """What a submission is checked against."""

    search: Search
    sources: Sources
    searched: Searched


def prepare(document: Document, method: Method) -> Prepared:
    outline = identify_languages(document.text)
    sentences = method.translate(document.text, outline)
    return Prepared(document, sentences, document.layout.unread + outline.unchecked)


def submission_parts(sentences: Part) -> list[Part]:
    return sentences.split(_PART_SENTENCES, _PART_OVERLAP)


def doubts_from_source(characters: int, unchecked: Iterable[Unchecked]) -> tuple[Unchecked, ...]:
    """What cannot be read in a comparison's only source leaves all of the submission in doubt."""
    whole = Span(0, characters)
    return tuple(
        dict.fromkeys(Unchecked(whole, u.reason, f"in the source, {u.detail}") for u in unchecked)
    )


def check(submission: Prepared, shelf: Shelf, method: Method, threads: int = 1) -> Report:
    document = submission.document

    def find_runs(part: Part) -> list[Run]:
        candidates = method.retrieve(part, shelf.search)
        return method.classify(part, document.read, candidates, shelf.sources)

    found = map_in_order(find_runs, submission_parts(submission.sentences), threads)
    runs = method.merge((run for runs in found for run in runs), len(document.text))
    return build_report(document, runs, submission.unchecked, shelf.sources, shelf.searched)
