from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crosstrace.documents import Pair, Run
from crosstrace.stages.classification.alignment import LONGEST_GAP, align
from crosstrace.stages.classification.steps import SHAPES
from crosstrace.stages.merge import merge, one_source_each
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


@given(
    st.dictionaries(
        st.tuples(
            st.integers(0, 1), st.integers(0, 15), st.integers(0, 15), st.sampled_from(SHAPES)
        ),
        st.floats(-3, 6),
        max_size=80,
    )
)
def test_chains_move_forward_and_share_no_sentence_within_a_source(scored):
    rows = [(source, row, shape[0], column, shape[1]) for source, row, column, shape in scored]
    steps, taken = np.array(rows, dtype=int).reshape(-1, 5), []
    for chain in align(steps, np.array(list(scored.values()))):
        for (source, row, rows, column, columns), after in pairwise(steps[chain]):
            assert after[0] == source
            assert 0 <= after[1] - row - rows <= LONGEST_GAP
            assert 0 <= after[3] - column - columns <= LONGEST_GAP
        first, last = steps[chain[0]], steps[chain[-1]]
        taken += [(first[0], row) for row in range(first[1], last[1] + last[2])]
    assert len(taken) == len(set(taken))
