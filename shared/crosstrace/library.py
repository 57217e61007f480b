"""The Python API for a library on this machine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from crosstrace import pipeline
from crosstrace.comparison import compare_pairs
from crosstrace.documents import Document, Source, Unchecked
from crosstrace.errors import Ambiguous, NotFound
from crosstrace.files import Failure, StrPath, attempt, find_files, raise_failures, read_document
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.indexes.protocol import Entry
from crosstrace.methods import Method, choose_method
from crosstrace.models.loader import Models
from crosstrace.pipeline import Prepared, Shelf
from crosstrace.progress import Progress, silent, tracked
from crosstrace.reports.report import Report, Searched
from crosstrace.settings import Settings
from crosstrace.threads import map_in_order

# Sources are committed in batches of about this many characters: a kill loses at most one.
_BATCH = 4_000_000


@dataclass(frozen=True)
class Added:
    path: Path
    source: Source
    #: False if the library had a source of this name and content already.
    is_new: bool
    #: What of a new source can be matched only within its own language.
    unchecked: tuple[Unchecked, ...] = ()


_Analysed = tuple[Path, Prepared, list[Entry]]


class Library:
    """A folder of sources. Any number of threads and processes may use it at once."""

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        method: str = "default",
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> None:
        self._settings = settings or Settings()
        self.path = self._settings.library if path is None else Path(path)
        self._method_name = method
        self._progress = progress
        self._opened: LibraryFolder | None = None

    def add(self, *paths: StrPath) -> list[Source]:
        """Add files and folders. Those that fail are raised last, as an `ExceptionGroup`."""
        return [added.source for added in raise_failures(self.add_each(paths))]

    def add_each(self, paths: Iterable[StrPath]) -> list[Added | Failure]:
        """Like `add`, with an outcome for each file in place of an exception."""
        files, folder, method = (
            find_files(paths, self.path),
            self._folder(create=True),
            self._method,
        )

        def analyse(path: Path) -> Added | _Analysed:
            document = read_document(path)
            known = folder.store.find(TENANT, document)
            if known:
                return Added(path, known, is_new=False)
            prepared = pipeline.prepare(document, method)
            return path, prepared, method.index_entries(prepared.sentences)

        outcomes: list[Added | Failure] = []
        batch: list[_Analysed] = []
        size = 0
        results = map_in_order(partial(attempt, analyse), files, self._settings.threads)
        with folder.writing(), closing(results):
            folder.probe()
            for result in tracked(results, len(files), "Adding", self._progress):
                if isinstance(result, Added | Failure):
                    outcomes.append(result)
                    continue
                batch.append(result)
                size += len(result[1].document.text)
                if size >= _BATCH:
                    outcomes += _commit(folder, batch)
                    batch, size = [], 0
            return outcomes + _commit(folder, batch)

    def check(self, submission: StrPath | Document) -> Report:
        """Check one file. Nothing of it is stored."""
        shelf = self._shelf()
        document = submission if isinstance(submission, Document) else read_document(submission)
        return self._check(document, shelf)

    def check_each(self, paths: Iterable[StrPath]) -> Iterator[tuple[Path, Report] | Failure]:
        """Check files and folders, on all cores. Outcomes come in the files' order."""
        shelf, files = self._shelf(), find_files(paths, self.path)
        # Many files keep the cores busy by themselves; only a few need their parts spread.
        threads = self._settings.threads
        spread = -(-threads // max(len(files), 1))

        def check(path: Path) -> tuple[Path, Report]:
            return path, self._check(read_document(path), shelf, spread)

        results = map_in_order(partial(attempt, check), files, threads)
        return tracked(results, len(files), "Checking", self._progress)

    def compare_each(
        self, pairs: Sequence[tuple[Path, Path]]
    ) -> Iterator[tuple[Path, Path, Report] | Failure]:
        """Compare each (submission, source). The library's folder need not exist."""
        return compare_pairs(pairs, self._method, self._settings.threads, self._progress)

    def sources(self) -> list[Source]:
        return self._folder().store.list_sources(TENANT)

    def remove(self, *names: str) -> list[Source]:
        """Remove sources by name or id: all of them or, if one is unknown or ambiguous, none."""
        folder = self._folder()
        with folder.writing():
            removed = choose_sources(self.sources(), names)
            folder.remove([source.id for source in removed])
        return removed

    def reindex(self) -> int:
        """Rebuild the index from the stored texts. Returns the number of sources."""
        return self._folder().rebuild(self._method, self._settings.threads, self._progress)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _method(self) -> Method:
        return choose_method(self._method_name, Models(self._settings, self._progress))

    def _folder(self, create: bool = False) -> LibraryFolder:
        self._opened = self._opened or LibraryFolder(self.path, create)
        return self._opened

    def _shelf(self) -> Shelf:
        folder = self._folder()
        index, count = folder.searching(TENANT)
        searched = Searched(count, self._method.name, self._method.model_names)
        return Shelf(partial(index.search, TENANT), folder.store.sources(TENANT), searched)

    def _check(self, document: Document, shelf: Shelf, threads: int | None = None) -> Report:
        prepared = pipeline.prepare(document, self._method)
        return pipeline.check(prepared, shelf, self._method, threads or self._settings.threads)


def choose_sources(sources: Iterable[Source], names: Sequence[str]) -> list[Source]:
    """The one source that each name or id stands for."""
    known = defaultdict(list)
    for source in sources:
        known[source.name].append(source)
        known[source.id].append(source)
    for name in names:
        if not known[name]:
            raise NotFound(f"the library has no source named {name}")
        if len(known[name]) > 1:
            ids = ", ".join(source.id for source in known[name])
            raise Ambiguous(f"several sources are named {name}; give an id: {ids}")
    return list(dict.fromkeys(known[name][0] for name in names))


def _commit(folder: LibraryFolder, batch: list[_Analysed]) -> list[Added]:
    """A file that comes twice in one run may be analysed before its twin is stored."""
    fresh: dict[Document, tuple[Prepared, list[Entry]]] = {}
    for _, prepared, entries in batch:
        if not folder.store.find(TENANT, prepared.document):
            fresh.setdefault(prepared.document, (prepared, entries))
    new = dict(zip(fresh, folder.add(list(fresh.values())), strict=True)) if fresh else {}
    outcomes = []
    for path, prepared, _ in batch:
        if source := new.pop(prepared.document, None):
            outcomes.append(Added(path, source, True, prepared.unchecked))
        elif source := folder.store.find(TENANT, prepared.document):
            outcomes.append(Added(path, source, is_new=False))
    return outcomes
