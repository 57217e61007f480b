"""Indexing: the terms under which each sentence of a source is found."""

import zlib

import numpy as np

from crosstrace.arrays import Ints
from crosstrace.documents import Part
from crosstrace.indexes.protocol import Entry
from crosstrace.models.lexicon import Lexicon
from crosstrace.stages.translation import look_up_terms
from crosstrace.text.languages import WORD_LISTS

#: For `mark`: every language but English.
OTHERS = "others"


def index_entries(part: Part, lexicon: Lexicon) -> list[Entry]:
    """Each token's spelling and best term. Queries bring the other terms, so postings stay few."""
    terms = look_up_terms(part, lexicon, 1).terms
    is_english = np.array([language == "en" for language in part.languages])
    terms = np.where(np.repeat(is_english, np.diff(part.bounds))[:, None], as_english(terms), terms)
    marks = {name: (mark(name), 0 if name == "en" else mark(OTHERS)) for name in {*part.languages}}
    rows = np.insert(terms, part.bounds[:-1], [marks[name] for name in part.languages], axis=0)
    return _entries(part.numbers, rows, part.bounds + np.arange(len(part.bounds)))


def as_english(terms: Ints) -> Ints:
    """English sentences have terms of their own, so that they are searched apart from the others.

    Text in a sentence's own language has more of its terms by chance than a translation of it has.
    """
    return np.where(terms != 0, terms ^ np.uint32(0x5BD1E995), terms)


def mark(language: str) -> int:
    """A term that every sentence in the language has."""
    return zlib.crc32(f"in {WORD_LISTS.get(language, language)}".encode())


def own_entries(part: Part) -> list[Entry]:
    """For a method whose parts have their terms in place of spellings."""
    entries = _entries(part.numbers, part.spellings[:, None], part.bounds)
    return [entry for entry in entries if len(entry.terms)]


def _entries(numbers: range, terms: Ints, rows: Ints) -> list[Entry]:
    """`rows` bounds each sentence's rows of `terms`."""
    bounds = np.append(0, np.cumsum(np.count_nonzero(terms, axis=1)))[rows].tolist()
    flat = terms[terms != 0]
    return [
        Entry(number, flat[start:end])
        for number, start, end in zip(numbers, bounds, bounds[1:], strict=False)
    ]
