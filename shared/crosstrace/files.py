"""Finds and reads the files that a user names."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from crosstrace.documents import Document
from crosstrace.errors import CrosstraceError, Empty, FileError, NotFound, Unreadable
from crosstrace.stages.extraction import MOST_BYTES, extract, refuse_oversize

StrPath = str | os.PathLike[str]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Failure:
    """A file that could not be used, in a run that went on without it."""

    path: Path
    error: CrosstraceError


def find_files(paths: Iterable[StrPath], without: Path | None = None) -> list[Path | Failure]:
    """Folders are searched in full and in order, but for hidden files and the folder `without`."""
    found: list[Path | Failure] = []
    for path in map(Path, paths):
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
            found.append(path)
            continue
        inside = list(_walk(path, {without.resolve()} if without else set()))
        found += inside or [Failure(path, Empty("the folder has no files"))]
    return found


def read_document(path: StrPath) -> Document:
    return extract(*read_file(path))


def read_file(path: StrPath) -> tuple[str, bytes]:
    """Its name and its bytes."""
    try:
        with Path(path).open("rb") as file:
            refuse_oversize(os.fstat(file.fileno()).st_size)
            # A pipe has no size, so its limit is kept while reading.
            data = b"".join(islice(iter(lambda: file.read(2**20), b""), MOST_BYTES // 2**20 + 1))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise NotFound("there is no such file or folder") from error
    except OSError as error:
        raise Unreadable(f"the file cannot be read: {error.strerror}") from error
    return os.fsencode(Path(path).name).decode(errors="replace"), data


def attempt(work: Callable[[Path], _Result], path: Path | Failure) -> _Result | Failure:
    """A fault of the file becomes a value. A fault of the library or a model ends the run."""
    if isinstance(path, Failure):
        return path
    try:
        return work(path)
    except FileError as error:
        return Failure(path, error)


def raise_failures(outcomes: Sequence[_Result | Failure]) -> list[_Result]:
    """The outcomes, if none is a failure."""
    failures = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
    for failure in failures:
        failure.error.add_note(str(failure.path))
    if failures:
        raise ExceptionGroup("some files could not be used", [each.error for each in failures])
    return [outcome for outcome in outcomes if not isinstance(outcome, Failure)]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path | Failure]:
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    try:
        entries = [(entry, entry.is_dir()) for entry in sorted(folder.iterdir())]
    except OSError as error:
        yield Failure(folder, Unreadable(f"the folder cannot be read: {error.strerror}"))
        return
    for entry, is_folder in entries:
        if entry.name.startswith(".") or entry.is_fifo() or entry.is_socket():
            continue
        yield from _walk(entry, seen) if is_folder else [entry]
