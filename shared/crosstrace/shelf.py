"""What a submission is checked against.

Reference sources, other authors' submissions and the author's own are each searched by themselves,
so that an innocent match never takes the place of a guilty one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crosstrace.documents import Label, Role
from crosstrace.indexes.protocol import Hit, Index, Query, Search, space
from crosstrace.methods import Method
from crosstrace.result import Searched
from crosstrace.sources import Sources
from crosstrace.store.store import Store

# Of the students who handed in one text, each is shown this many of the others.
_MOST_COPIES = 48
_NEAR_TIE, _TIE = 0.92, 0.98


@dataclass(frozen=True)
class Shelf:
    searches: Sequence[Search]
    sources: Sources
    searched: Searched


def shelve(
    store: Store,
    index: Index,
    counts: Mapping[Role, int],
    tenant: str,
    label: Label,
    itself: str | None,
    method: Method,
) -> Shelf:
    """`itself` is the id under which the submission is kept, if it is."""
    searches = [Search(index, space(tenant, "reference", method.analysis))]
    selves = {itself} if itself else set()
    kept = max(counts["submission"] - len(selves), 0)
    if counts["submission"]:
        submissions = space(tenant, "submission", method.analysis)
        own = set(store.written_by(tenant, label.author))
        searches.append(_WithAllCopies(index, submissions, without=own | selves))
        searches += [Search(index, submissions, among=own - selves)] * bool(own - selves)
    searched = Searched(counts["reference"] + kept, method.name, method.model_names, kept)
    return Shelf(searches, store.sources(tenant, analysis=method.analysis), searched)


class _WithAllCopies(Search):
    """Asks again, for more, wherever the last hit is about as good as the first."""

    def __call__(
        self, queries: Sequence[Query], limit: int, by_boosts: bool = False
    ) -> list[list[Hit]]:
        hits = super().__call__(queries, limit, by_boosts)
        full = [
            at
            for at, found in enumerate(hits)
            if len(found) == limit and found[-1].score >= _NEAR_TIE * found[0].score
        ]
        again = super().__call__([queries[at] for at in full], max(limit, _MOST_COPIES), by_boosts)
        for at, found in zip(full, again, strict=True):
            ties = [hit for hit in found[limit:] if hit.score >= _TIE * found[0].score]
            hits[at] = found[:limit] + ties
        return hits
