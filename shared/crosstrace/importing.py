"""Takes files into an embedded library, in batches that survive an interruption."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from crosstrace.analysts import Analysts
from crosstrace.documents import Document, Failure, File, Role, Source
from crosstrace.files import attempt
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.formats.limits import Allowance
from crosstrace.indexes.protocol import Entry
from crosstrace.layout import Unchecked
from crosstrace.methods.default import ByLexicon
from crosstrace.pipeline import Prepared
from crosstrace.threads import map_behind, map_in_order, with_spare

# Sources are committed in batches of so many characters or seconds: a kill loses at most two.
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
_Result = _Analysed | Added | Failure


def take_in(
    folder: LibraryFolder,
    files: Iterator[File | Failure],
    role: Role,
    method: ByLexicon,
    allowance: Allowance,
    threads: int,
    templates: Callable[[str | None], Mapping[str, str]] = lambda _: {},
) -> list[Added | Failure]:
    store, analysts = folder.store, Analysts(method, allowance)

    def analyse(file: File) -> Added | _Analysed:
        if known := store.find(TENANT, file, role):
            unread = store.sources(TENANT).layout(known.id).unread
            return Added(file.path, store.relabel(TENANT, known, file.label), False, unread)
        prepared = analysts.prepare(file, templates(file.label.assignment))
        return file.path, prepared, method.index_entries(prepared.sentences)

    results = map_in_order(partial(attempt, analyse), files, with_spare(threads))
    with folder.writing(), closing(analysts), closing(results):
        folder.probe()
        commit = partial(_commit, folder, role=role)
        with closing(map_behind(commit, _batches(results))) as committed:
            return list(chain.from_iterable(committed))


def _batches(results: Iterator[_Result]) -> Iterator[list[_Result]]:
    batch: list[_Result] = []
    size, due = 0, time.monotonic() + _BATCH_SECONDS
    for result in results:
        batch.append(result)
        size += len(result[1].document.text) if isinstance(result, tuple) else 0
        if size >= _BATCH or time.monotonic() > due:
            yield batch
            batch, size, due = [], 0, time.monotonic() + _BATCH_SECONDS
    yield batch


def _commit(folder: LibraryFolder, results: list[_Result], role: Role) -> list[Added | Failure]:
    """A file that comes twice in one run may be analysed before its twin is stored."""
    batch = [result for result in results if isinstance(result, tuple)]
    fresh: dict[Document, tuple[Prepared, list[Entry]]] = {}
    for _, prepared, entries in batch:
        if not folder.store.find(TENANT, prepared.document, role):
            fresh.setdefault(prepared.document, (prepared, entries))
    new = dict(zip(fresh, folder.add(list(fresh.values()), role), strict=True)) if fresh else {}
    outcomes = [result for result in results if not isinstance(result, tuple)]
    for path, prepared, _ in batch:
        if source := new.pop(prepared.document, None):
            outcomes.append(Added(path, source, True, prepared.unchecked))
        elif source := folder.store.find(TENANT, prepared.document, role):
            outcomes.append(Added(path, source, is_new=False))
    return outcomes
