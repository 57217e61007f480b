"""The Python API for a library on this machine."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from crosstrace import pipeline
from crosstrace.comparison import compare_pairs
from crosstrace.documents import NO_LABEL, Document, Failure, File, Label, Source
from crosstrace.errors import Ambiguous, NotFound
from crosstrace.files import StrPath, attempt, raise_failures, read_files
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.formats.limits import Allowance
from crosstrace.indexes.protocol import Entry
from crosstrace.layout import Unchecked
from crosstrace.methods import Method, choose_method
from crosstrace.models.loader import Models
from crosstrace.pipeline import Prepared, Shelf
from crosstrace.progress import Progress, silent
from crosstrace.reports.report import Report, Searched
from crosstrace.settings import Settings
from crosstrace.stages.extraction import extract_file, read_document
from crosstrace.threads import count_some, map_in_order

# Sources are committed in batches of so many characters or seconds: a kill loses at most one.
_BATCH, _BATCH_SECONDS = 4_000_000, 15


@dataclass(frozen=True)
class Added:
    path: Path
    source: Source
    #: False if the library had a source of this name and content already.
    is_new: bool
    #: What of it was not read, or can be matched only within its own language.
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

    def add(self, *paths: StrPath, label: Label = NO_LABEL) -> list[Source]:
        """Add files, folders and archives. Those that fail are raised last, as a group."""
        return [added.source for added in raise_failures(self.add_each(paths, label))]

    def add_each(self, paths: Iterable[StrPath], label: Label = NO_LABEL) -> list[Added | Failure]:
        """Like `add`, with an outcome for each file in place of an exception."""
        folder, method = self._folder(create=True), self._method
        files, allowance = self._read(paths, "Adding")

        def analyse(file: File) -> Added | _Analysed:
            file = file.as_source(label)
            if known := folder.store.find(TENANT, file):
                unread = folder.store.sources(TENANT).layout(known.id).unread
                return Added(
                    file.path, folder.store.relabel(TENANT, known, file.label), False, unread
                )
            prepared = pipeline.prepare(extract_file(file, allowance), method)
            return file.path, prepared, method.index_entries(prepared.sentences)

        outcomes: list[Added | Failure] = []
        batch: list[_Analysed] = []
        size, due = 0, time.monotonic() + _BATCH_SECONDS
        results = map_in_order(partial(attempt, analyse), files, self._settings.threads)
        with folder.writing(), closing(results):
            folder.probe()
            for result in results:
                if isinstance(result, Added | Failure):
                    outcomes.append(result)
                    continue
                batch.append(result)
                size += len(result[1].document.text)
                if size >= _BATCH or time.monotonic() > due:
                    outcomes += _commit(folder, batch)
                    batch, size, due = [], 0, time.monotonic() + _BATCH_SECONDS
            return outcomes + _commit(folder, batch)

    def check(self, submission: StrPath | Document) -> Report:
        """Check one file. Nothing of it is stored."""
        shelf = self._shelf()
        if not isinstance(submission, Document):
            submission = read_document(submission, self._settings.allowance())
        return self._check(submission, shelf)

    def check_each(self, paths: Iterable[StrPath]) -> Iterator[tuple[Path, Report] | Failure]:
        """Check files, folders and archives, on all cores. Outcomes come in the files' order."""
        shelf = self._shelf()
        files, allowance = self._read(paths, "Checking")

        def check(file: File) -> tuple[Path, Report]:
            return file.path, self._check(extract_file(file, allowance), shelf, allowance.threads)

        return map_in_order(partial(attempt, check), files, self._settings.threads)

    def compare_each(
        self, pairs: Sequence[tuple[Path, Path]]
    ) -> Iterator[tuple[Path, Path, Report] | Failure]:
        """Compare each (submission, source). The library's folder need not exist."""
        return compare_pairs(pairs, self._method, self._settings, self._progress)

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

    def _read(
        self, paths: Iterable[StrPath], task: str
    ) -> tuple[Iterator[File | Failure], Allowance]:
        """Many files keep the cores busy by themselves; only a few need their parts spread."""
        files = read_files(paths, task, self._progress, self.path)
        count, files = count_some(files, self._settings.threads)
        return files, self._settings.allowance(count)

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
