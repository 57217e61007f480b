"""What an index must do. It holds terms and ids, never text, and can be rebuilt from the store."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from crosstrace.arrays import Ints
from crosstrace.documents import Role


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
#: `Index.search` for one tenant.
Search = Callable[[Sequence[Query], int], list[list[Hit]]]


class Index(Protocol):
    def add(self, tenant: str, sources: Iterable[tuple[str, Sequence[Entry]]]) -> None:
        """Make the entries of each source id searchable. Adding them again changes nothing."""

    def remove(self, tenant: str, sources: Collection[str]) -> None:
        """Removing a source that is not there changes nothing."""

    def count(self, tenant: str) -> int:
        """The tenant's sentences, with all that any process has added by now."""

    def search(
        self,
        tenant: str,
        queries: Sequence[Query],
        limit: int,
        among: Collection[str] = (),
        without: Collection[str] = (),
    ) -> list[list[Hit]]:
        """The tenant's best hits for each query, best first. A search that fails raises.

        `among` and `without` are sources, and apply before the best hits are chosen.
        """


#: The roles of the documents that are indexed. A template is read from the store.
INDEXED: tuple[Role, ...] = ("reference", "submission")


def space(tenant: str, role: Role) -> str:
    """To an index, a tenant's kept submissions are another tenant. No tenant's name has a tab."""
    return tenant if role == "reference" else f"{tenant}\t{role}"


def unindex(index: Index, tenant: str, sources: Collection[str]) -> None:
    for role in INDEXED:
        index.remove(space(tenant, role), sources)


def tenant_prefix(tenant: str) -> str:
    """Each tenant has terms of its own, so its hits and their ranks owe nothing to another's.

    A filter would keep hits apart too, but would share term statistics between tenants, and stop
    tantivy from skipping blocks of weak postings.
    """
    return hashlib.sha256(tenant.encode()).hexdigest()[:12]


def spell_term(prefix: str, term: int) -> str:
    return f"{prefix}{term:08x}"


def spell_terms(prefix: str, terms: Ints) -> str:
    """Each as `spell_term` gives it, separated by spaces."""
    return prefix + terms.astype(">u4").tobytes().hex(" ", 4).replace(" ", f" {prefix}")
