"""An embedded library on disk: a database, and an index that is kept in step with it.

A source is `indexing` until the index has it and `removed` before the index loses it, and checks
see neither. So whenever a writer is killed, the next one only has to delete those.
"""

import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from crosstrace.documents import Part, Source
from crosstrace.errors import DamagedLibrary, NotFound, OutdatedIndex, Unwritable
from crosstrace.indexes.protocol import Entry
from crosstrace.indexes.tantivy_index import TantivyIndex
from crosstrace.methods import FINGERPRINT
from crosstrace.pipeline import Prepared
from crosstrace.store.database import Database
from crosstrace.store.schema import FORMAT_VERSION
from crosstrace.store.store import Store

#: An embedded library has one tenant.
TENANT = "default"

_DATABASE, _INDEX, _LOCK = "library.sqlite", "index", "write.lock"
_REBUILDING = "an unfinished rebuild"


class LibraryFolder:
    def __init__(self, path: Path, create: bool) -> None:
        self._path = path
        if not create and not (path / _DATABASE).exists() and not (path / _INDEX).exists():
            raise NotFound(f"there is no library at {path}; `crosstrace add` makes one")
        self._database = Database.sqlite(path / _DATABASE)
        self.store = Store(self._database)
        if not (path / _DATABASE).exists() or self._database.format_version() < FORMAT_VERSION:
            with self._locked():
                self._migrate()

    @cached_property
    def index(self) -> TantivyIndex:
        with _os_errors_named():
            (self._path / _INDEX).mkdir(exist_ok=True)
            if not (self._path / _INDEX / "meta.json").exists():
                # Making an index is a write, which could undo another process's first commit.
                with self._locked():
                    return TantivyIndex(self._path / _INDEX)
        return TantivyIndex(self._path / _INDEX)

    def verify(self) -> int:
        """Refuse an index that would find fewer matches than it should. Counts the sources."""
        sources, sentences = self.store.totals(TENANT)
        if sources and (built_with := self.store.fact("fingerprint")) != FINGERPRINT:
            raise OutdatedIndex(f"the index is from {built_with}; run `crosstrace reindex`")
        indexed = self.index.count_sentences()
        # The second look allows for a source that was removed meanwhile.
        if indexed < sentences and indexed < self.store.totals(TENANT)[1]:
            raise DamagedLibrary("the index lacks some sources; `crosstrace reindex` rebuilds it")
        return sources

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Waits for other writers. `add` and `remove` must be called inside this."""
        with self._locked():
            if not self.verify():
                self.store.set_fact("fingerprint", FINGERPRINT)
            self._purge()
            yield

    def add(self, batch: Sequence[tuple[Prepared, Sequence[Entry]]]) -> list[Source]:
        added = self.store.add(TENANT, ((each.document, each.sentences) for each, _ in batch))
        ids = [source.id for source in added]
        self.index.add(TENANT, zip(ids, (entries for _, entries in batch), strict=True))
        self.store.mark(TENANT, ids, "searchable")
        return added

    def remove(self, ids: Collection[str]) -> None:
        self.store.mark(TENANT, ids, "removed")
        self._purge()

    def rebuild(self, analysed: Iterable[tuple[str, Part, Sequence[Entry]]]) -> None:
        """`analysed` gives every searchable source. It is read once other writers are out."""

        def saved() -> Iterator[tuple[str, Sequence[Entry]]]:
            for id_, sentences, entries in analysed:
                self.store.replace_parts(TENANT, id_, sentences)
                yield id_, entries

        with self._locked():
            self.store.set_fact("fingerprint", _REBUILDING)
            shutil.rmtree(self._path / _INDEX, ignore_errors=True)
            vars(self).pop("index", None)
            self.index.add(TENANT, saved())
            self.store.set_fact("fingerprint", FINGERPRINT)

    def close(self) -> None:
        self._database.close()

    def _migrate(self) -> None:
        # The index is made after the database, so it outlives the database only by damage.
        if (self._path / _INDEX).exists() and not (
            (self._path / _DATABASE).exists() and self._database.format_version()
        ):
            raise DamagedLibrary(f"{self._path / _DATABASE} is missing or empty; restore a backup")
        self._database.migrate()

    def _purge(self) -> None:
        unfinished = self.store.list_sources(TENANT, "indexing")
        if ids := [each.id for each in unfinished + self.store.list_sources(TENANT, "removed")]:
            self.index.remove(TENANT, ids)
            self.store.delete(TENANT, ids)

    @cached_property
    def _lock(self) -> FileLock:
        return FileLock(self._path / _LOCK)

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
