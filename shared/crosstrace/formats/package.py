"""A ZIP file, as archives and several document formats are, read in memory and within bounds."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING
from urllib.parse import unquote

from crosstrace.errors import Damaged, PasswordProtected, TooLarge, Unsupported
from crosstrace.formats.limits import MOST_ENTRIES

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

# The markup of the longest accepted text may be this large. Real markup shrinks about twentyfold,
# so much of it that has shrunk far more is a bomb.
_MOST_PART_BYTES = 400 * 2**20
_SUSPECT_BYTES, _SUSPECT_TAGS, _SUSPECT_RATIO = 40 * 2**20, 2_000_000, 100
# zipfile cannot bound what bzip2 and LZMA put out.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 1


class Package:
    def __init__(self, file: bytes | IO[bytes]) -> None:
        file = io.BytesIO(file) if isinstance(file, bytes) else file
        # Listing a million entries would itself take too long.
        if isinstance(file, io.BytesIO) and file.getvalue().count(b"PK\x01\x02") > MOST_ENTRIES:
            raise TooLarge(f"the file has more than {MOST_ENTRIES:,} entries")
        with _damage_named():
            self._zip = zipfile.ZipFile(file)
        self.entries = self._zip.infolist()
        self._named = {entry.filename.lower(): entry for entry in self.entries}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._named

    def read(self, name: str) -> bytes:
        if (entry := self._named.get(name.lower())) is None:
            raise Damaged("the document lacks some of its parts; save it again")
        most = min(max(_SUSPECT_BYTES, _SUSPECT_RATIO * entry.compress_size), _MOST_PART_BYTES)
        if entry.file_size > most:
            raise TooLarge(
                f"a part of the document expands to {entry.file_size // 2**20:,} MiB, "
                f"more than the limit of {most // 2**20} MiB"
            )
        data = self.read_entry(entry)
        if len(data) > _SUSPECT_RATIO * entry.compress_size and data.count(b"<") > _SUSPECT_TAGS:
            raise TooLarge("a part of the document expands to millions of elements")
        return data

    def read_entry(self, entry: zipfile.ZipInfo) -> bytes:
        """At most the size that the entry declares, which the caller has checked."""
        if entry.flag_bits & _ENCRYPTED:
            raise PasswordProtected("the archive needs a password; pack it again without one")
        if entry.compress_type not in _METHODS:
            raise Unsupported("the ZIP uses an unusual compression; pack it again with the default")
        with _damage_named(), self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)

    def xml(self, name: str) -> "Element":
        from lxml import etree

        parser = etree.XMLParser(
            resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
        )
        try:
            return etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError as error:
            if any(each.type_name == "ERR_NO_MEMORY" for each in parser.error_log):
                raise MemoryError from error
            raise Damaged("a part of the document is not well-formed; save it again") from error


def resolve(part: str, link: str) -> str:
    """The name of the part to which a link in `part` leads."""
    target = posixpath.join("/", posixpath.dirname(part), unquote(link.partition("#")[0]))
    return posixpath.normpath(target).lstrip("/")


def local_name(element: "Element") -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise Damaged("the file is cut short or corrupt; save or download it again") from error
