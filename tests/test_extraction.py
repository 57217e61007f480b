import gzip
import random

import pytest

from crosstrace import CrosstraceError, extract
from crosstrace.files import read_document
from crosstrace.stages.extraction import MOST_BYTES, MOST_CHARACTERS
from topics import essay


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("de", "utf-8"),
        ("de", "utf-8-sig"),
        ("de", "utf-16"),
        ("de", "cp1252"),
        ("es", "cp1252"),
        ("ru", "cp1251"),
        ("zh", "gb18030"),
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
        (b"%PDF-1.4\n" + b"1 0 obj stream endobj " * 50, "unsupported"),
        (b"{\\rtf1 " + b"word " * 50 + b"}", "unsupported"),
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
