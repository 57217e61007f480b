"""What an index must do. It holds terms and ids, never text, and can be rebuilt from the store."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crosstrace.arrays import Ints
from crosstrace.documents import Role
from crosstrace.errors import DamagedLibrary


class Entry(NamedTuple):
    """A source's sentence, by its number, and its terms (32-bit hashes)."""

    sentence: int
    terms: Ints


class Hit(NamedTuple):
    source: str
    sentence: int
    #: Comparable only among the hits of one query.
    score: float


#: Terms, any of which may match, each with its boost.
Query = Mapping[int, float]
#: In place of a boost: no hit has this term.
FORBIDDEN = -1.0
#: OpenSearch refuses a query of over 1,024 clauses.
MOST_QUERY_TERMS = 1000


class Index(Protocol):
    """`tenant` is a `space`, but for `remove`."""

    def add(self, tenant: str, sources: Iterable[tuple[str, Sequence[Entry]]]) -> None:
        """Make the entries of each source id searchable. Adding them again changes nothing."""

    def remove(self, tenant: str, sources: Collection[str]) -> None:
        """From all of the tenant's spaces. Removing a source that is not there changes nothing."""

    def clear(self, tenant: str) -> None: ...

    def frequencies(self, tenant: str, terms: Sequence[int]) -> list[int]:
        """How many entries have each. Removed ones may count until their segments are merged."""

    def count(self, tenant: str) -> int:
        """The tenant's sentences, with all that any process has added by now."""

    def search(
        self,
        tenant: str,
        queries: Sequence[Query],
        limit: int,
        among: Collection[str] = (),
        without: Collection[str] = (),
        by_boosts: bool = False,
    ) -> list[list[Hit]]:
        """The tenant's best hits for each query, best first. A search that fails raises.

        `among` and `without` are sources, and apply before the best hits are chosen. With
        `by_boosts` a score is the sum of the boosts of the terms found, alike in every index.
        """


@dataclass(frozen=True)
class Search:
    """Among some of the sources in one space."""

    index: Index
    space: str
    among: Collection[str] = ()
    without: Collection[str] = ()
    #: Whether there is only the source of a comparison.
    is_pair: bool = False

    def __call__(
        self, queries: Sequence[Query], limit: int, by_boosts: bool = False
    ) -> list[list[Hit]]:
        return self.index.search(self.space, queries, limit, self.among, self.without, by_boosts)

    def size(self) -> int:
        return self.index.count(self.space)

    def frequencies(self, terms: Sequence[int]) -> list[int]:
        return self.index.frequencies(self.space, terms)


#: The roles of the documents that are indexed. A template is read from the store.
INDEXED: tuple[Role, ...] = ("reference", "submission")


def space(tenant: str, role: Role, analysis: str = "") -> str:
    """To an index, a tenant's kept submissions are another tenant, and so are the entries of a
    method that has its own. No tenant's name has a tab.
    """
    return tenant if role == "reference" and not analysis else f"{tenant}\t{role}\t{analysis}"


def require_entries(index: Index, space: str, expected: int, recount: Callable[[], int]) -> None:
    """Refuse an index that would find fewer matches than it should.

    `recount` allows for a source that was removed meanwhile.
    """
    if (indexed := index.count(space)) < expected and indexed < recount():
        raise DamagedLibrary("the index lacks some sources; `crosstrace reindex` rebuilds it")


def owner_prefix(tenant: str) -> str:
    """The same for all of a tenant's spaces, and unlike the `tenant_prefix` of any."""
    return tenant_prefix("\t" + tenant.partition("\t")[0])


def tenant_prefix(tenant: str) -> str:
    """Each tenant has terms of its own, so its hits and their ranks owe nothing to another's.

    A filter would keep hits apart too, but would share term statistics between tenants, and have
    each query read every tenant's postings.
    """
    return hashlib.sha256(tenant.encode()).hexdigest()[:12]


def spell_term(prefix: str, term: int) -> str:
    return f"{prefix}{term:08x}"


def spell_terms(prefix: str, terms: Ints) -> str:
    """Each as `spell_term` gives it, separated by spaces."""
    return prefix + terms.astype(">u4").tobytes().hex(" ", 4).replace(" ", f" {prefix}")
