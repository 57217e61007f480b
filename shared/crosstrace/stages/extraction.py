"""Extraction: a file's bytes to its text."""

import hashlib

import chardet
import regex

from crosstrace.documents import Document
from crosstrace.errors import Damaged, Empty, TooLarge, TooShort, Unsupported
from crosstrace.text.view import normal_text
from crosstrace.text.words import count_words

MOST_BYTES = 100 * 2**20
MOST_CHARACTERS = 10_000_000
FEWEST_WORDS = 20

# Some of these can pass for text, and would then be checked as gibberish.
_OTHER_FORMATS = {
    b"%PDF-": "PDF",
    b"{\\rtf": "RTF",
    b"%!PS": "PostScript",
    b"PK\x03\x04": "ZIP, Word or OpenDocument",
    b"\x1f\x8b": "gzip",
}
_CONTROLS = bytes([*range(9), *range(14, 32)])
_MOST_CONTROLS = 0.17
_JOINERS = regex.compile(r"(?<=\w)[^\w\s]+(?=\w)")


def refuse_oversize(size: int) -> None:
    if size > MOST_BYTES:
        raise TooLarge(f"the file is larger than the limit of {MOST_BYTES // 2**20} MiB")


def extract(name: str, data: bytes) -> Document:
    refuse_oversize(len(data))
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise Unsupported(f"this is a {kind} file, and only plain text is read")
    text = decode(data)
    _refuse_unusable(text)
    return Document(name, text, hashlib.sha256(data).hexdigest())


def decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)
    if found["encoding"] is None and _is_binary(data, found["mime_type"]):
        raise Unsupported("this is a binary file, and only plain text is read")
    try:
        return data.decode(found["encoding"] or "ascii").removeprefix("\ufeff")
    except UnicodeError as error:
        raise Damaged(f"the text is not valid {found['encoding']}; save it as UTF-8") from error


def _is_binary(data: bytes, media_type: str | None) -> bool:
    """chardet also gives up on ASCII with a few control characters, as PDF converters write it."""
    controls = len(data) - len(data.translate(None, _CONTROLS))
    is_text = data.isascii() and controls < _MOST_CONTROLS * len(data)
    return media_type != "application/octet-stream" or not is_text


def _refuse_unusable(text: str) -> None:
    if not text or text.isspace():
        raise Empty("the file has no text")
    if len(text) > MOST_CHARACTERS:
        raise TooLarge(f"the text is longer than the limit of {MOST_CHARACTERS:,} characters")
    # Nearly every text shows enough words at once, which saves reading all of it.
    if all(_count_written_words(sample) < FEWEST_WORDS for sample in (text[:2000], text)):
        raise TooShort(f"the text has fewer than {FEWEST_WORDS} words, too few to match")


def _count_written_words(text: str) -> float:
    """As a word processor counts: "don't", "e-mail" and "3.14" are one word each."""
    return count_words(_JOINERS.sub("", normal_text(text)))
