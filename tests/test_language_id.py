import textwrap

import pytest

from crosstrace import compare
from crosstrace.stages.language_id import identify_languages
from topics import LANGUAGES, document, innocent, sentences, source

# Pashto, which LaBSE does not know.
PASHTO = (
    "زه هره ورځ سهار وختي له خوبه پاڅېږم او ښوونځي ته ځم. زموږ ښوونکی ډېر ښه سړی دی او موږ ته د "
    "هېواد د تاریخ په اړه کیسې کوي. "
    "ماسپښین زه له خپلو ملګرو سره په باغ کې لوبې کوم او بیا کور ته ځم."
)


def outlined(text):
    outline = identify_languages(text)
    pairs = zip(outline.spans.tolist(), outline.languages, strict=True)
    return [(text[start:end], language) for (start, end), language in pairs]


@pytest.mark.parametrize("between", ["\n\n", "\n", "\r\n"])
def test_each_paragraph_has_its_own_language(between):
    text = between.join(source("bees", language) for language in LANGUAGES)
    expected = [
        (s, language) for language in LANGUAGES for s in sentences("bees", "source", language)
    ]
    assert outlined(text) == expected


def test_a_short_heading_takes_the_language_of_the_document():
    assert outlined(f"Status quo\n\n{source('bees', 'de')}")[0] == ("Status quo", "de")


def test_hard_wraps_do_not_end_sentences():
    found = outlined(textwrap.fill(source("sleep", "en"), 40))
    assert [text.replace("\n", " ") for text, _ in found] == sentences("sleep", "source", "en")


@pytest.mark.parametrize("text", ["word " * 5000, "字" * 5000, "x" * 5000])
def test_text_without_punctuation_is_cut_to_size(text):
    pieces = [piece for piece, _ in outlined(text)]
    assert max(map(len, pieces)) <= 600
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


def test_a_language_that_cannot_be_matched_makes_the_check_incomplete(library):
    text = f"{innocent('bees', 'en')}\n\n{PASHTO}\n\n{source('sleep', 'en')}"
    report = library.check(document(text))
    assert not report.complete
    [unchecked] = report.unchecked
    assert (unchecked.span.cut(text), unchecked.reason) == (PASHTO, "unsupported_language")
    assert [match.source.name for match in report.matches] == ["sleep.txt"]


def test_a_short_quotation_in_such_a_language_does_not(library):
    quotation = PASHTO.split(".")[0]
    assert library.check(document(f"{innocent('bees', 'en')}\n\n{quotation}")).complete


def test_a_comparison_with_a_source_in_such_a_language_is_incomplete(models):
    assert not compare(document(innocent("bees", "en")), document(PASHTO)).complete


def test_a_table_of_numbers_is_not_taken_for_a_language(library):
    table = "\n".join(f"{year} | {year * 7 % 311} | {year % 13}.5 %" for year in range(1950, 2020))
    assert library.check(document(f"{innocent('bees', 'en')}\n\n{table}")).complete


@pytest.mark.parametrize(
    "pieces",
    [
        [
            "援外医疗是我国援外工作的重要内容。",
            "1963年，我国派出第一支医疗队。",
            "60年来赢得广泛赞誉。",
        ],
        [
            "编译后即停止, 不进行汇编.",
            "在编译过程的不同阶段间使用管道吗?",
            "系统不能读取3.5版的数据。",
        ],
        ["ハミルトンはピットインした。", "3 つ目のコーナーで追い抜いたのだった。"],
    ],
)
def test_an_unspaced_sentence_ends_before_a_digit_and_at_a_latin_stop(pieces):
    text = "".join(pieces)
    assert [text[start:end] for start, end in identify_languages(text).spans.tolist()] == pieces


@pytest.mark.parametrize("marks", ["(a) (b)", "1) 2)", "• •", "▪ ▪", "` `", "< >", "[ ]"])
def test_sentences_between_list_marks_or_stray_brackets_are_split(marks):
    text = (
        "{} The bees leave at dawn. They fly far (see the map. It is new) for food. "
        "Many do not return. {} The queen stays. She lays eggs."
    ).format(*marks.split())
    last_words = [
        text[start:end].rpartition(".")[0][-4:] for start, end in identify_languages(text).spans
    ]
    assert last_words == ["dawn", "food", "turn", "tays", "eggs"]
