"""One essay as real programs save it."""

import pytest

import debian
import made
import office
from crosstrace import CrosstraceError, extract
from topics import document, source

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def programs():
    debian.install(*office.PACKAGES)


@pytest.mark.parametrize("language", ["de", "ru", "zh", "ar"])
def test_every_program_and_format_gives_the_clean_similarity(library, language, tmp_path):
    clean = library.check(document("\n\n".join(office.paragraphs(language)))).similarity
    assert clean > 0.5
    for path in office.save_everywhere(tmp_path / language, language):
        report = library.check(path)
        print(language, path.relative_to(tmp_path), f"{report.similarity - clean:+.4f}")
        assert report.similarity == pytest.approx(clean, abs=0.05 if "scan" in path.name else 0.02)
        assert (report.complete, report.flags) == (True, ())


def test_hidden_text_and_footnotes_survive_each_conversion(tmp_path):
    text = source("bees", "en")
    (folder := tmp_path / "in").mkdir()
    body = text.replace(
        "queen.", r"queen.{\super\chftn}{\footnote\pard\fs18{\super\chftn} A note.}"
    )
    (folder / "essay.rtf").write_bytes(made.rtf(rf"\fs24 {body}\par{{\cf1 White filler.}}"))
    for kind in "pdf", "docx", "odt", "doc", "rtf":
        office.libreoffice(folder, kind, "essay.rtf")
        found = extract("essay", (folder / "libreoffice" / f"essay.{kind}").read_bytes())
        assert found.text.startswith(text), kind
        assert found.text.endswith("A note."), kind
        assert "White filler." in found.layout.hidden[0].detail


def test_an_old_word_file_fetches_nothing_and_needs_its_converter(tmp_path, receiver, monkeypatch):
    (folder := tmp_path / "in").mkdir()
    text = source("bees", "en")
    (folder / "essay.html").write_bytes(made.html(f'<p>{text}<img src="{receiver.url}.png">'))
    office.libreoffice(folder, "doc:MS Word 97", "--infilter=HTML (StarWriter)", "essay.html")
    data = (folder / "libreoffice" / "essay.doc").read_bytes()
    assert receiver.url.encode() in data.replace(b"\0", b"")
    receiver.received.clear()
    assert extract("essay.doc", data).text == text
    assert not receiver.received
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(CrosstraceError, match="needs LibreOffice"):
        extract("essay.doc", data)
