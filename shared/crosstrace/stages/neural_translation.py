"""Neural translation: sentences to English text, each only once for a stored document."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from crosstrace.documents import SentenceText
from crosstrace.models.loader import Models
from crosstrace.text.span import Span

# Translated and saved together: enough to fill the model's batches, and a minute or two of a core.
_SLICE_CHARACTERS = 50_000


class Translations(Protocol):
    """What one model has made of one document's sentences."""

    def load(self, within: Span) -> Mapping[Span, str]: ...

    def save(self, english: Mapping[Span, str]) -> None: ...


class Unstored:
    """For a document that is in no library."""

    def load(self, within: Span) -> Mapping[Span, str]:
        return {}

    def save(self, english: Mapping[Span, str]) -> None:
        pass


UNSTORED = Unstored()


def in_english(sentences: Sequence[SentenceText], models: Models, known: Translations) -> list[str]:
    """A sentence in a language that the model does not read stays as it is."""
    english = english_of(sentences, models, known)
    return [english.get(each.span, each.text) if each.text else "" for each in sentences]


def english_of(
    sentences: Sequence[SentenceText], models: Models, known: Translations
) -> dict[Span, str]:
    english = dict(known_of(sentences, known))
    for waiting in _slices(sentences, english, models):
        english |= _translate(waiting, models, known)
    return english


def translate_slice(sentences: Sequence[SentenceText], models: Models, known: Translations) -> bool:
    """For a task that must not be long. Returns whether there was anything left to translate."""
    waiting = next(_slices(sentences, known_of(sentences, known), models), None)
    return bool(waiting and _translate(waiting, models, known))


def known_of(sentences: Sequence[SentenceText], known: Translations) -> Mapping[Span, str]:
    spans = [sentence.span for sentence in sentences]
    return known.load(min(spans).hull(max(spans, key=lambda span: span.end))) if spans else {}


def _slices(
    sentences: Sequence[SentenceText], english: Mapping[Span, str], models: Models
) -> Iterator[list[SentenceText]]:
    foreign = [s for s in sentences if s.text and s.language != "en" and s.span not in english]
    waiting, size = [], 0
    # Sentences of one length make the fullest batches.
    for sentence in sorted(set(foreign), key=lambda each: (len(each.text), each)):
        if sentence.language in models.translation_family.languages:
            waiting.append(sentence)
            if (size := size + len(sentence.text)) >= _SLICE_CHARACTERS:
                yield waiting
                waiting, size = [], 0
    if waiting:
        yield waiting


def _translate(waiting: list[SentenceText], models: Models, known: Translations) -> dict[Span, str]:
    texts = models.translator.translate([(s.language, " ".join(s.text.split())) for s in waiting])
    english = {sentence.span: text for sentence, text in zip(waiting, texts, strict=True)}
    known.save(english)
    return english
