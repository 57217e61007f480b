import json
import math

import pytest

from crosstrace.errors import Damaged
from crosstrace.evaluation.annotations import Annotation, read_annotations, render_annotations
from crosstrace.evaluation.measures import evaluate
from crosstrace.text.span import Span


def marked(start, end, source_start=None, source="s.txt", language=None):
    source_start = start if source_start is None else source_start
    source_span = Span(source_start, source_start + end - start)
    return Annotation("e.txt", Span(start, end), source, source_span, language)


def test_the_measures_are_those_of_pan():
    cases = [marked(0, 100), marked(1000, 2000)]
    found = [marked(0, 40), marked(60, 140), marked(5000, 5100)]
    scores = evaluate(cases, found).overall
    assert scores.recall == pytest.approx((0.8 + 0) / 2)
    assert scores.precision == pytest.approx((1 + 0.5 + 0) / 3)
    assert scores.granularity == 2
    assert scores.plagdet == pytest.approx(2 * 0.4 * 0.5 / 0.9 / math.log2(3))


@pytest.mark.parametrize("wrong", [marked(0, 100, 500), marked(0, 100, source="other.txt")])
def test_a_detection_must_be_right_in_the_source_too(wrong):
    assert evaluate([marked(0, 100)], [wrong]).overall.plagdet == 0


def test_finding_nothing_is_perfect_only_where_there_is_nothing():
    assert evaluate([], []).overall.plagdet == 1
    assert evaluate([marked(0, 100)], []).overall.plagdet == 0


def test_scores_are_broken_down_by_length_and_language():
    cases = [marked(0, 100, language="de"), marked(1000, 2000, language="fi")]
    result = evaluate(cases, [marked(0, 100)])
    assert {name: s.recall for name, s in result.by_length.items()} == {
        "up to 500": 1,
        "501-1500": 0,
    }
    assert {name: s.plagdet for name, s in result.by_language.items()} == {"de": 1, "fi": 0}


def test_annotations_survive_a_round_trip_with_markup_in_a_name(tmp_path):
    case = marked(5, 50, source='<a href="x">&.txt')
    (tmp_path / "e.xml").write_text(render_annotations("e.txt", "plagiarism", [case]))
    assert read_annotations(tmp_path) == [case]


def test_a_broken_annotation_file_is_named(tmp_path):
    (tmp_path / "e.xml").write_text("<document")
    with pytest.raises(Damaged, match=r"e\.xml"):
        read_annotations(tmp_path)


def test_the_command_prints_the_scores(cli, tmp_path):
    for folder, end in ("truth", 100), ("found", 50):
        (tmp_path / folder).mkdir()
        text = render_annotations("e.txt", "plagiarism", [marked(0, end)])
        (tmp_path / folder / "e.xml").write_text(text)
    arguments = ("evaluate", tmp_path / "truth", tmp_path / "found")
    assert "plagdet      0.6667" in cli(*arguments).stdout
    assert json.loads(cli(*arguments, "--format", "json").stdout)["recall"] == 0.5
