"""The quality gate: seeded essays that mix a source's passage with innocent text on its topic."""

import random
import tomllib
from itertools import product
from pathlib import Path

import pytest

from crosstrace import Library, compare
from crosstrace.evaluation.annotations import Annotation
from crosstrace.evaluation.measures import evaluate
from crosstrace.reports.pan_format import detections
from crosstrace.text.span import Span
from topics import LANGUAGES, TOPICS, document, innocent, join, sentences, source, write

ANSWERS = tomllib.loads((Path(__file__).parent / "data" / "answers.toml").read_text("utf-8"))


@pytest.fixture(scope="module")
def libraries(models, tmp_path_factory):
    opened = {}
    for language in LANGUAGES:
        folder = tmp_path_factory.mktemp(language)
        opened[language] = Library(folder / "library")
        opened[language].add(*(write(folder / f"{t}.txt", source(t, language)) for t in TOPICS))
    return opened


def planted(chance, topic, wording, source_language):
    """An essay with two to four sentences of the source inside an innocent paragraph."""
    language = "en" if wording == "paraphrase" else wording
    length = chance.randint(2, 4)
    start = chance.randint(0, 4 - length)
    taken = join(sentences(topic, "source", wording)[start : start + length], language)
    original = join(
        sentences(topic, "source", source_language)[start : start + length], source_language
    )
    paragraph = sentences(topic, "innocent", language)
    paragraph.insert(chance.randint(0, 3), taken)
    paragraphs = [innocent(other, language) for other in TOPICS if other != topic]
    paragraphs.insert(chance.randint(0, 3), join(paragraph, language))
    text, name = "\n\n".join(paragraphs), f"essay-{chance.random()}"
    at, source_at = text.index(taken), source(topic, source_language).index(original)
    spans = Span(at, at + len(taken)), Span(source_at, source_at + len(original))
    return document(text, name), Annotation(name, spans[0], f"{topic}.txt", spans[1])


@pytest.mark.parametrize(
    ("directions", "kind", "floor"),
    [
        ([(a, b) for a, b in product(LANGUAGES, repeat=2) if a != b], "translation", 0.95),
        ([(a, a) for a in LANGUAGES], "verbatim", 0.99),
        ([("paraphrase", "en")] * 3, "paraphrase", 0.85),
    ],
    ids=["translation", "verbatim", "paraphrase"],
)
def test_planted_passages_are_found(libraries, directions, kind, floor):
    chance, cases, reports = random.Random(1), [], []
    for topic, (wording, source_language) in product(TOPICS, directions):
        essay, case = planted(chance, topic, wording, source_language)
        cases.append(case)
        reports.append(libraries[source_language].check(essay))
    scores = evaluate(cases, [found for report in reports for found in detections(report)]).overall
    assert scores.plagdet >= floor
    assert {match.kind for report in reports for match in report.matches} == {kind}


@pytest.mark.parametrize(("language", "source_language"), list(product(LANGUAGES, repeat=2)))
def test_innocent_text_on_the_same_topics_matches_nothing(libraries, language, source_language):
    essay = document("\n\n".join(innocent(topic, language) for topic in TOPICS))
    report = libraries[source_language].check(essay)
    assert (report.matches, report.similarity, report.complete) == ((), 0, True)


@pytest.mark.parametrize("method", ["default", "thorough"])
@pytest.mark.parametrize("language", ["de", "zh"])
def test_a_reordered_translation_is_one_match(libraries, method, language):
    taken = join([sentences("printing", "source", language)[at] for at in (2, 0, 3, 1)], language)
    text = f"{innocent('bees', language)}\n\n{taken}\n\n{innocent('printing', language)}"
    with Library(libraries["en"].path, method=method) as library:
        [match] = library.check(document(text)).matches
    assert (match.submission.text, match.source.text) == (taken, source("printing", "en"))


def test_two_sources_that_take_turns_are_both_found(libraries):
    turns = zip(sentences("bees", "source", "es"), sentences("sleep", "source", "es"), strict=True)
    text = " ".join(sentence for turn in turns for sentence in turn)
    report = libraries["de"].check(document(text))
    assert {(m.source.name, len(m.pairs)) for m in report.matches} == {
        ("bees.txt", 4),
        ("sleep.txt", 4),
    }


@pytest.mark.parametrize("topic", ANSWERS)
def test_a_short_answer_scores_only_if_it_draws_on_the_source(models, topic):
    original = document(ANSWERS[topic]["source"])
    for kind in "light", "heavy", "independent":
        for answer in ANSWERS[topic][kind]:
            similarity = compare(document(answer), original).similarity
            assert (similarity > 0.15) == (kind != "independent"), answer


def test_a_summary_is_matched_with_all_of_its_source(models):
    original = " ".join(f"{source(t, 'en')} {innocent(t, 'en')}" for t in TOPICS)
    summary = (
        "Honeybees survive the winter in a tight ball around the queen. Early printers made books "
        "look like manuscripts, and many workshops went bankrupt. Tiny bubbles of air are sealed "
        "inside a glacier as the snow turns to ice. Some ski resorts cover the remaining snow."
    )
    [match] = compare(document(summary), document(original)).matches
    assert (match.submission.text, match.source.text) == (summary, original)


def test_compare_and_a_library_of_one_find_what_a_larger_library_finds(libraries, tmp_path):
    essay, case = planted(random.Random(2), "printing", "ru", "de")
    original = write(tmp_path / "printing.txt", source("printing", "de"))
    alone = Library(tmp_path / "library")
    alone.add(original)
    for report in compare(essay, original), alone.check(essay), libraries["de"].check(essay):
        [match] = report.matches
        assert (match.submission.span, match.source.span) == (case.span, case.source_span)
