"""Innocent matches are listed and do not count. No exclusion is a way to hide."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstrace import Decision, Label, Library, decided, extract
from crosstrace.layout import Layout
from crosstrace.reports.pan_format import detections
from crosstrace.text.bibliography import find_bibliographies
from crosstrace.text.quotations import find_quotations
from made import docx, paragraph
from topics import TOPICS, document, innocent, join, sentences, source, write

OWN, MORE = innocent("sleep", "en"), innocent("printing", "en")
BEES, ICE = source("bees", "en"), source("glaciers", "en")
REFERENCES = """Abel, K., & Roux, M. (2011). Winter clusters. Apiary Letters, 12(3), 45-67.
Brandt, Ida. The Long History of the Title Page in Northern Europe and Its
    Readers. Quarto Press, 2004.
[3] Chen Wei, "Air in old ice," Polar Notes, vol. 8, pp. 1-19, 2019. https://example.org/ice
Dutra, P. (1998). Sleep and the school bell. Lisbon: Editora Aurora."""


def standing(report):
    return [(match.excluded, match.submission.text.strip()) for match in report.matches]


@pytest.mark.parametrize(
    ("language", "marks"),
    [
        ("en", '""'),
        ("en", "“”"),
        ("en", "‘’"),
        ("de", "„“"),
        ("de", "»«"),
        ("es", ("« ", " »")),
        ("ru", "«»"),
        ("zh", "“”"),
        ("zh", "「」"),
        ("ar", "«»"),
    ],
)
def test_a_quotation_in_any_marks_is_listed_and_not_counted(library, language, marks):
    quoted = marks[0] + source("bees", language) + marks[1]
    report = library.check(
        document(
            join([innocent("sleep", language), quoted, innocent("printing", language)], language)
        )
    )
    assert (report.similarity, [match.excluded for match in report.matches]) == (0, ["quotation"])
    counted = decided(report, [Decision(rule="quotation", excluded=False)])
    assert counted.similarity == report.excluded_share > 0.35


def test_a_block_quote_is_not_counted(library):
    indented = docx(paragraph(OWN) + paragraph(BEES, '<w:ind w:left="720"/>') + paragraph(MORE))
    typed = f"{OWN[:-1]}:\n\n    {BEES}\n\n{MORE}".encode()
    for name, data in ("essay.docx", indented), ("essay.txt", typed):
        assert standing(library.check(extract(name, data))) == [("quotation", BEES)]


def test_only_the_quoted_part_of_a_match_is_excluded(library):
    first, second, third, last = sentences("bees", "source", "en")
    report = library.check(document(f"{OWN} {first} “{second}” {third} {last}"))
    assert standing(report) == [
        (None, first),
        ("quotation", f"“{second}”"),
        (None, f"{third} {last}"),
    ]
    assert [each.span.cut(report.text) for each in detections(report)] == [
        report.text[len(OWN) + 1 :]
    ]


def test_a_quotation_that_was_copied_with_the_text_around_it_counts(models, tmp_path):
    first, second, third, last = sentences("bees", "source", "en")
    text = f"{first} “{second}” {third} {last}"
    with Library(tmp_path / "library") as library:
        library.add(write(tmp_path / "source.txt", text))
        assert standing(library.check(document(f"{OWN} {text}"))) == [(None, text)]


@pytest.mark.parametrize(
    "text",
    [
        f'{OWN} "{BEES} {MORE}',
        f"{OWN} “{BEES}\n\n{MORE}”",
        f'{OWN} " {BEES} He called it "a fine thing". {MORE}',
        f'{OWN} "{BEES} He called it "a fine thing". {MORE}',
        f"{OWN} “{BEES} He called it “a fine thing”. {MORE}",
        f"{OWN} It's said: {BEES} That's all. {MORE}",
        f"“{OWN}”\n\n“{BEES}”\n\n“{MORE}”",
        f"References\n\n{BEES}\n\n{MORE}",
        f"{OWN}\n\nReferences\n\n{REFERENCES}\n\n{BEES}\n\n{REFERENCES}",
    ],
    ids=range(9),
)
def test_a_stray_mark_or_an_early_heading_hides_nothing(library, text):
    (match,) = library.check(document(text)).matches
    assert (match.excluded, BEES[5:-5] in match.submission.text) == (None, True)


@pytest.mark.parametrize(
    "heading",
    ["References", "7. Literaturverzeichnis", "СПИСОК ЛИТЕРАТУРЫ", "参考文献", "المراجع:"],
)
def test_a_bibliography_runs_from_its_heading_to_its_last_entry(heading):
    prose = "In 1998, after a bitter winter that had killed many of the hives, they left."
    text = f"{OWN}\n\n{heading}\n\n{REFERENCES}\n\n{prose} {MORE}"
    assert [span.cut(text) for span in find_bibliographies(text, Layout())] == [
        f"{heading}\n\n{REFERENCES}"
    ]
    assert not find_bibliographies(f"{heading}\n{prose}\n{prose}", Layout())


def test_a_shared_bibliography_is_not_counted(models, tmp_path):
    with Library(tmp_path / "library") as library:
        library.add(write(tmp_path / "paper.txt", f"{BEES}\n\nWorks cited\n\n{REFERENCES}"))
        report = library.check(document(f"{OWN}\n\nReferences\n\n{REFERENCES}"))
    assert (report.similarity, {match.excluded for match in report.matches}) == (
        0,
        {"bibliography"},
    )


@given(st.text("\"“”„«»'‘’ \n>:abc蜂", max_size=200))
def test_quotations_are_in_order_and_inside_the_text(text):
    edges = [edge for span in find_quotations(text, Layout()) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


def test_a_template_scores_nothing_and_the_answers_between_its_questions_count(models, tmp_path):
    questions = [
        "1. Explain how a colony of bees gets through the winter.",
        "2. Say why teenagers are tired.",
    ]
    template = write(tmp_path / "sheet.txt", "\n\n".join([ICE, *questions]))
    answers = write(
        tmp_path / "answers.txt", "\n\n".join([ICE, questions[0], BEES, questions[1], OWN])
    )
    with Library(tmp_path / "library") as library:
        library.add(write(tmp_path / "book.txt", f"{ICE}\n\n{BEES}"))
        library.add(template, label=Label(assignment="A1"), template=True)
        report, elsewhere = (
            library.check(answers, Label(assignment=each)) for each in ("A1", "A2")
        )
    assert standing(report) == [
        ("template", f"{ICE}\n\n{questions[0]}"),
        (None, BEES),
        ("template", questions[1]),
    ]
    assert {match.excluded for match in elsewhere.matches} == {None}
    assert elsewhere.similarity > 1.8 * report.similarity


def test_a_sentence_is_stock_by_reference_sources_and_never_by_students(models, tmp_path):
    oath = (
        "I declare that this thesis is my own work, that I have named every source which I used, "
        "and that it has not been handed in for any other degree at this or any other university."
    )
    others = [innocent(topic, language) for topic in TOPICS for language in ("de", "es")]
    files = [write(tmp_path / f"{n}.txt", f"{oath}\n\n{text}") for n, text in enumerate(others)]
    essay = document(f"{oath}\n\n{source('bees', 'zh')}")
    with Library(tmp_path / "library") as library:
        list(library.check_each(files, keep=True))
        library.add(*files[:2])
        assert {match.excluded for match in library.check(essay).matches} == {None}
        library.add(*files)
        assert {match.excluded for match in library.check(essay).matches} == {"stock"}
        library.add(*(write(tmp_path / f"r{n}.txt", f"{BEES} {ICE} {n}") for n in range(8)))
        assert library.check(document(f"{BEES} {ICE}")).similarity == 1


def test_each_decision_can_be_taken_back(library):
    report = library.check(document(f"{OWN}\n\n{BEES}\n\n“{ICE}”\n\n{MORE}"))
    copied, quoted = report.matches
    for subject in (
        {"match": copied.id},
        {"source": copied.source.id},
        {"rule": "small", "words": 100},
    ):
        gone = decided(report, [Decision(**subject, note="Agreed")])
        assert gone.similarity == 0
        assert decided(gone, [Decision(**subject, excluded=False)]).similarity == report.similarity
    undone = [Decision(source=quoted.source.id, excluded=each) for each in (True, False)]
    assert standing(decided(report, undone)) == standing(report)
    counted = decided(report, [Decision(match=quoted.id, excluded=False), Decision(rule="stock")])
    assert counted.similarity == pytest.approx(report.similarity + report.excluded_share)
