import gzip
import random

import pytest

import made
from crosstrace import CrosstraceError, extract
from crosstrace.formats.limits import MOST_BYTES, MOST_CHARACTERS, MOST_PAGES, Allowance
from crosstrace.stages.extraction import read_document
from topics import essay

TEXT = essay("bees", "en")


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("de", "utf-8"),
        ("de", "utf-8-sig"),
        ("de", "utf-16"),
        ("de", "cp1252"),
        ("es", "cp1252"),
        ("ru", "cp1251"),
        ("ru", "koi8-r"),
        ("ru", "utf-16-be"),
        ("zh", "gb18030"),
        ("zh", "utf-16"),
        ("ar", "cp1256"),
        ("ar", "utf-16"),
    ],
)
def test_the_text_is_the_decoded_file_less_its_byte_order_mark(language, encoding):
    text = essay("bees", language).replace("\n", "\r\n")
    assert extract("essay.txt", text.encode(encoding)).text == text


def test_an_accent_far_into_a_plain_file_is_read():
    text = "plain words " * 50_000 + "café"
    assert extract("essay.txt", text.encode()).text == text


def test_text_with_stray_control_characters_is_text():
    text = "the \x02rst e\x0bect of a \x03ood is di\x0ecult to de\x02ne " * 5
    assert extract("essay.txt", text.encode()).text == text


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"word " * 19, "too_short"),
        (b"don't re-use 3.14 " * 6 + b"word", "too_short"),
        ("这句话太短了，没有办法检查。".encode(), "too_short"),
        (b"... --- !!! " * 50, "too_short"),
        (random.Random(0).randbytes(4000), "unsupported"),
        (bytes(4000), "unsupported"),
        (bytes(range(128)) * 40, "unsupported"),
        (gzip.compress(b"word " * 500), "unsupported"),
        (b"%PDF-1.4\n" + b"1 0 obj stream endobj " * 50, "damaged"),
        (b"{\\rtf1 " + b"word " * 50, "damaged"),
        (made.pdf([made.prose(TEXT)])[:-300], "damaged"),
        (made.docx(made.paragraph(TEXT))[:-300], "damaged"),
        (made.docx("<w:p>"), "damaged"),
        (essay("bees", "ru").encode().replace(b"\n", b"\x92", 1), "damaged"),
        (made.pdf([""]), "no_readable_text"),
        (made.docx(made.paragraph(made.run(TEXT, "<w:vanish/>"))), "no_readable_text"),
        (made.docx(""), "empty"),
        (made.docx(made.paragraph("A title page.")), "too_short"),
        (made.pdf([made.prose(TEXT)], is_locked=True), "password_protected"),
        (made.odt("", manifest="<encryption-data/>"), "password_protected"),
        (made.archive({"[Content_Types].xml": "<spreadsheetml/>"}), "unsupported"),
        (made.archive({"Index/Document.iwa": ""}), "unsupported"),
        (made.archive({"one.txt": TEXT, "other.txt": TEXT}), "unsupported"),
        (made.docx("<w:p/>" * 10_000_000), "too_large"),
        (made.docx("<w:p/>" * 3_000_000), "too_large"),
        (made.pdf([""] * (MOST_PAGES + 1)), "too_large"),
        (b"<html>" + b"<b>" * 3000 + TEXT.encode(), "too_large"),
        (b"word " * (MOST_CHARACTERS // 5 + 1), "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_for_its_cause(data, code):
    with pytest.raises(CrosstraceError) as raised:
        extract("essay.txt", data)
    assert raised.value.code == code


def test_twenty_words_are_enough():
    assert extract("essay.txt", b"word " * 20).text == "word " * 20


def test_an_oversize_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(100 * MOST_BYTES)
    with pytest.raises(CrosstraceError, match="larger than the limit"):
        read_document(tmp_path / "huge.txt")


@pytest.mark.parametrize(
    ("allowance", "cause"),
    [(Allowance(parser_seconds=1), "limit of 1 s"), (Allowance(parser_mebibytes=300), "300 MiB")],
)
def test_a_parser_that_passes_its_cap_is_stopped_and_the_next_file_is_read(allowance, cause):
    with pytest.raises(CrosstraceError, match=cause) as raised:
        extract("bomb.html", made.html("<p></p>" * 5_000_000), allowance)
    assert raised.value.code == "too_large"
    assert extract("next.docx", made.docx(made.paragraph("word " * 20))).text == ("word " * 20)[:-1]


@pytest.mark.parametrize("kind", made.FORMATS)
def test_a_corrupted_file_is_read_or_refused_with_a_code(kind):
    chance, whole = random.Random(kind), made.FORMATS[kind]([TEXT])
    for _ in range(6):
        data = bytearray(whole)
        for _ in range(4):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            assert extract(f"essay.{kind}", bytes(data)).text
        except CrosstraceError as error:
            assert error.code != "internal_error"  # noqa: PT017


def test_nothing_that_a_document_links_to_is_opened(receiver, tmp_path):
    secret, url = tmp_path / "secret.tex", receiver.url
    secret.write_text("xylophone")
    entities = f'<!DOCTYPE d [<!ENTITY a SYSTEM "{secret.as_uri()}"><!ENTITY b SYSTEM "{url}">]>'
    files = {
        "a.docx": made.docx(f"<w:p><w:r><w:t>{TEXT} &a; &b;</w:t></w:r></w:p>", prolog=entities),
        "a.html": f'<link rel="stylesheet" href="{url}"><img src="{url}"><p>{TEXT}'.encode(),
        "a.tex": f"{TEXT} \\input{{{secret}}}".encode(),
    }
    documents = {name: extract(name, data) for name, data in files.items()}
    assert not any("xylophone" in document.text for document in documents.values())
    assert not receiver.received
    assert [each.reason for each in documents["a.tex"].layout.unread] == ["unread_part"]
