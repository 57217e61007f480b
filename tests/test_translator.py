"""Neural translation, with flan-t5-base and with toy models of the two other families."""

import json
import shutil
from pathlib import Path

import pypdfium2
import pytest

from crosstrace import FORMATS, Library, Settings
from crosstrace.errors import ModelUnavailable
from crosstrace.models.loader import Models
from crosstrace.models.translation import translator
from crosstrace.text.view import normal_text
from topics import essay, sentences, source, write

TOYS = Path(__file__).parent / "data" / "translators"
KNOWN = json.loads((TOYS / "sentences.json").read_text("utf-8"))


def toy(folder, tmp_path):
    return Models(Settings(translation_model=str(folder), cache=tmp_path / "cache"))


@pytest.mark.parametrize("family", ["opus-mt", "m2m-100"])
def test_a_converted_model_says_what_transformers_taught_it(family, tmp_path):
    models = toy(TOYS / family, tmp_path)
    # In transformers too, one toy is in doubt about the double t of the last sentence.
    learnt = KNOWN[:-1]
    assert models.translator.translate([row[:2] for row in learnt]) == [row[2] for row in learnt]
    assert ("ru" in models.translation_family.languages) == (family == "m2m-100")


def test_a_pickle_and_a_model_into_another_language_are_refused(tmp_path):
    folder = Path(shutil.copytree(TOYS / "opus-mt", tmp_path / "model"))
    write(folder / "tokenizer_config.json", '{"source_lang": "en", "target_lang": "de"}')
    with pytest.raises(ModelUnavailable, match="into English"):
        toy(folder, tmp_path).translator.translate([])
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(ModelUnavailable, match="safetensors"):
        toy(folder, tmp_path).translator.translate([])


def test_the_end_of_a_very_long_sentence_is_translated_too(models):
    clauses = [
        s.rstrip(".")
        for t in ("bees", "printing", "glaciers")
        for s in sentences(t, "source", "es")
    ]
    [english] = models.translator.translate([("es", "; ".join(clauses))])
    assert [w for w in ("winter", "chapter", "decades", "snow", "800") if w not in english] == []


def test_output_that_reaches_its_limit_is_never_passed_off_as_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(translator, "_MOST_GROWTH", 0)
    monkeypatch.setattr(translator, "_SLACK", 1)
    [left] = toy(TOYS / "opus-mt", tmp_path).translator.translate([KNOWN[1][:2]])
    assert left.replace(" ", "") == KNOWN[1][1].replace(" ", "")


def test_every_format_for_people_labels_a_translation(library, tmp_path):
    plain = library.check(write(tmp_path / "essay.txt", essay("glaciers", "es")))
    report = library.translated(plain)
    [match] = report.matches
    assert (plain.matches[0].submission.translation, match.source.translation) == ((), ())
    assert "carbon dioxide" in match.submission.translation[-1].english
    pages = pypdfium2.PdfDocument(FORMATS["pdf"].render(report))
    pdf = " ".join(page.get_textpage().get_text_range() for page in pages)
    for shown in FORMATS["text"].render(report), FORMATS["html"].render(report), pdf:
        assert "Machine translation" in shown
        assert "flan-t5-base" in shown
    assert "Machine translation" not in FORMATS["html"].render(plain)


def test_a_report_says_so_where_the_model_cannot_translate(library, tmp_path):
    report = library.translated(library.check(write(tmp_path / "a.txt", essay("bees", "ru"))))
    assert "No machine translation from Russian" in FORMATS["html"].render(report)


def test_a_stored_document_is_translated_once_for_all_methods(paper_models, tmp_path, monkeypatch):
    asked, real = [], translator.Translator.translate
    monkeypatch.setattr(
        translator.Translator, "translate", lambda s, a: asked.extend(a) or real(s, a)
    )
    submission = write(tmp_path / "essay.txt", essay("bees", "en"))
    for method in "default", "translate-first", "fingerprints":
        with Library(tmp_path / "library", method=method) as library:
            library.add(write(tmp_path / "bees.txt", source("bees", "de")))
            library.translated(library.check(submission))
    assert sorted(text for _, text in asked) == sorted(
        map(normal_text, sentences("bees", "source", "de"))
    )


def test_a_gateway_translates_for_a_reviewer_only_what_that_key_may_see(admin, paper_models):
    shared = source("printing", "de") + " " + source("sleep", "de")
    admin.client.wait(admin.send("checks", shared, keep="true", author="a", assignment="other"))
    id_ = admin.send("checks", shared, author="b", assignment="mine")
    whole = admin.client.translated(admin.client.report(id_))
    assert all(m.source.translation for m in whole.matches if m.source.relation == "peer")
    limited = admin.colleague("review", assignments=["mine"]).client
    [peer] = (
        m for m in limited.translated(limited.report(id_)).matches if m.source.relation == "peer"
    )
    assert (bool(peer.submission.translation), peer.source.translation) == (True, ())
    student = admin.colleague("submit")
    own = student.send("checks", shared)
    assert student.http.post(f"/v1/checks/{own}/translation").status_code == 403
    assert len(admin.client.jobs()) == 4 + 3
