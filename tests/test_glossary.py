import pytest

from crosstrace import Library, Settings, compare
from crosstrace.errors import InvalidInput, OutdatedIndex
from crosstrace.models.glossary import Glossary
from topics import document, source, write

ROWS = [
    ("English", "de", "Notes"),
    ("Heart attack", "Herzinfarkt", ""),
    ("size, gross", "Größe über alles", "x"),
]
# Words that no lexicon has.
INVENTED = dict(
    pair.split("=")
    for pair in """winter=Zorbex queen=Plimtar muscles=Krastel honey=Drovnik flowers=Quastor
    spring=Faltrox workers=Snorvik heat=Gulpent hive=Vintrup""".split()  # noqa: SIM905
)


def saved(separator, encoding, lead="", end="\r\n"):
    lines = (separator.join(f'"{cell}"' if "," in cell else cell for cell in row) for row in ROWS)
    return (lead + end.join(lines) + end + separator * 2 + end).encode(encoding)


@pytest.mark.parametrize(
    "data",
    [
        saved(",", "utf-8-sig"),
        saved(";", "cp1252"),
        saved("\t", "utf-16"),
        saved(";", "utf-8", "sep=;\r\n"),
        saved(",", "utf-8", end="\n"),
    ],
)
def test_a_glossary_reads_alike_however_a_spreadsheet_saved_it(data, tmp_path):
    (path := tmp_path / "terms.csv").write_bytes(data)
    assert Glossary.load(path).rows == (
        {"en": "heart attack", "de": "herzinfarkt"},
        {"en": "size, gross", "de": "grösse über alles"},
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("heart attack,Herzinfarkt\n", "first row"),
        ("en,de\nsize, gross,Größe\n", "line 2"),
        ("en,de,German\na,b,c\n", "two columns"),
        ("en,de\n", "no row"),
    ],
)
def test_an_ambiguous_glossary_is_refused_with_the_cause(text, cause, tmp_path):
    with pytest.raises(InvalidInput, match=cause):
        Glossary.load(write(tmp_path / "terms.csv", text))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "de",
            "Zwei Herzinfarkte, kein Herzinfarktrisiko",
            "Zwei heart attack , kein Herzinfarktrisiko",
        ),
        ("de", "Die Größe über\nalles und die Größe über mir", "Die size und die Größe über mir"),
        ("zh", "急性心肌梗死很危险", "急性 heart attack 很危险"),
        ("fr", "Herzinfarkt", "Herzinfarkt"),
    ],
)
def test_only_whole_terms_of_the_texts_own_language_are_replaced(language, text, expected):
    rows = (
        {"en": "heart attack", "de": "herzinfarkt", "zh": "心肌梗死"},
        {"en": "size", "de": "größe über alles"},
    )
    assert Glossary(rows).apply(text, language).split() == expected.split()


def test_a_glossary_lets_the_default_method_find_a_passage_by_its_terms(models, tmp_path):
    ours = "Im Zorbex schützen die Snorvik ihre Plimtar und machen Gulpent mit ihren Krastel. "
    ours += "Das kostet viel Drovnik, bis die Quastor im Faltrox kommen und der Vintrup erwacht."
    theirs = "In winter the workers protect their queen and make heat with their muscles. "
    theirs += "That costs much honey, until the flowers come in spring and the hive awakes."
    terms = write(
        tmp_path / "t.tsv", "en\tde\n" + "".join(f"{a}\t{b}\n" for a, b in INVENTED.items())
    )
    documents = document(ours), document(theirs)
    report = compare(*documents, settings=Settings(glossary=terms))
    assert report.similarity > 0.9
    assert report.matches[0].confidence > max(
        [m.confidence for m in compare(*documents).matches] or [0]
    )
    assert report.searched.models[-1].startswith("glossary-")


def test_another_glossary_asks_for_a_reindex(models, tmp_path):
    path = write(tmp_path / "bees.txt", source("bees", "de"))
    with Library(tmp_path / "library") as library:
        library.add(path)
    settings = Settings(glossary=write(tmp_path / "t.csv", "en,de\nqueen bee,Königin\n"))
    with Library(tmp_path / "library", settings=settings) as library:
        with pytest.raises(OutdatedIndex, match="GLOSSARY"):
            library.check(path)
        library.reindex()
        assert library.check(path).similarity == 1


def test_the_embeddings_can_be_trained_from_a_glossary_alone(cli, tmp_path):
    terms = write(
        tmp_path / "t.csv", "en,sw\n" + "".join(f"{a},{b}\n" for a, b in INVENTED.items())
    )
    chosen = {
        "CROSSTRACE_GLOSSARY": str(terms),
        "CROSSTRACE_SIMULATED_EMBEDDINGS__TRANSLATIONS": "glossary",
    }
    assert cli("neighbours", "honey", "--count", "1", **chosen).stdout.split()[-1] == "drovnik"
