"""Indexing: the terms under which each sentence of a source is found."""

import numpy as np

from crosstrace.arrays import Ints
from crosstrace.documents import Part
from crosstrace.indexes.protocol import Entry
from crosstrace.models.lexicon import Lexicon
from crosstrace.stages.translation import look_up_terms


def index_entries(part: Part, lexicon: Lexicon) -> list[Entry]:
    """Each token's spelling and best term. Queries bring the other terms, so postings stay few."""
    return _entries(part, look_up_terms(part, lexicon).terms[:, :2])


def own_entries(part: Part) -> list[Entry]:
    """For a method whose parts have their terms in place of spellings."""
    return [entry for entry in _entries(part, part.spellings[:, None]) if len(entry.terms)]


def _entries(part: Part, terms: Ints) -> list[Entry]:
    """`terms` has a row for each token."""
    bounds = np.append(0, np.cumsum(np.count_nonzero(terms, axis=1)))[part.bounds].tolist()
    flat = terms[terms != 0]
    return [
        Entry(number, flat[start:end])
        for number, start, end in zip(part.numbers, bounds, bounds[1:], strict=False)
    ]
