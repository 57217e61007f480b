"""A tenant's sources, read from the database as the stages ask for them."""

from collections.abc import Collection, Mapping
from dataclasses import fields
from functools import lru_cache

from sqlalchemy import Table, bindparam, select

from crosstrace.documents import Part, Source
from crosstrace.errors import DamagedLibrary, SourceRemoved
from crosstrace.layout import Layout, layout_adapter
from crosstrace.sources import PART_SENTENCES
from crosstrace.store.database import Database
from crosstrace.store.lists import among_parameter
from crosstrace.store.pieces import chunks_covering, piece_key, read_pieces
from crosstrace.store.schema import documents, parts, texts
from crosstrace.text.span import Span

SOURCE_COLUMNS = [documents.c[field.name] for field in fields(Source)]
_REMEMBERED_CHUNKS = 32
# Filtered by tenant in Python: in SQL, the planner would walk all the tenant's documents.
_DESCRIBE = select(
    documents.c.tenant,
    documents.c.state,
    documents.c.serial,
    documents.c.layout.is_(None),
    *SOURCE_COLUMNS,
).where(among_parameter(documents.c.id, "ids"))
_LAYOUT = select(documents.c.layout).where(documents.c.serial == bindparam("serial"))


class StoredSources:
    """Every read goes through `describe`, so the tenant bounds them all.

    `own` names the documents of a job, which it may read although they are only recorded.
    """

    def __init__(self, database: Database, tenant: str, own: Collection[str] = ()) -> None:
        self._own = own
        # The encoder reads a passage sentence by sentence.
        self._chunk = lru_cache(_REMEMBERED_CHUNKS)(lambda *place: self._read(texts, [place])[0])
        self._database = database
        self._tenant = tenant
        self._known: dict[str, tuple[int, Source]] = {}
        self._plain: set[str] = set()

    def describe(self, ids: Collection[str]) -> Mapping[str, Source]:
        if not ids:
            return {}
        with self._database.reading() as connection:
            rows = connection.execute(_DESCRIBE, {"ids": ids}).all()
        described = {}
        for tenant, state, serial, is_plain, *values in rows:
            readable = state == "searchable" or (state == "recorded" and values[0] in self._own)
            if tenant == self._tenant and readable:
                source = described[values[0]] = Source(*values)
                self._known[source.id] = serial, source
                self._plain |= {source.id} if is_plain else set()
        return described

    def parts(self, wanted: Collection[tuple[str, int]]) -> Mapping[tuple[str, int], Part]:
        places = list(wanted)
        return dict(zip(places, map(Part.unpack, self._read(parts, places)), strict=True))

    def text(self, source: str, span: Span) -> str:
        end = min(span.end, self._source(source)[1].characters)
        numbers, within = chunks_covering(Span(span.start, end))
        if len(numbers) == 1:
            return within.cut(self._chunk(source, numbers[0]).decode())
        return within.cut(b"".join(self._read(texts, [(source, n) for n in numbers])).decode())

    def about(self, source: str) -> Source:
        return self._source(source)[1]

    def layout(self, source: str) -> Layout:
        serial = self._source(source)[0]
        if source in self._plain:
            return Layout()
        with self._database.reading() as connection:
            packed = connection.scalar(_LAYOUT, {"serial": serial})
        return layout_adapter().validate_json(packed) if packed else Layout()

    def whole_text(self, source: str) -> str:
        return self.text(source, Span(0, self._source(source)[1].characters))

    def all_parts(self, source: str) -> list[Part]:
        count = -(-self._source(source)[1].sentences // PART_SENTENCES)
        return list(self.parts([(source, number) for number in range(count)]).values())

    def _source(self, id_: str) -> tuple[int, Source]:
        if id_ not in self._known and not self.describe([id_]):
            raise SourceRemoved
        return self._known[id_]

    def _read(self, table: Table, places: list[tuple[str, int]]) -> list[bytes]:
        keys = [piece_key(self._source(id_)[0], number) for id_, number in places]
        if not keys:
            return []
        with self._database.reading() as connection:
            found = read_pieces(connection, table, keys)
        if lacking := {id_ for (id_, _), key in zip(places, keys, strict=True) if key not in found}:
            if self.describe(lacking):
                raise DamagedLibrary("part of a stored source is missing; restore a backup")
            raise SourceRemoved
        return [found[key] for key in keys]
