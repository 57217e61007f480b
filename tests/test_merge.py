from dataclasses import replace
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from crosstrace.documents import Pair, Run
from crosstrace.models.classifier import Thresholds
from crosstrace.stages.merge import merge, one_source_each, without_echoes
from crosstrace.text.span import Span


def run(source, start, source_start, length=300):
    extent = Pair(Span(start, start + length), Span(source_start, source_start + length))
    return Run(source, extent, 0.9, "en", "de", (extent,), ())


OFFSETS = st.integers(0, 5000)
RUNS = st.lists(st.builds(run, st.sampled_from("ab"), OFFSETS, OFFSETS, st.integers(20, 900)))


def test_a_passage_that_two_parts_share_is_one_match():
    [merged] = merge([run("a", 0, 1000, 600), run("a", 400, 1400, 600)])
    assert merged.extent == Pair(Span(0, 1000), Span(1000, 2000))


def test_neighbours_from_distant_places_of_a_source_stay_apart():
    assert len(merge([run("a", 0, 0), run("a", 301, 5000)])) == 2


def test_pereiras_fourth_rule_keeps_the_longest_source_but_never_hides_a_peer_behind_a_draft():
    short, long = run("a", 0, 0), run("b", 100, 0, 900)
    draft = replace(run("c", 0, 0, 2000), relation="draft")
    assert set(one_source_each([short, long, draft])) == {long, draft}


@given(RUNS)
def test_no_source_changes_what_another_source_matches(runs):
    alone = merge(each for each in runs if each.source == "a")
    assert [each for each in merge(runs) if each.source == "a"] == alone


@given(RUNS)
def test_the_order_in_which_parts_finish_does_not_matter(runs):
    assert set(merge(runs)) == set(merge(reversed(runs)))


@given(RUNS)
def test_aligned_pairs_lie_in_order_inside_their_match(runs):
    for each in merge(runs):
        assert all(each.extent.hull(pair) == each.extent for pair in each.pairs)
        assert all(a.submission.end <= b.submission.start for a, b in pairwise(each.pairs))


def test_a_lone_sentence_inside_a_sure_match_is_dropped_only_among_library_sources():
    halves = run("a", 0, 0, 500).extent, run("a", 500, 500, 500).extent
    whole = replace(run("a", 0, 0, 1000), pairs=halves, confidence=0.99)
    lone = run("b", 100, 0)
    for other in replace(lone, relation="peer"), replace(lone, is_decisive=True):
        assert without_echoes([whole, other], 5000, False, Thresholds()) == [whole, other]
    assert without_echoes([whole, lone], 5000, False, Thresholds()) == [whole]
    assert lone in without_echoes([replace(whole, relation="own"), lone], 5000, False, Thresholds())
