"""Retrieval: for each sentence of a submission, the few source sentences worth a closer look."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Part
from crosstrace.indexes.protocol import FORBIDDEN, Hit, Query, Search
from crosstrace.models.lexicon import Lexicon
from crosstrace.stages.indexing import OTHERS, as_english, mark
from crosstrace.stages.translation import look_up_terms

# A query's cost grows with its terms, and its weakest terms have the longest postings. Within a
# language a few find the sentence.
_TERMS_ACROSS, _TERMS_WITHIN = 30, 14
# A word's second and third translations are less likely to be the one that the source used.
_RANK_DISCOUNT = np.array([1, 1, 0.7, 0.55])
# So many more hits are fetched than are always kept.
_FURTHER_HITS = 9
# Hits about as good as the best are all kept: they are often copies of one text.
_NEAR_TIE = 0.92
# A language with this share of the sentences that are not English crowds the others out.
_CROWDING = 0.3
_STEPS = [
    (way * down, way * across)
    for down, across in ((1, 1), (1, 2), (2, 1), (2, 2))
    for way in (1, -1)
]


def retrieve(part: Part, lexicon: Lexicon, search: Search, always_kept: int) -> list[Candidate]:
    found = look_up_terms(part, lexicon)
    strengths = found.strengths * _RANK_DISCOUNT
    names = list({"en", OTHERS, *part.languages})
    held = dict(zip(names, search.frequencies([mark(name) for name in names]), strict=True))
    asked = [
        (number, query)
        for number, language, (a, b) in zip(
            part.numbers, part.languages, pairwise(part.bounds.tolist()), strict=True
        )
        for query in _queries(*_ranked(found.terms[a:b], strengths[a:b]), language, held)
    ]
    hits = search([query for _, query in asked], always_kept + _FURTHER_HITS)
    answered = [(number, ranked) for (number, _), ranked in zip(asked, hits, strict=True)]
    cells = {(number, hit.source, hit.sentence) for number, ranked in answered for hit in ranked}

    def has_neighbour(number: int, hit: Hit) -> bool:
        return not cells.isdisjoint(
            [(number + down, hit.source, hit.sentence + across) for down, across in _STEPS]
        )

    return [
        Candidate(number, hit.source, hit.sentence)
        for number, ranked in answered
        for rank, hit in enumerate(ranked)
        if rank < always_kept
        or hit.score >= _NEAR_TIE * ranked[0].score
        or has_neighbour(number, hit)
    ]


def _ranked(terms: Ints, strengths: Floats) -> tuple[Ints, list[float]]:
    """The distinct terms, strongest first."""
    order = np.argsort(-strengths, axis=None, kind="stable")
    best: dict[int, float] = {}
    for term, strength in zip(
        terms.take(order).tolist(), strengths.take(order).tolist(), strict=True
    ):
        best.setdefault(term, strength)
    best.pop(0, None)
    return np.array(list(best), dtype=np.uint32), list(best.values())


def _queries(
    terms: Ints, boosts: list[float], language: str, held: Mapping[str, int]
) -> Iterator[Query]:
    """Sources in the sentence's own language never take the places of those in another.

    `held` counts the library's sentences in each language.
    """

    def query(spelled: Ints, is_within: bool) -> dict[int, float]:
        count = _TERMS_WITHIN if is_within else _TERMS_ACROSS
        return dict(zip(spelled[:count].tolist(), boosts, strict=False))

    if not len(terms):
        return
    if held["en"]:
        yield query(as_english(terms), language == "en")
    own = 0 if language == "en" else held[language]
    if own > _CROWDING * held[OTHERS]:
        yield query(terms, is_within=True)
        if own < held[OTHERS]:
            yield query(terms, is_within=False) | {mark(language): FORBIDDEN}
    elif held[OTHERS]:
        yield query(terms, is_within=False)
