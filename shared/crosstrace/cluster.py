"""The catalogue of a cluster: PostgreSQL and OpenSearch.

The database names the index to search and, during a rebuild, the next one. Writers write to both,
so checks go on meanwhile and the new index lacks nothing when it takes over.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opensearchpy import OpenSearch

from crosstrace.catalogue import refill, require_fingerprint, verify
from crosstrace.documents import Role
from crosstrace.errors import DamagedLibrary, Unavailable
from crosstrace.indexes.opensearch_index import OpenSearchIndex
from crosstrace.indexes.protocol import Index
from crosstrace.methods import Method
from crosstrace.methods.default import ByLexicon
from crosstrace.progress import Progress
from crosstrace.store.database import Database
from crosstrace.store.store import Store

# Counting the index for every task would cost as much as a short essay's search.
_TRUSTED_SECONDS = 2
# And so would counting this many sources, whose number a report may then give two seconds late.
_MANY_SOURCES = 10_000


class ClusterCatalogue:
    def __init__(
        self, database: Database, client: OpenSearch, shards: int, fingerprint: str
    ) -> None:
        self.store, self.fingerprint = Store(database), fingerprint
        self._client = client
        self._shards = shards
        self._verified: dict[str, tuple[float, Index, dict[Role, int]]] = {}

    def migrate(self) -> None:
        """Bring the database to the current format, and make the first index."""
        database = self.store.database
        with database.exclusively("migrate"):
            database.format_version()
            with database.migrating():
                if self.store.fact("indexes") is None:
                    self.store.set_fact("indexes", self._new_index().name)
                    self.store.set_fact("fingerprint", self.fingerprint)

    def searching(self, tenant: str) -> tuple[Index, dict[Role, int]]:
        until, index, counts = self._verified.get(tenant, (0, None, {}))
        if index is None or time.monotonic() > until:
            require_fingerprint(self.store, self.fingerprint)
            index = self._indexes()[0]
            try:
                counts = verify(self.store, index, tenant)
            except DamagedLibrary as error:
                # Checks wait for the rebuild. Failing them would only make people send them again.
                raise Unavailable(str(error)) from error
            self._verified[tenant] = time.monotonic() + _TRUSTED_SECONDS, index, counts
            return index, counts
        few = [role for role, count in counts.items() if count <= _MANY_SOURCES]
        return index, counts | {role: n for role, (n, _) in self.store.totals(tenant, few).items()}

    @contextmanager
    def writing(self) -> Iterator[Sequence[Index]]:
        require_fingerprint(self.store, self.fingerprint)
        yield self._indexes()

    def confirm(self, written: Sequence[Index]) -> None:
        if any(index not in written for index in self._indexes(hold=True)):
            raise Unavailable("a rebuild of the index began meanwhile")

    def rebuild(self, method: ByLexicon, progress: Progress) -> int:
        with self.store.database.exclusively("rebuild"):
            current, *abandoned = self._indexes()
            new = self._new_index()
            # This waits for the sources being published, so `refill` sees all that miss `new`.
            self.store.set_fact("indexes", f"{current.name} {new.name}")
            count = refill(self.store, new, method, progress)
            with self.store.database.writing():
                self.store.set_fact("indexes", new.name)
                self.store.set_fact("fingerprint", self.fingerprint)
            time.sleep(_TRUSTED_SECONDS)
            for index in current, *abandoned:
                index.drop()
        return count

    def expunge(self, method: Method) -> None:
        for index in self._indexes():
            index.expunge()

    def probe(self) -> None:
        self.store.database.require_current()
        require_fingerprint(self.store, self.fingerprint)
        self._indexes()[0].count("")

    def _indexes(self, hold: bool = False) -> list[OpenSearchIndex]:
        if not (names := self.store.fact("indexes", hold)):
            raise Unavailable("there is no index yet; run `crosstrace migrate`")
        return [OpenSearchIndex(self._client, name) for name in names.split()]

    def _new_index(self) -> OpenSearchIndex:
        index = OpenSearchIndex(self._client, f"crosstrace-{secrets.token_hex(6)}")
        index.create(self._shards)
        return index
