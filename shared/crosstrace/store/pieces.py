"""A document's text and parts, stored in pieces so that any range can be read by itself."""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache

from sqlalchemy import Connection, Executable, Table, insert, select

from crosstrace.errors import DamagedLibrary
from crosstrace.store.lists import among_parameter
from crosstrace.text.span import Span

_CHUNK = 3000
_NUMBER_BITS = 24


def piece_key(serial: int, number: int) -> int:
    return serial << _NUMBER_BITS | number


def text_chunks(text: str) -> list[bytes]:
    return [text[start : start + _CHUNK].encode() for start in range(0, len(text), _CHUNK)]


def chunks_covering(span: Span) -> tuple[range, Span]:
    """The numbers of the chunks, and where the span lies in them once they are joined."""
    first = span.start // _CHUNK
    numbers = range(first, -(-span.end // _CHUNK))
    return numbers, Span(span.start - first * _CHUNK, span.end - first * _CHUNK)


def write_pieces(
    connection: Connection, table: Table, serial: int, pieces: Iterable[bytes]
) -> None:
    rows = [
        {"key": piece_key(serial, number), "document": serial, "sealed": _checksum(piece) + piece}
        for number, piece in enumerate(pieces)
    ]
    connection.execute(insert(table), rows)


def read_pieces(connection: Connection, table: Table, keys: Sequence[int]) -> dict[int, bytes]:
    """Those of the keys that exist."""
    pieces = {}
    for key, sealed in connection.execute(_by_keys(table), {"keys": keys}).all():
        # SQLite does not notice a changed byte inside a value.
        if not isinstance(sealed, bytes) or _checksum(piece := sealed[4:]) != sealed[:4]:
            raise DamagedLibrary("a stored source fails its checksum; restore a backup")
        pieces[key] = piece
    return pieces


@cache
def _by_keys(table: Table) -> Executable:
    return select(table.c.key, table.c.sealed).where(among_parameter(table.c.key, "keys"))


def _checksum(piece: bytes) -> bytes:
    return zlib.crc32(piece).to_bytes(4, "little")
