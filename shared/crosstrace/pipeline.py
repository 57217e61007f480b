"""The stages, called in turn."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

from crosstrace.documents import Candidate, Document, Label, Outline, Part, Run, relation_of
from crosstrace.indexes.protocol import Search
from crosstrace.layout import Unchecked
from crosstrace.methods.protocol import Analyser, Method
from crosstrace.result import Result
from crosstrace.shelf import Shelf
from crosstrace.sources import Sources
from crosstrace.stages.language_id import identify_languages, unmatched
from crosstrace.stages.neural_translation import UNSTORED, Translations
from crosstrace.stages.templates import blanked, find_templates, without_templates
from crosstrace.text.languages import MATCHABLE
from crosstrace.text.quotations import has_quotation_marks
from crosstrace.text.span import Span
from crosstrace.threads import map_in_order

# A submission is checked in parts, so that no task is long. They overlap by enough for a passage
# that one of them cuts to be plain in the other.
_PART_SENTENCES, _PART_OVERLAP = 240, 8
_NO_TEMPLATES: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True)
class Prepared:
    """A document after the stages that sources and submissions share."""

    document: Document
    sentences: Part
    unchecked: tuple[Unchecked, ...]
    #: Where it has its assignment's template.
    templates: tuple[Run, ...] = ()


def prepare(
    document: Document,
    method: Analyser,
    templates: Mapping[str, str] = _NO_TEMPLATES,
    known: Translations = UNSTORED,
) -> Prepared:
    text = document.text
    outline, runs = set_templates_aside(text, identify_languages(text), templates)
    unchecked = document.layout.unread + outline.unchecked + beyond_reach(text, outline, method)
    return Prepared(document, method.translate(text, outline, known), unchecked, runs)


def check(submission: Prepared, shelf: Shelf, method: Method, threads: int = 1) -> Result:
    document = submission.document
    read = blanked(document.read, submission.templates)

    def find_runs(part: Part) -> list[Run]:
        candidates = retrieve(part, shelf.searches, method)
        return classify(part, read, document.label, candidates, shelf.sources, method)

    found = map_in_order(find_runs, submission_parts(submission.sentences), threads)
    is_pair = shelf.searches[0].is_pair
    runs = method.merge((run for runs in found for run in runs), len(document.text), is_pair)
    return Result(
        unchecked=submission.unchecked,
        runs=(*submission.templates, *runs),
        searched=shelf.searched,
        language=submission.sentences.language,
    )


def set_templates_aside(
    text: str, outline: Outline, templates: Mapping[str, str]
) -> tuple[Outline, tuple[Run, ...]]:
    """The outline without the templates' sentences, and where those are."""
    if not templates:
        return outline, ()
    runs = find_templates(text, outline.language, templates)
    return without_templates(outline, runs), runs


def beyond_reach(text: str, outline: Outline, method: Analyser) -> tuple[Unchecked, ...]:
    """Text that another method could have matched across languages, and this one cannot."""
    foreign = MATCHABLE.intersection(outline.languages) - {"en"}
    lacking = foreign and foreign.difference(method.languages)
    return unmatched(text, outline, lacking, "by this method") if lacking else ()


def retrieve(part: Part, searches: Iterable[Search], method: Method) -> list[Candidate]:
    return [candidate for search in searches for candidate in method.retrieve(part, search)]


def classify(
    part: Part,
    read: Callable[[Span], str],
    label: Label,
    candidates: Sequence[Candidate],
    sources: Sources,
    method: Method,
) -> list[Run]:
    """Each run also gets what its exclusions depend on, since its source may later be erased."""

    def placed(run: Run) -> Run:
        ours, theirs = read(run.extent.submission), sources.text(run.source, run.extent.source)
        marks = has_quotation_marks(ours), has_quotation_marks(theirs)
        return replace(run, relation=relation_of(sources.about(run.source), label), has_marks=marks)

    return list(map(placed, method.classify(part, read, candidates, sources)))


def submission_parts(sentences: Part) -> list[Part]:
    return sentences.split(_PART_SENTENCES, _PART_OVERLAP)


def doubts_from_source(characters: int, unchecked: Iterable[Unchecked]) -> tuple[Unchecked, ...]:
    """What cannot be read in a comparison's only source leaves all of the submission in doubt."""
    whole = Span(0, characters)
    return tuple(
        dict.fromkeys(Unchecked(whole, u.reason, f"in the source, {u.detail}") for u in unchecked)
    )
