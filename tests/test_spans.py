"""Every reported span, cut from the original text, is the reported text."""

import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstrace import pipeline
from crosstrace.memory import SourcesInMemory
from crosstrace.reports.building import build_report
from crosstrace.result import Searched
from crosstrace.shelf import Shelf
from crosstrace.stages.language_id import identify_languages
from crosstrace.text.span import Span
from crosstrace.text.view import normal_text, normalise
from crosstrace.text.words import find_words
from topics import TOPICS, document, innocent, join, sentences, source

AWKWARD = st.text(
    st.sampled_from(
        [*"aZ9 .!\n\r\t\x00éßİﬁ²中。😀\u0301\u0323\u200b\u00ad\u00a0\u1100\u1161\u064eب"]
    )
    | st.characters(codec="utf-8"),
    max_size=120,
)


@st.composite
def savings(draw):
    """One way in which a text may have been typed and saved."""
    form = draw(st.sampled_from(["NFC", "NFD"]))
    line_end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    lead = draw(st.sampled_from(["", "😀👩‍👩‍👧\n\n", "  \n"]))
    is_alone = draw(st.booleans())

    def save(text):
        return unicodedata.normalize(form, text).replace("\n", line_end)

    return save, lead, is_alone


def compared(method, text, source_text):
    ours, theirs = (pipeline.prepare(document(each), method) for each in (text, source_text))
    sources = SourcesInMemory([theirs], method.index_entries)
    found = pipeline.check(ours, Shelf([sources.search], sources, Searched(1, "", ())), method)
    return build_report(ours.document, found, sources, datetime.now(UTC))


@settings(max_examples=80)
@given(
    topic=st.sampled_from(list(TOPICS)),
    languages=st.sampled_from(
        [("es", "es"), ("de", "es"), ("ru", "de"), ("zh", "zh"), ("zh", "en")]
    ),
    ways=st.tuples(savings(), savings()),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_a_match_is_exactly_the_passage_however_the_files_were_saved(
    method, topic, languages, ways, mark
):
    texts, passages = [], []
    others = [other for other in TOPICS if other != topic]
    for language, (save, lead, is_alone), other in zip(languages, ways, others, strict=False):
        parts = sentences(topic, "source", language)
        passage = f"{join(parts[:2], language)}\n\n{join(parts[2:], language)}"
        around = innocent(other, language)
        texts.append(save(lead + (passage if is_alone else f"{around}\n\n{passage}\n\n{around}")))
        passages.append(save(passage))
    [match] = compared(method, mark + texts[0], texts[1]).matches
    for side, text, passage in zip((match.submission, match.source), texts, passages, strict=True):
        assert text[side.start : side.end] == side.text == passage


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_copy_inside_a_sentence_is_reported_to_the_word(method, form):
    original = source("bees", "es")
    copied = original[original.index("sobrevive") : original.index(" con regularidad")]
    copied += original[original.index(" con regularidad") : original.index(" antes de")]
    text = f"😀 Mi abuelo siempre contaba que su enjambre {copied} según él, que nunca pesó nada."
    text = unicodedata.normalize(form, text)
    [match] = compared(method, text, original).matches
    assert match.kind == "verbatim"
    assert text[match.submission.start : match.submission.end] == unicodedata.normalize(
        form, copied
    )
    assert match.source.text == copied


@given(AWKWARD)
def test_each_word_of_the_view_maps_to_text_that_has_it(text):
    view = normalise(text)
    assert view.text == normal_text(text)
    for start, end in find_words(view.text).spans.tolist():
        assert view.text[start:end] in normal_text(view.original(Span(start, end)).cut(text))


@given(st.text(st.sampled_from("aeñüệÅйё한글がパ .\n"), max_size=40))
def test_composed_and_decomposed_text_have_one_view(text):
    assert normal_text(unicodedata.normalize("NFD", text)) == normal_text(text)


@given(st.lists(AWKWARD, max_size=12).map("".join))
def test_sentences_are_in_order_and_leave_out_no_word(text):
    spans = [Span(*row) for row in identify_languages(text).spans.tolist()]
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert spans == sorted(spans)
    view = normalise(text)
    for start, _ in find_words(view.text).spans.tolist():
        assert any(span.overlap(view.original(Span(start, start + 1))) for span in spans)


@given(
    st.text(
        st.sampled_from(
            [*"ab \u0301\u0323\u0327ﬁ²가\u1100\u1161\u11a8ｶﾞक\u093c\u094dก\u0e38\u0e48\U0001d400"]
        )
    )
)
def test_no_change_is_skipped_on_the_quick_way(text):
    assert normal_text(f"Plain words. {text}") == unicodedata.normalize(
        "NFKC", f"Plain words. {text}"
    )
