"""Language ID: the language of each paragraph, and then its sentences."""

import random
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import regex

from crosstrace.documents import Outline
from crosstrace.formats.limits import FEWEST_WORDS
from crosstrace.layout import Unchecked
from crosstrace.text.guess import guess_language
from crosstrace.text.languages import MATCHABLE, UNDETERMINED
from crosstrace.text.sentences import split_sentences
from crosstrace.text.span import Span
from crosstrace.text.view import normalise
from crosstrace.text.words import count_words

# Pereira (2010), section 3.1: ten random chunks of 1,000 characters vote, and seven decide.
_VOTES, _CHUNK, _MAJORITY = 10, 1000, 7
# A paragraph overrides the vote only when fastText is sure of it, or it is long and likely.
_CLEAR_PROBABILITY, _CLEAR_BYTES = 0.7, 50
# fastText gives tables and lists of names any label at all, at low probabilities.
_LIKELY = 0.5
# More of a paragraph than this does not change its label.
_SAMPLE = 400
# And this much of a chunk's or a sample's middle will do, if it plainly has the expected language.
_GLANCE = 80

# A blank line, or a line end after a full stop. Text without either is cut at a full stop too,
# since the languages in it may still be mixed.
_BREAK = regex.compile(r"\n(?:\s*\n|(?<=\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']? *\n))")
_FULL_STOP = regex.compile(r"(?<=\p{L}{4}|\p{Han})\p{Sentence_Terminal} +|。")
_LONGEST_PARAGRAPH = 1000


def identify_languages(text: str) -> Outline:
    view = normalise(text)
    usual = _vote(view.text)
    labelled = [(_language_of(span.cut(view.text), usual), span) for span in _paragraphs(view.text)]
    spans: list[Span] = []
    languages: list[str] = []
    for language, group in groupby(labelled, key=lambda pair: pair[0]):
        paragraphs = [span for _, span in group]
        sentences = split_sentences(view.text, paragraphs[0].hull(paragraphs[-1]), language)
        spans += sentences
        languages += [language] * len(sentences)
    rows = np.array(spans, dtype=np.int64).reshape(-1, 2)
    outline = Outline(view.original_spans(rows), tuple(languages), ())
    foreign = set(languages) - MATCHABLE - {UNDETERMINED}
    return replace(outline, unchecked=unmatched(text, outline, foreign)) if foreign else outline


def unmatched(
    text: str, outline: Outline, languages: Collection[str], how: str = ""
) -> tuple[Unchecked, ...]:
    """The text in these languages, if there is enough of it to be sure of."""
    stretches = []
    for language, group in groupby(outline.sentences(text), key=lambda each: each.language):
        if language in languages and (own := [each for each in group if each.text]):
            words = sum(count_words(each.text) for each in own)
            stretches.append((language, own[0].span.hull(own[-1].span), words))
    if sum(words for _, _, words in stretches) < FEWEST_WORDS:
        return ()
    return tuple(
        Unchecked(
            span,
            "unsupported_language",
            f"text in '{language}' cannot be matched across languages {how}".strip(),
        )
        for language, span, _ in stretches
    )


def _vote(text: str) -> str:
    """The document's usual language. One that cannot be matched needs a clear majority."""
    chance = random.Random(0)
    starts = Counter(chance.randint(0, max(len(text) - _CHUNK, 0)) for _ in range(_VOTES))
    votes: Counter[str] = Counter()
    for start, times in starts.items():
        chunk = text[start : start + _CHUNK]
        leader = max(votes, key=votes.__getitem__, default=UNDETERMINED)
        language, probability = _guess(chunk, leader)
        if language in MATCHABLE or probability >= _LIKELY:
            votes[language] += times
        if language in MATCHABLE and votes[language] > _VOTES / 2:
            break
    for language, count in votes.most_common():
        if language in MATCHABLE or count >= _MAJORITY:
            return language
    return UNDETERMINED


def _language_of(paragraph: str, usual: str) -> str:
    sample = paragraph[:_SAMPLE].strip()
    if len(sample.encode()) < _CLEAR_BYTES:
        return usual
    language, probability = _guess(sample, usual)
    is_clear = probability >= _CLEAR_PROBABILITY or (
        probability >= _LIKELY and count_words(sample) >= FEWEST_WORDS
    )
    return language if is_clear else usual


def _guess(text: str, expected: str) -> tuple[str, float]:
    if len(text) > _GLANCE * 3 // 2:
        language, probability = guess_language(text[(len(text) - _GLANCE) // 2 :][:_GLANCE])
        if language == expected and probability >= _CLEAR_PROBABILITY:
            return language, probability
    return guess_language(text)


def _paragraphs(text: str) -> Iterator[Span]:
    start = 0
    for end in (*(found.end() for found in _BREAK.finditer(text)), len(text)):
        while end - start > _LONGEST_PARAGRAPH and (
            stop := _FULL_STOP.search(text, start + _SAMPLE, end - _CLEAR_BYTES)
        ):
            yield Span(start, stop.end())
            start = stop.end()
        yield Span(start, end)
        start = end
