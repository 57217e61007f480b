"""Retrieval: for each sentence of a submission, the few source sentences worth a closer look."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Part
from crosstrace.indexes.protocol import FORBIDDEN, Hit, Query, Search
from crosstrace.models.lexicon import Lexicon
from crosstrace.stages.indexing import OTHERS, as_english, mark
from crosstrace.stages.translation import look_up_terms

# A query's cost grows with its terms, and its weakest terms have the longest postings. Within a
# language a few find the sentence, and need no alternatives.
_TERMS_ACROSS, _TERMS_WITHIN = 30, 12
# A word's second and third translations are less likely to be the one that the source used.
_RANK_DISCOUNT = np.array([1, 1, 0.7, 0.55])
# So many more hits are fetched than are always kept.
_FURTHER_HITS = 13
# Hits about as good as the best are all kept: they are often copies of one text.
_NEAR_TIE = 0.92
# A language with this share of the sentences that are not English crowds the others out.
_CROWDING = 0.3
# To a neighbour on the diagonal, in either text.
_STEPS = (1, 2, -1, -2)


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
        for query in _queries(found.terms[a:b], strengths[a:b], language, held)
    ]
    hits = search([query for _, query in asked], always_kept + _FURTHER_HITS)
    answered = [(number, ranked) for (number, _), ranked in zip(asked, hits, strict=True)]
    columns = defaultdict(list)
    for number, ranked in answered:
        for hit in ranked:
            columns[number, hit.source].append(hit.sentence)

    def has_neighbour(number: int, hit: Hit) -> bool:
        for down in _STEPS:
            for column in columns.get((number + down, hit.source), ()):
                if (across := column - hit.sentence) in _STEPS and across * down > 0:
                    return True
        return False

    return [
        Candidate(number, hit.source, hit.sentence)
        for number, ranked in answered
        for rank, hit in enumerate(ranked)
        if rank < always_kept
        or hit.score >= _NEAR_TIE * ranked[0].score
        or has_neighbour(number, hit)
    ]


def _queries(terms: Ints, strengths: Floats, language: str, held: Mapping[str, int]) -> list[Query]:
    """Sources in the sentence's own language never take the places of those in another.

    `held` counts the library's sentences in each language.
    """

    def within(spelled: Ints) -> dict[int, float]:
        return _strongest(spelled[:, :2], strengths[:, :2], _TERMS_WITHIN)

    def across(spelled: Ints) -> dict[int, float]:
        return _strongest(spelled, strengths, _TERMS_ACROSS)

    queries: list[Query] = []
    if held["en"]:
        queries.append((within if language == "en" else across)(as_english(terms)))
    own = 0 if language == "en" else held[language]
    if own > _CROWDING * held[OTHERS]:
        queries.append(within(terms))
        if own < held[OTHERS] and (others := across(terms)):
            queries.append(others | {mark(language): FORBIDDEN})
    elif held[OTHERS]:
        queries.append(across(terms))
    return queries


def _strongest(terms: Ints, strengths: Floats, count: int) -> dict[int, float]:
    """The index weighs a term by its rarity too, so the boosts are flatter than the strengths."""
    order = np.argsort(-strengths, axis=None, kind="stable")
    query: dict[int, float] = {}
    for term, strength in zip(
        terms.take(order).tolist(), strengths.take(order).tolist(), strict=True
    ):
        if term:
            query.setdefault(term, strength**0.5)
            if len(query) == count:
                break
    return query
