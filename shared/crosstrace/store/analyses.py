"""The parts that a method with an index of its own has made of each document."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from crosstrace.documents import Part, Role
from crosstrace.errors import SourceRemoved
from crosstrace.indexes.protocol import INDEXED
from crosstrace.sources import PART_SENTENCES
from crosstrace.stages.indexing import own_entries
from crosstrace.store.database import Database
from crosstrace.store.lists import among
from crosstrace.store.pieces import piece_key, read_pieces, write_pieces
from crosstrace.store.reader import StoredSources
from crosstrace.store.schema import analysed_parts, analyses, documents


@dataclass(frozen=True)
class Analyses:
    """Those of one tenant, under one `Analyser.analysis`."""

    database: Database
    tenant: str
    name: str

    def save(self, id_: str, part: Part, is_readable: bool) -> None:
        """Does nothing for a document that has them already, or has been removed."""
        live = select(documents.c.serial).where(self._one(id_), documents.c.sweep_at.is_(None))
        pieces = part.split(PART_SENTENCES)
        row = {
            "name": self.name,
            "parts": len(pieces),
            "entries": len(own_entries(part)),
            "is_readable": is_readable,
            "is_indexed": False,
        }
        with self.database.writing() as connection:
            document = connection.scalar(live.with_for_update(key_share=True))
            if document and not self.locate([id_]):
                added = insert(analyses).returning(analyses.c.serial)
                serial = connection.execute(added, row | {"document": document}).scalar_one()
                write_pieces(connection, analysed_parts, serial, map(Part.pack, pieces))

    def mark_indexed(self, ids: Collection[str]) -> None:
        chosen = among(analyses.c.serial, [serial for serial, _ in self.locate(ids).values()])
        with self.database.writing() as connection:
            connection.execute(update(analyses).where(chosen).values(is_indexed=True))

    def locate(self, ids: Collection[str]) -> dict[str, tuple[int, int]]:
        """The serial of each analysis that there is, and its number of parts."""
        query = select(documents.c.id, analyses.c.serial, analyses.c.parts).join(analyses)
        query = query.where(among(documents.c.id, ids), analyses.c.name == self.name)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(documents.c.tenant == self.tenant))
            return {id_: (serial, parts) for id_, serial, parts in rows}

    def indexed(self) -> dict[str, Role]:
        query = select(documents.c.id, documents.c.role).join(analyses).where(self._done)
        with self.database.reading() as connection:
            return dict(connection.execute(query).all())

    def totals(self) -> dict[Role, int]:
        """The entries that the index must have."""
        query = select(documents.c.role, func.sum(analyses.c.entries)).join(analyses)
        with self.database.reading() as connection:
            return dict(
                connection.execute(query.where(self._done).group_by(documents.c.role)).all()
            )

    def unreadable(self) -> dict[str, int]:
        """The number of sources in each language that the method cannot match across."""
        query = select(documents.c.language, func.count()).join(analyses)
        query = query.where(self._done, ~analyses.c.is_readable).group_by(documents.c.language)
        with self.database.reading() as connection:
            return dict(connection.execute(query).all())

    @property
    def is_lacking(self) -> ColumnElement[bool]:
        """Of a document: that it is searchable, but not yet by this method."""
        own = (analyses.c.document == documents.c.serial) & (analyses.c.name == self.name)
        return self._searchable & ~select(1).where(own, analyses.c.is_indexed).exists()

    def lacking(self) -> list[str]:
        with self.database.reading() as connection:
            return list(connection.scalars(select(documents.c.id).where(self.is_lacking)))

    def drop(self) -> None:
        ours = select(documents.c.serial).where(documents.c.tenant == self.tenant)
        chosen = (analyses.c.name == self.name) & analyses.c.document.in_(ours)
        with self.database.writing() as connection:
            connection.execute(delete(analyses).where(chosen))

    @property
    def _searchable(self) -> ColumnElement[bool]:
        ours = (documents.c.tenant == self.tenant) & (documents.c.state == "searchable")
        return ours & documents.c.role.in_(INDEXED)

    @property
    def _done(self) -> ColumnElement[bool]:
        return self._searchable & (analyses.c.name == self.name) & analyses.c.is_indexed

    def _one(self, id_: str) -> ColumnElement[bool]:
        return (documents.c.tenant == self.tenant) & (documents.c.id == id_)


class AnalysedSources(StoredSources):
    """The sources, with a method's own parts."""

    def __init__(self, analyses: Analyses, own: Collection[str] = ()) -> None:
        super().__init__(analyses.database, analyses.tenant, own)
        self._analyses = analyses

    def parts(self, wanted: Collection[tuple[str, int]]) -> Mapping[tuple[str, int], Part]:
        located = self._analyses.locate({id_ for id_, _ in wanted})
        keys = {piece_key(located[i][0], n): (i, n) for i, n in wanted if i in located}
        with self._database.reading() as connection:
            found = read_pieces(connection, analysed_parts, list(keys))
        if len(found) < len(wanted):
            raise SourceRemoved
        return {place: Part.unpack(found[key]) for key, place in keys.items()}

    def all_parts(self, source: str) -> list[Part]:
        _, count = self._analyses.locate([source]).get(source, (0, 1))
        return list(self.parts([(source, number) for number in range(count)]).values())
