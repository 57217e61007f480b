"""A catalogue is a store with the index that is kept in step with it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from crosstrace.documents import Role, Source
from crosstrace.errors import DamagedLibrary, OutdatedIndex, SourceRemoved
from crosstrace.indexes.protocol import INDEXED, Entry, Index, space
from crosstrace.methods import Method
from crosstrace.models.loader import FINGERPRINT
from crosstrace.own_indexes import write_again
from crosstrace.pipeline import prepare
from crosstrace.progress import Progress, tracked
from crosstrace.store.store import Store
from crosstrace.threads import map_in_order


class Catalogue(Protocol):
    store: Store
    #: `Models.fingerprint`.
    fingerprint: str

    def searching(self, tenant: str) -> tuple[Index, dict[Role, int]]:
        """An index that has all of the tenant's sources, and how many of each role those are."""

    def writing(self) -> AbstractContextManager[Sequence[Index]]:
        """The indexes that a change must reach: two, while one is being rebuilt."""

    def confirm(self, written: Sequence[Index]) -> None:
        """In the transaction that publishes a source: raises if it has missed an index."""

    def rebuild(self, method: Method, threads: int, progress: Progress) -> int:
        """Make a new index from the stored texts. Returns the number of sources."""

    def expunge(self, method: Method) -> None:
        """Rid the index's files of the terms of the sources that it has lost."""

    def probe(self) -> None:
        """Raises unless checks can run."""


def verify(store: Store, index: Index, tenant: str) -> dict[Role, int]:
    """Refuse an index that would find fewer matches than it should. Counts the sources."""
    totals = store.totals(tenant, INDEXED)
    for role, (_, sentences) in totals.items():
        # One count is always made, since that is what brings a tantivy reader up to date.
        indexed = index.count(space(tenant, role)) if sentences or role == "reference" else 0
        # The second look allows for a source that was removed meanwhile.
        if indexed < sentences and indexed < store.totals(tenant, [role])[role][1]:
            raise DamagedLibrary("the index lacks some sources; `crosstrace reindex` rebuilds it")
    return {role: count for role, (count, _) in totals.items()}


def stored_entries(store: Store, tenant: str, id_: str, method: Method) -> list[Entry]:
    parts = store.sources(tenant, [id_], method.analysis).all_parts(id_)
    return [entry for part in parts for entry in method.index_entries(part)]


def require_fingerprint(store: Store, fingerprint: str) -> None:
    if (built_with := store.fact("fingerprint")) not in (fingerprint, None):
        is_glossary = built_with and built_with.startswith(FINGERPRINT)
        cause = (
            "was made with another CROSSTRACE_GLOSSARY" if is_glossary else f"is from {built_with}"
        )
        raise OutdatedIndex(f"the index {cause}; run `crosstrace reindex`")


def refill(store: Store, index: Index, method: Method, threads: int, progress: Progress) -> int:
    """Analyse every searchable source again, into an empty index. Returns how many there were."""

    def analysed(tenant: str, sources: list[Source]) -> Iterator[tuple[str, list[Entry]]]:
        def analyse(source: Source) -> tuple[str, list[Entry]]:
            try:
                templates = (
                    store.templates(tenant, source.assignment)
                    if source.role == "submission"
                    else {}
                )
                sentences = prepare(store.document(tenant, source.id), method, templates).sentences
            except SourceRemoved:
                return source.id, []
            store.save_parts(tenant, source.id, sentences)
            return source.id, method.index_entries(sentences)

        return tracked(map_in_order(analyse, sources, threads), len(sources), "Indexing", progress)

    count = 0
    for tenant in store.tenants():
        sources = store.list_sources(tenant)
        for role in INDEXED:
            if chosen := [source for source in sources if source.role == role]:
                index.add(space(tenant, role), analysed(tenant, chosen))
        kept = {source.id for source in store.list_sources(tenant)}
        index.remove(tenant, [source.id for source in sources if source.id not in kept])
        count += len(sources)
    write_again(store, index)
    return count
