import json
import random
import re
from types import SimpleNamespace

import pytest

from crosstrace.documents import Pair, Run
from crosstrace.errors import InvalidInput, Unwritable
from crosstrace.evaluation.annotations import Annotation, read_annotations
from crosstrace.evaluation.corpus import Recipe, build_corpus
from crosstrace.evaluation.obfuscation import Obfuscation
from crosstrace.methods import OWN_INDEX
from crosstrace.models.classifier import Classifier
from crosstrace.text.span import Span
from crosstrace.training.calibration import fit_calibration
from topics import LANGUAGES, TOPICS, essay, sentences, write

SHORT = ((100, 400, 1),)


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    """Parallel text in which each sentence says which it is."""
    lines = [
        {
            "paragraphs": [
                [
                    {lang: f"{lang}{d}x{p}x{s} is here." for lang in ("en", "fr", "de")}
                    for s in range(5)
                ]
                for p in range(6)
            ]
        }
        for d in range(40)
    ]
    path = tmp_path_factory.mktemp("parallel") / "numbered.jsonl"
    return write(path, "\n".join(map(json.dumps, lines)))


def built(parallel, folder, source_language="fr", seed=0):
    build_corpus([parallel], folder, Recipe(("en",), (source_language,), False, 9, 60, SHORT, seed))
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*.*")}


def test_each_case_is_the_translation_of_its_source_span(numbered, tmp_path):
    files = built(numbered, tmp_path)
    cases = read_annotations(tmp_path)
    assert len({case.submission for case in cases}) == 6
    for case in cases:
        original = case.source_span.cut(files[f"src/{case.source}"])
        assert case.span.cut(files[f"susp/{case.submission}"]) == original.replace("fr", "en")


def test_text_outside_the_cases_is_in_no_source(numbered, tmp_path):
    files = built(numbered, tmp_path)
    sources = " ".join(text for name, text in files.items() if name.startswith("src"))
    clean = files["susp/suspicious-document00001.txt"].split()[::3]
    assert clean
    assert not {word.replace("en", "fr") for word in clean} & set(sources.split())


def test_a_seed_fixes_the_cases_whatever_the_source_language(numbered, tmp_path):
    first = built(numbered, tmp_path / "1")
    assert built(numbered, tmp_path / "2") == first
    assert built(numbered, tmp_path / "3", seed=1) != first
    twin = built(numbered, tmp_path / "4", "de")
    assert all(twin[name] == text for name, text in first.items() if name.startswith("susp"))


def test_a_language_that_the_text_lacks_is_refused(numbered, tmp_path):
    with pytest.raises(InvalidInput, match="too little text in fi"):
        built(numbered, tmp_path, "fi")


def test_a_file_in_the_way_of_the_collection_is_named(numbered):
    with pytest.raises(InvalidInput, match="not an empty folder"):
        built(numbered, numbered)
    with pytest.raises(Unwritable):
        built(numbered, numbered / "inside")


@pytest.mark.parametrize("how", ["reordered", "merged", "interleaved", "reparagraphed", "single"])
def test_a_harder_case_holds_its_sources_first_and_last_sentences(numbered, tmp_path, how):
    recipe = Recipe(("en",), ("en",), True, 9, 40, ((60, 100, 1),), 1, Obfuscation(how))
    build_corpus([numbered], folder := tmp_path / "hard", recipe)
    cases, changed = read_annotations(folder), 0
    for case in cases:
        ours = case.span.cut((folder / "susp" / case.submission).read_text())
        theirs = case.source_span.cut((folder / "src" / case.source).read_text())
        numbers = re.findall(r"en\d\S+", theirs)
        assert {numbers[0], numbers[-1]} <= set(re.findall(r"en\d\S+", ours))
        changed += ours != theirs
    assert cases
    assert bool(changed) == (how != "single")


@pytest.fixture
def parallel(tmp_path):
    segments = [
        dict(zip(LANGUAGES, versions, strict=True))
        for topic in TOPICS
        for role in ("source", "innocent")
        for versions in zip(*(sentences(topic, role, lang) for lang in LANGUAGES), strict=True)
    ]
    # Sentences that share a half with another give the false chains that training needs.
    chance = random.Random(0)
    segments += [
        {lang: f"{one[lang][: len(one[lang]) // 2]} {other[lang]}" for lang in LANGUAGES}
        for one, other in (chance.sample(segments, 2) for _ in range(20))
    ]
    chance.shuffle(segments)
    lines = (json.dumps({"paragraphs": [[segment]]}) for segment in segments)
    return write(tmp_path / "parallel.jsonl", "\n".join(lines))


@pytest.mark.long
def test_each_published_method_can_be_trained_and_selected(cli, parallel, paper_models, tmp_path):
    folder, languages = tmp_path / "c", ("--languages", "en", "--source-languages", "en")
    sizes = ("--documents", 15, "--sentences", 8, "--lengths", "200-500")
    assert cli("corpus", parallel, "--out", folder, *languages, *sizes).returncode == 0
    every = {"CROSSTRACE_TRANSLATE_FIRST__SUBDOCUMENT_LENGTH": "0"}
    text = write(tmp_path / "bees.txt", " ".join(sentences("bees", "source", "en")))
    for name in OWN_INDEX:
        trained = cli("train", folder, "--method", name, "--out", tmp_path / name, **every)
        assert "merge_distance" in json.loads((tmp_path / name).read_text())["parameters"]
        variable = re.search(r"CROSSTRACE_\w+", trained.stdout)[0]
        arguments = "compare", text, text, "--method", name, "--format", "json"
        assert json.loads(cli(*arguments, **{variable: str(tmp_path / name)}).stdout)["matches"]
    heading, _, data = cli("export", "arff", folder, **every).stdout.partition("@data\n")
    rows = [line.split(",") for line in data.splitlines()]
    assert {len(row) for row in rows} == {heading.count("@attribute")} == {6}
    assert {row[-1] for row in rows} == {"true", "false"}


def test_a_trained_classifier_is_json_and_can_be_used(cli, library, parallel, tmp_path):
    languages = ",".join(LANGUAGES)
    folders = [tmp_path / f"collection-{seed}" for seed in range(4)]
    for seed, folder in enumerate(folders):
        options = ("--languages", languages, "--source-languages", languages, "--seed", seed)
        sizes = ("--documents", 15, "--sentences", 8, "--lengths", "60-250")
        assert cli("corpus", parallel, "--out", folder, *options, *sizes).returncode == 0

    saved = tmp_path / "classifier.json"
    trained = cli("train", *folders, "--out", saved)
    assert trained.returncode == 0, trained.stderr
    assert "PLAGDET" in trained.stdout
    assert json.loads(saved.read_text())["thresholds"]["accepted"] >= 0.3
    submission = write(tmp_path / "essay.txt", essay("bees", "de"))
    arguments = ("check", submission, "--library", library.path, "--format", "json")
    report = json.loads(cli(*arguments, CROSSTRACE_CLASSIFIER=str(saved)).stdout)
    assert Classifier.load(saved).name in report["searched"]["models"]
    assert "bees.txt" in [match["source"]["name"] for match in report["matches"]]


def test_calibration_makes_a_confidence_the_share_that_is_true():
    def match(number, confidence):
        pair = Pair(*[Span(10 * number, 10 * number + 5)] * 2)
        return Run("s", pair, confidence, "en", "de", (pair,), ())

    runs = [match(number, 0.9 if number < 200 else 0.999) for number in range(400)]
    true = [*runs[:100], *runs[220:]]
    example = SimpleNamespace(
        annotation=lambda source, pair: Annotation("e", pair[0], source, pair[1])
    )
    example.cases = [example.annotation(run.source, run.extent) for run in true]
    fitted = Classifier.load().model_copy(
        update={"calibration": fit_calibration([(example, runs)])}
    )
    assert [fitted.calibrated(0.9), fitted.calibrated(0.999)] == pytest.approx([0.5, 0.9], abs=0.01)
    assert fit_calibration([(example, true)]) == (1, 0)
