"""A catalogue is a store with the index that is kept in step with it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from crosstrace.documents import Source
from crosstrace.errors import DamagedLibrary, OutdatedIndex, SourceRemoved
from crosstrace.indexes.protocol import Entry, Index
from crosstrace.methods import FINGERPRINT, Method
from crosstrace.pipeline import prepare
from crosstrace.progress import Progress, tracked
from crosstrace.store.store import Store
from crosstrace.threads import map_in_order


class Catalogue(Protocol):
    store: Store

    def searching(self, tenant: str) -> tuple[Index, int]:
        """An index that has all of the tenant's sources, and how many those are."""

    def writing(self) -> AbstractContextManager[Sequence[Index]]:
        """The indexes that a change must reach: two, while one is being rebuilt."""

    def confirm(self, written: Sequence[Index]) -> None:
        """In the transaction that publishes a source: raises if it has missed an index."""

    def rebuild(self, method: Method, threads: int, progress: Progress) -> int:
        """Make a new index from the stored texts. Returns the number of sources."""

    def probe(self) -> None:
        """Raises unless checks can run."""


def verify(store: Store, index: Index, tenant: str) -> int:
    """Refuse an index that would find fewer matches than it should. Counts the sources."""
    sources, sentences = store.totals(tenant)
    indexed = index.count(tenant)
    # The second look allows for a source that was removed meanwhile.
    if indexed < sentences and indexed < store.totals(tenant)[1]:
        raise DamagedLibrary("the index lacks some sources; `crosstrace reindex` rebuilds it")
    return sources


def require_fingerprint(store: Store) -> None:
    if (built_with := store.fact("fingerprint")) not in (FINGERPRINT, None):
        raise OutdatedIndex(f"the index is from {built_with}; run `crosstrace reindex`")


def refill(store: Store, index: Index, method: Method, threads: int, progress: Progress) -> int:
    """Analyse every searchable source again, into an empty index. Returns how many there were."""

    def analysed(tenant: str, sources: list[Source]) -> Iterator[tuple[str, list[Entry]]]:
        def analyse(source: Source) -> tuple[str, list[Entry]]:
            try:
                sentences = prepare(store.document(tenant, source.id), method).sentences
            except SourceRemoved:
                return source.id, []
            store.save_parts(tenant, source.id, sentences)
            return source.id, method.index_entries(sentences)

        return tracked(map_in_order(analyse, sources, threads), len(sources), "Indexing", progress)

    count = 0
    for tenant in store.tenants():
        sources = store.list_sources(tenant)
        index.add(tenant, analysed(tenant, sources))
        kept = {source.id for source in store.list_sources(tenant)}
        index.remove(tenant, [source.id for source in sources if source.id not in kept])
        count += len(sources)
    return count
