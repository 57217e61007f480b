"""The catalogue of an embedded library: SQLite and tantivy, in one folder.

A source is `indexing` until the index has it and `removed` before the index loses it, and checks
see neither. So whenever a writer is killed, the next one only has to delete those.
"""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from filelock import FileLock

from crosstrace.catalogue import refill, require_fingerprint, stored_entries, verify
from crosstrace.documents import Role, Source
from crosstrace.errors import DamagedLibrary, NotFound, Unwritable
from crosstrace.indexes.protocol import INDEXED, Entry, Index, space
from crosstrace.indexes.tantivy_index import TantivyIndex
from crosstrace.methods import Method
from crosstrace.methods.default import ByLexicon
from crosstrace.own_indexes import write_again
from crosstrace.pipeline import Prepared
from crosstrace.progress import Progress
from crosstrace.store.database import Database
from crosstrace.store.schema import FORMAT_VERSION
from crosstrace.store.store import Store, identity

#: The tenant whose sources the embedded commands see.
TENANT = "default"

_DATABASE, _LOCK = "library.sqlite", "write.lock"
_INDEX, _NEW_INDEX, _OLD_INDEX = "index", "index.crosstrace-new", "index.crosstrace-old"


class LibraryFolder:
    def __init__(self, path: Path, create: bool, fingerprint: str) -> None:
        self._path, self.fingerprint = path, fingerprint
        if not create and not (path / _DATABASE).exists() and not (path / _INDEX).exists():
            raise NotFound(f"there is no library at {path}; `crosstrace add` makes one")
        self._lock = FileLock(path / _LOCK)
        self._opened: TantivyIndex | None = None
        self._database = Database.sqlite(path / _DATABASE)
        self.store = Store(self._database)
        if not (path / _DATABASE).exists() or self._database.format_version() < FORMAT_VERSION:
            with self._locked():
                self._migrate()

    def searching(self, tenant: str) -> tuple[Index, dict[Role, int]]:
        if self.store.fact("fingerprint") != self.fingerprint:
            # A rebuild that is running may put that right.
            with self._locked():
                require_fingerprint(self.store, self.fingerprint)
        index = self._index()
        return index, verify(self.store, index, tenant)

    @contextmanager
    def writing(self) -> Iterator[Sequence[Index]]:
        """Waits for other writers. `add` must be called inside this."""
        with self._locked():
            require_fingerprint(self.store, self.fingerprint)
            self._purge()
            yield [self._index()]

    def confirm(self, written: Sequence[Index]) -> None:
        """A rebuild holds the same lock as a writer, so no writer can miss one."""

    def rebuild(self, method: ByLexicon, progress: Progress) -> int:
        """Beside the old index, so that no check ever sees a part of the new one."""
        current, new, old = (self._path / name for name in (_INDEX, _NEW_INDEX, _OLD_INDEX))
        with self._locked(), _os_errors_named():
            self._drop_spare_indexes()
            new.mkdir(mode=0o700)
            count = refill(self.store, TantivyIndex(new), method, progress)
            if current.exists():
                current.rename(old)
            new.rename(current)
            self._opened = None
            self.store.set_fact("fingerprint", self.fingerprint)
            self._drop_spare_indexes()
        return count

    def probe(self) -> None:
        self.searching(TENANT)

    def expunge(self, method: Method) -> None:
        with self.writing():
            self._drop_spare_indexes()
            index = self._index()
            stale = index.beside_removed()
            for tenant, role in product(self.store.tenants() if stale else (), INDEXED):
                ids = [
                    s.id
                    for s in self.store.list_sources(tenant)
                    if s.id in stale and s.role == role
                ]
                index.add(
                    space(tenant, role),
                    ((i, stored_entries(self.store, tenant, i, method)) for i in ids),
                )
            write_again(self.store, index, stale)
            index.collect_garbage()

    def add(self, batch: Sequence[tuple[Prepared, Sequence[Entry]]], role: Role) -> list[Source]:
        named = [(secrets.token_hex(8), prepared, entries) for prepared, entries in batch]
        with self._database.writing():
            for id_, prepared, _ in named:
                self.store.record(TENANT, id_, prepared.document, role, "indexing")
                self.store.save_parts(TENANT, id_, prepared.sentences)
        if role in INDEXED:
            self._index().add(space(TENANT, role), ((id_, entries) for id_, _, entries in named))
        with self._database.writing():
            for id_, prepared, _ in named:
                self.store.publish(TENANT, id_, identity(TENANT, prepared.document, role))
        return [Source.of(id_, each.document, each.sentences, role) for id_, each, _ in named]

    def close(self) -> None:
        self._database.close()

    def _index(self) -> TantivyIndex:
        folder = self._path / _INDEX
        if not (folder / "meta.json").exists():
            # Making an index is a write, which could undo another process's first commit.
            with self._locked(), _os_errors_named():
                folder.mkdir(mode=0o700, exist_ok=True)
                self._opened = TantivyIndex(folder)
        self._opened = self._opened or TantivyIndex(folder)
        return self._opened

    def _migrate(self) -> None:
        is_new = not (self._path / _DATABASE).exists() or not self._database.format_version()
        # The index is made after the database, so it outlives the database only by damage.
        if is_new and (self._path / _INDEX).exists():
            raise DamagedLibrary(f"{self._path / _DATABASE} is missing or empty; restore a backup")
        # The folder may be one that the user has made, and that others can enter. SQLite gives its
        # other files the mode of this one.
        with _os_errors_named():
            (self._path / _DATABASE).touch(mode=0o600)
        with self._database.migrating():
            if is_new:
                self.store.set_fact("fingerprint", self.fingerprint)

    def _drop_spare_indexes(self) -> None:
        for name in _NEW_INDEX, _OLD_INDEX:
            shutil.rmtree(self._path / name, ignore_errors=True)

    def _purge(self) -> None:
        unfinished = self.store.list_sources(TENANT, "indexing")
        if ids := [each.id for each in unfinished + self.store.list_sources(TENANT, "removed")]:
            self._index().remove(TENANT, ids)
            self.store.delete(TENANT, ids)
            self._database.scrub()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with _os_errors_named():
            # The library holds people's writing, so other users of the machine are kept out.
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()


@contextmanager
def _os_errors_named() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(f"cannot write {error.filename}: {error.strerror}") from error
