"""Takes files into an embedded library, in batches that survive an interruption."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crosstrace import pipeline
from crosstrace.documents import Document, Failure, File, Role, Source
from crosstrace.files import attempt
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.formats.limits import Allowance
from crosstrace.indexes.protocol import Entry
from crosstrace.layout import Unchecked
from crosstrace.methods import Method
from crosstrace.pipeline import Prepared
from crosstrace.stages.extraction import extract_file
from crosstrace.threads import map_in_order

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


def take_in(
    folder: LibraryFolder,
    files: Iterator[File | Failure],
    role: Role,
    method: Method,
    allowance: Allowance,
    threads: int,
    templates: Callable[[str | None], Mapping[str, str]] = lambda _: {},
) -> list[Added | Failure]:
    store = folder.store

    def analyse(file: File) -> Added | _Analysed:
        if known := store.find(TENANT, file, role):
            unread = store.sources(TENANT).layout(known.id).unread
            return Added(file.path, store.relabel(TENANT, known, file.label), False, unread)
        prepared = pipeline.prepare(
            extract_file(file, allowance), method, templates(file.label.assignment)
        )
        return file.path, prepared, method.index_entries(prepared.sentences)

    outcomes: list[Added | Failure] = []
    batch: list[_Analysed] = []
    size, due = 0, time.monotonic() + _BATCH_SECONDS
    results = map_in_order(partial(attempt, analyse), files, threads)
    with folder.writing(), closing(results):
        folder.probe()
        for result in results:
            if isinstance(result, Added | Failure):
                outcomes.append(result)
                continue
            batch.append(result)
            size += len(result[1].document.text)
            if size >= _BATCH or time.monotonic() > due:
                outcomes += _commit(folder, batch, role)
                batch, size, due = [], 0, time.monotonic() + _BATCH_SECONDS
        return outcomes + _commit(folder, batch, role)


def _commit(folder: LibraryFolder, batch: list[_Analysed], role: Role) -> list[Added]:
    """A file that comes twice in one run may be analysed before its twin is stored."""
    fresh: dict[Document, tuple[Prepared, list[Entry]]] = {}
    for _, prepared, entries in batch:
        if not folder.store.find(TENANT, prepared.document, role):
            fresh.setdefault(prepared.document, (prepared, entries))
    new = dict(zip(fresh, folder.add(list(fresh.values()), role), strict=True)) if fresh else {}
    outcomes = []
    for path, prepared, _ in batch:
        if source := new.pop(prepared.document, None):
            outcomes.append(Added(path, source, True, prepared.unchecked))
        elif source := folder.store.find(TENANT, prepared.document, role):
            outcomes.append(Added(path, source, is_new=False))
    return outcomes
