"""Extraction: a file's bytes to its text and layout."""

import hashlib
from dataclasses import replace

import regex

from crosstrace.documents import Document, File
from crosstrace.errors import Damaged, Empty, NoReadableText, TooLarge, TooShort, Unsupported
from crosstrace.files import StrPath, read_file
from crosstrace.formats.kinds import Kind, kind_of, suffix_of
from crosstrace.formats.limits import (
    FEWEST_WORDS,
    MOST_CHARACTERS,
    USUAL,
    Allowance,
    refuse_overlong,
    refuse_oversize,
)
from crosstrace.formats.plain import decode
from crosstrace.formats.sandbox import read_apart
from crosstrace.layout import Layout
from crosstrace.text.view import normal_text
from crosstrace.text.words import count_words

_JOINERS = regex.compile(r"(?<=\w)[^\w\s]+(?=\w)")
_BINARY_SUFFIXES = (".pdf", ".docx", ".doc", ".odt", ".epub", ".zip")


def extract(name: str, data: bytes, allowance: Allowance = USUAL) -> Document:
    refuse_oversize(len(data))
    if not data:
        raise Empty("the file is empty; it may not have been saved or uploaded in full")
    kind = kind_of(name, data)
    if kind == Kind.zip:
        raise Unsupported(
            "this is an archive of several files; `add`, `check` and /v1/batches take those"
        )
    text, layout = (
        (_plain(name, data), Layout()) if kind == Kind.text else read_apart(kind, data, allowance)
    )
    _refuse_unusable(text, layout, kind)
    return Document(name, text, hashlib.sha256(data).hexdigest(), layout)


def extract_file(file: File, allowance: Allowance = USUAL) -> Document:
    return replace(extract(file.name, file.data, allowance), label=file.label)


def read_document(path: StrPath, allowance: Allowance = USUAL) -> Document:
    return extract_file(read_file(path), allowance)


def _plain(name: str, data: bytes) -> str:
    # No encoding takes more than four bytes for a character.
    if len(data) > 4 * (MOST_CHARACTERS + 1):
        raise TooLarge(f"a text file may have {MOST_CHARACTERS:,} characters, and this is larger")
    try:
        return decode(data)
    except Unsupported as error:
        if (suffix := suffix_of(name)) in _BINARY_SUFFIXES:
            raise Damaged(
                f"this is not a valid {suffix} file; save or download it again"
            ) from error
        raise


def _refuse_unusable(text: str, layout: Layout, kind: Kind) -> None:
    refuse_overlong(len(text))
    # Nearly every text shows enough words at once, which saves reading all of it.
    if any(_count_written_words(sample) >= FEWEST_WORDS for sample in (text[:2000], text)):
        return
    if layout.unread:
        raise NoReadableText(f"the file has no text that could be read: {layout.unread[0].detail}")
    if text.strip():
        raise TooShort(f"the text has fewer than {FEWEST_WORDS} words, too few to match")
    if layout.hidden:
        raise NoReadableText("all the text in the file is hidden")
    if kind in (Kind.pdf, Kind.image):
        raise NoReadableText("the file has only blank pages, or pictures without writing")
    raise Empty("the file has no text")


def _count_written_words(text: str) -> float:
    """As a word processor counts: "don't", "e-mail" and "3.14" are one word each."""
    return count_words(_JOINERS.sub("", normal_text(text)))
