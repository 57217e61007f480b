"""Adds a machine translation to a report's passages, for a reviewer who cannot read them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from crosstrace.documents import SentenceText
from crosstrace.models.loader import Models
from crosstrace.reports.report import Passage, Report, Translated
from crosstrace.stages.neural_translation import Translations, english_of, known_of
from crosstrace.text.sentences import split_sentences
from crosstrace.text.span import Span
from crosstrace.text.view import normalise

_Passage = TypeVar("_Passage", bound=Passage)
#: A source's id, or the report's for its submission. That is empty if it is not stored.
_Known = Callable[[str], Translations]


def translated(report: Report, models: Models, known: _Known) -> Report:
    english = {i: english_of(own, models, known(i)) for i, own in foreign_sentences(report).items()}
    return _with_english(report, models.settings.translation_model, english)


def with_known_translations(report: Report, model: str, known: _Known) -> Report:
    english = {i: known_of(own, known(i)) for i, own in foreign_sentences(report).items()}
    return _with_english(report, model, english)


def with_translations_of(report: Report, other: Report) -> Report:
    """`other` is the same report, translated."""
    english: dict[str, dict[Span, str]] = defaultdict(dict)
    for id_, passage in _passages(other):
        english[id_] |= {Span(each.start, each.end): each.english for each in passage.translation}
    return replace(_with_english(report, "", english), translation_model=other.translation_model)


def foreign_sentences(report: Report) -> dict[str, list[SentenceText]]:
    """By document."""
    sentences: dict[str, list[SentenceText]] = defaultdict(list)
    for id_, passage in _passages(report):
        sentences[id_] += _sentences(passage)
    return sentences


def _passages(report: Report) -> Iterator[tuple[str, Passage]]:
    for match in report.matches:
        yield report.id or "", match.submission
        yield match.source.id, match.source


def _sentences(passage: Passage) -> Iterator[SentenceText]:
    """None of a passage that the reader may not see, since that has no text."""
    if passage.language != "en":
        view = normalise(passage.text)
        for span in split_sentences(view.text, Span(0, len(view.text)), passage.language):
            place = Span(*(passage.start + offset for offset in view.original(span)))
            yield SentenceText(place, passage.language, span.cut(view.text))


def _with_english(report: Report, model: str, english: Mapping[str, Mapping[Span, str]]) -> Report:
    def filled(id_: str, passage: _Passage) -> _Passage:
        known, spans = english.get(id_, {}), (each.span for each in _sentences(passage))
        translation = tuple(Translated(*span, known[span]) for span in spans if span in known)
        return replace(passage, translation=translation)

    matches = (
        replace(
            match,
            submission=filled(report.id or "", match.submission),
            source=filled(match.source.id, match.source),
        )
        for match in report.matches
    )
    return replace(report, matches=tuple(matches), translation_model=model)
