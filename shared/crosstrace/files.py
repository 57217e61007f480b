"""Finds and reads the files that a user names."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

from crosstrace.bundles import is_litter, read_capped, unpack
from crosstrace.documents import Failure, File, clean_name
from crosstrace.errors import Empty, FileError, NotFound, Unreadable
from crosstrace.progress import Progress, tracked

StrPath = str | os.PathLike[str]
_Result = TypeVar("_Result")


def read_files(
    paths: Iterable[StrPath], task: str, progress: Progress, without: Path | None = None
) -> Iterator[File | Failure]:
    """Every document in the files, folders and archives, in order, but for the folder `without`.

    Each is named by its path inside the folder or archive. Two that would still share a name have
    their own folder's put before it.
    """
    found = list(_find(paths, without))
    names = Counter(name for _, name in {each for each in found if not isinstance(each, Failure)})
    for each in tracked(found, len(found), task, progress):
        if isinstance(each, Failure):
            yield each
            continue
        path, name = each
        if names[name] > 1:
            name = "/".join(path.absolute().parts[-name.count("/") - 2 :])
        try:
            with _opened(path) as stream:
                yield from unpack(path, clean_name(name), stream, progress)
        except FileError as error:
            yield Failure(path, error)


def read_file(path: StrPath) -> File:
    with _opened(Path(path)) as stream:
        return File(Path(path), clean_name(Path(path).name), read_capped(stream))


def attempt(work: Callable[[File], _Result], file: File | Failure) -> _Result | Failure:
    """A fault of the file becomes a value. A fault of the library or a model ends the run."""
    if isinstance(file, Failure):
        return file
    try:
        return work(file)
    except FileError as error:
        return Failure(file.path, error)


def attempt_path(work: Callable[[File], _Result], path: Path) -> _Result | Failure:
    try:
        return work(read_file(path))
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


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as stream:
            yield stream
    except (FileNotFoundError, NotADirectoryError) as error:
        raise NotFound("there is no such file or folder") from error
    except OSError as error:
        raise Unreadable(f"the file cannot be read: {error.strerror}") from error


def _find(paths: Iterable[StrPath], without: Path | None) -> Iterator[tuple[Path, str] | Failure]:
    for path in map(Path, paths):
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
            yield path, path.name
            continue
        inside = list(_walk(path, {without.resolve()} if without else set()))
        for each in inside or [Failure(path, Empty("the folder has no files"))]:
            yield each if isinstance(each, Failure) else (each, each.relative_to(path).as_posix())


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
        if is_litter(entry.name) or entry.is_fifo() or entry.is_socket():
            continue
        yield from _walk(entry, seen) if is_folder else [entry]
