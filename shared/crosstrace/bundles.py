"""Takes apart the files that hold many documents: ZIP archives and JSON Lines.

Nothing is written to disk, so an entry's name can lead nowhere.
"""

import io
import json
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO
from zipfile import ZipInfo

from crosstrace.documents import Failure, File, Label, clean_name
from crosstrace.errors import Damaged, Empty, FileError, InvalidInput, TooLarge
from crosstrace.formats.kinds import ZIP_SIGNATURES, Kind, kind_of_package, suffix_of
from crosstrace.formats.limits import MOST_BYTES, MOST_ENTRIES, refuse_oversize
from crosstrace.formats.package import Package
from crosstrace.formats.plain import decode
from crosstrace.progress import Progress, silent, tracked

#: Archives inside one another, the outermost included.
MOST_DEPTH = 3
#: An archive may expand to this much, and to so many times its own size besides.
FREE_EXPANSION, EXPANSION_RATIO = 256 * 2**20, 20

_UTF8_NAME = 0x800
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass
class _Room:
    """What an archive may still expand to, with the archives inside it."""

    size: int
    entries: int = MOST_ENTRIES
    depth: int = 0


def unpack(
    path: Path, name: str, stream: IO[bytes], progress: Progress = silent
) -> Iterator[File | Failure]:
    """The file itself, or each document in it. A bad one does not stop the others."""
    return _unpack(path, name, stream, progress, None)


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is a system's own, or Word's lock."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def read_capped(stream: IO[bytes]) -> bytes:
    if stream.seekable():
        refuse_oversize(stream.seek(0, io.SEEK_END))
        stream.seek(0)
    data = bytearray()
    # A pipe has no size, so its limit is kept while reading.
    while chunk := stream.read(2**20):
        data += chunk
        refuse_oversize(len(data))
    return bytes(data)


def _unpack(
    path: Path, name: str, stream: IO[bytes], progress: Progress, room: _Room | None
) -> Iterator[File | Failure]:
    try:
        if suffix_of(name) in (".jsonl", ".ndjson"):
            yield from _records(path, name, stream)
        elif archive := _as_archive(stream):
            room = room or _Room(FREE_EXPANSION + EXPANSION_RATIO * stream.seek(0, io.SEEK_END))
            yield from _entries(path, name if room.depth else "", archive, progress, room)
        else:
            yield File(path, name, read_capped(stream))
    except FileError as error:
        yield Failure(path, error)


def _as_archive(stream: IO[bytes]) -> Package | None:
    if not stream.seekable() or stream.read(4) not in ZIP_SIGNATURES:
        return None
    package = Package(stream)
    return package if kind_of_package(package) == Kind.zip else None


def _entries(
    path: Path, prefix: str, archive: Package, progress: Progress, room: _Room
) -> Iterator[File | Failure]:
    """An entry is named by its path, which is where learning platforms put the student's name."""
    entries = sorted(_documents(archive), key=lambda pair: pair[0])
    size = sum(entry.file_size for _, entry in entries if entry.file_size <= MOST_BYTES)
    if room.depth == MOST_DEPTH:
        raise TooLarge(f"archives are nested more than {MOST_DEPTH} deep; unpack this one first")
    if size > room.size or len(entries) > room.entries:
        raise TooLarge(
            f"the archive expands to more than {FREE_EXPANSION // 2**20} MiB plus "
            f"{EXPANSION_RATIO} times its size, or to over {MOST_ENTRIES:,} files; unpack it first"
        )
    if not entries:
        raise Empty("the archive has no files")
    room.size -= size
    room.entries -= len(entries)
    room.depth += 1
    for inner, entry in tracked(entries, len(entries), f"In {path.name}", progress):
        try:
            refuse_oversize(entry.file_size)
            data = archive.read_entry(entry)
        except FileError as error:
            yield Failure(path / inner, error)
        else:
            name = clean_name(f"{prefix}/{inner}".lstrip("/"))
            yield from _unpack(path / inner, name, io.BytesIO(data), silent, room)
    room.depth -= 1


def _documents(archive: Package) -> Iterator[tuple[str, ZipInfo]]:
    """Most programs write names in their system's encoding without saying which."""
    unmarked = [entry for entry in archive.entries if not entry.flag_bits & _UTF8_NAME]
    names = {id(entry): entry.filename for entry in archive.entries}
    with suppress(FileError, ValueError):
        listing = "\n".join(entry.filename for entry in unmarked).encode("cp437")
        names |= dict(zip(map(id, unmarked), decode(listing).split("\n"), strict=True))
    for entry in archive.entries:
        name = unicodedata.normalize("NFC", names[id(entry)]).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        if parts and not name.endswith("/") and not any(map(is_litter, parts)):
            yield "/".join(parts), entry


def _records(path: Path, name: str, stream: IO[bytes]) -> Iterator[File | Failure]:
    is_empty = True
    for number, line in enumerate(iter(lambda: stream.readline(MOST_BYTES + 1), b""), 1):
        if line.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise Damaged("JSON Lines has to be UTF-8, and this file is UTF-16; save it as UTF-8")
        if len(line) > MOST_BYTES:
            raise TooLarge(f"line {number:,} is longer than {MOST_BYTES // 2**20} MiB")
        if line.strip():
            is_empty, place = False, path.with_name(f"{path.name}:{number}")
            try:
                yield _record(File(place, f"{name}:{number}", line))
            except InvalidInput as error:
                yield Failure(place, Damaged(str(error)))
    if is_empty:
        raise Empty("the file has no lines")


def _record(line: File) -> File:
    try:
        fields = json.loads(line.data)
    except (ValueError, RecursionError) as error:
        raise InvalidInput("the line is not JSON in UTF-8") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise InvalidInput('the line is not an object with a "text"')

    def field(key: str) -> str | None:
        value = fields.get(key)
        if isinstance(value, list):
            return "; ".join(map(str, value))
        return None if value is None else str(value)

    return replace(
        line,
        name=clean_name(field("name") or field("id") or field("title") or line.name),
        data=fields["text"].encode(errors="replace"),
        label=Label(title=field("title"), author=field("author"), url=field("url")),
    )
