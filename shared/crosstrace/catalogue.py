"""A catalogue is a store with the index that is kept in step with it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Protocol

from crosstrace.analysts import Analysts
from crosstrace.documents import Role, Source
from crosstrace.errors import OutdatedIndex, SourceRemoved
from crosstrace.indexes.protocol import INDEXED, Entry, Index, require_entries, space
from crosstrace.methods import Method
from crosstrace.methods.default import ByLexicon
from crosstrace.models.loader import FINGERPRINT
from crosstrace.own_indexes import write_again
from crosstrace.progress import Progress, tracked
from crosstrace.store.store import Store
from crosstrace.threads import map_in_order, with_spare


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

    def rebuild(self, method: ByLexicon, progress: Progress) -> int:
        """Make a new index from the stored texts. Returns the number of sources."""

    def expunge(self, method: Method) -> None:
        """Rid the index's files of the terms of the sources that it has lost."""

    def probe(self) -> None:
        """Raises unless checks can run."""


def verify(store: Store, index: Index, tenant: str) -> dict[Role, int]:
    """Counts the sources of each role, all of which the index must have."""

    def sentences_of(role: Role) -> int:
        return store.totals(tenant, [role])[role][1]

    totals = store.totals(tenant, INDEXED)
    for role, (_, sentences) in totals.items():
        # One count is always made, since that is what brings a tantivy reader up to date.
        if sentences or role == "reference":
            require_entries(index, space(tenant, role), sentences, partial(sentences_of, role))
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


def refill(store: Store, index: Index, method: ByLexicon, progress: Progress) -> int:
    """Analyse every searchable source again, into an empty index. Returns how many there were."""
    settings, analysts = method.models.settings, Analysts(method)
    if store.fact("fingerprint") != method.models.fingerprint:
        # From here on the stored parts no longer suit the old index, nor the settings that made it.
        store.set_fact("fingerprint", "an unfinished rebuild")

    def analyse(tenant: str, source: Source) -> tuple[str, list[Entry]]:
        try:
            document = store.document(tenant, source.id)
            sentences = analysts.prepare(document, store.templates_in(tenant, source)).sentences
        except SourceRemoved:
            return source.id, []
        store.save_parts(tenant, source.id, sentences)
        return source.id, method.index_entries(sentences)

    count = 0
    with closing(analysts):
        for tenant in store.tenants():
            sources = store.list_sources(tenant)
            for role in INDEXED:
                if chosen := [source for source in sources if source.role == role]:
                    threads = with_spare(settings.threads)
                    done = map_in_order(partial(analyse, tenant), chosen, threads)
                    index.add(space(tenant, role), tracked(done, len(chosen), "Indexing", progress))
            kept = {source.id for source in store.list_sources(tenant)}
            index.remove(tenant, [source.id for source in sources if source.id not in kept])
            count += len(sources)
    write_again(store, index)
    return count
