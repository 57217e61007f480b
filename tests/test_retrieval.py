"""What else a library holds does not hide a source."""

import random

import numpy as np
import pytest

from crosstrace import Library
from crosstrace.stages.classification.rivals import rivalry
from topics import document, essay, innocent, sentences, source, write


@pytest.mark.parametrize(
    ("language", "source_language"), [("en", "de"), ("de", "en"), ("de", "es"), ("es", "zh")]
)
def test_sources_in_the_submissions_language_do_not_crowd_out_a_translated_one(
    models, tmp_path, language, source_language
):
    chance = random.Random(0)
    for number in range(40):
        # Each has most of the words of one sentence, which is more than any translation has.
        words = sentences("bees", "source", language)[number % 4].rstrip(".").split()
        jumbles = (" ".join(chance.sample(words, len(words) - 2)).capitalize() for _ in range(3))
        text = f"{innocent('sleep', language)} {'. '.join(jumbles)}."
        write(tmp_path / "sources" / f"{number}.txt", text)
    write(tmp_path / "sources" / "bees.txt", source("bees", source_language))
    with Library(tmp_path / "library") as library:
        library.add(tmp_path / "sources")
        matches = library.check(document(source("bees", language))).matches
    assert [m.source.text for m in matches if m.kind == "translation"] == [
        source("bees", source_language)
    ]


def test_a_source_that_the_library_has_many_times_is_as_sure_as_one(models, tmp_path):
    confidences = []
    with Library(tmp_path / "library") as library:
        for count in 1, 6:
            library.add(*(write(tmp_path / f"{n}.txt", source("bees", "en")) for n in range(count)))
            confidences.append(
                [m.confidence for m in library.check(document(essay("bees", "de"))).matches]
            )
    assert confidences[1] == pytest.approx(confidences[0] * 6, abs=0.002)


def test_a_rival_is_the_second_best_other_text_among_those_that_compete():
    sources = np.array([0, 0, 1, 2, 3, 4, 5, 0])
    log_odds = np.array([3, 2, 3, 1, 1, -1, 2.5, -2], dtype=np.float32)
    groups = np.array([0, 0, 0, 0, 0, 0, 0, 1])
    found = rivalry(groups, sources, log_odds, sources != 5)
    # Source 1 has the same sentence as source 0, and source 3 as source 2.
    assert found[[0, 6, 7]].tolist() == [-1, -6, -6]
