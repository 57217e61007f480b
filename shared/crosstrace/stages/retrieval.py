"""Retrieval: for each sentence of a submission, the few source sentences worth a closer look."""

from itertools import pairwise

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Part
from crosstrace.indexes.protocol import Hit, Query, Search
from crosstrace.models.lexicon import Lexicon
from crosstrace.stages.translation import look_up_terms

# A query's cost grows with its terms, and its weakest terms have the longest postings.
_QUERY_TERMS = 24
# A word's second and third translations are less likely to be the one that the source used.
_RANK_DISCOUNT = np.array([1, 1, 0.7, 0.55])
# So many more hits are fetched than are always kept.
_FURTHER_HITS = 9
# Hits about as good as the best are all kept: they are often copies of one text.
_NEAR_TIE = 0.92


def retrieve(part: Part, lexicon: Lexicon, search: Search, always_kept: int) -> list[Candidate]:
    found = look_up_terms(part, lexicon)
    strengths = found.strengths * _RANK_DISCOUNT
    queries = [_query(found.terms[a:b], strengths[a:b]) for a, b in pairwise(part.bounds.tolist())]
    hits = dict(zip(part.numbers, search(queries, always_kept + _FURTHER_HITS), strict=True))
    cells = {(number, hit.source, hit.sentence) for number in hits for hit in hits[number]}

    def has_neighbour(number: int, hit: Hit) -> bool:
        return any(
            (number + way * rows, hit.source, hit.sentence + way * columns) in cells
            for way in (1, -1)
            for rows, columns in ((1, 1), (1, 2), (2, 1), (2, 2))
        )

    return [
        Candidate(number, hit.source, hit.sentence)
        for number, ranked in hits.items()
        for rank, hit in enumerate(ranked)
        if rank < always_kept
        or hit.score >= _NEAR_TIE * ranked[0].score
        or has_neighbour(number, hit)
    ]


def _query(terms: Ints, strengths: Floats) -> Query:
    query: dict[int, float] = {}
    ranked = zip(strengths.ravel().tolist(), terms.ravel().tolist(), strict=True)
    for strength, term in sorted(ranked, reverse=True):
        if term and len(query) < _QUERY_TERMS:
            query.setdefault(term, strength)
    return query
