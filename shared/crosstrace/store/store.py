"""Records documents, and the state that each is in."""

import hashlib
import json
import secrets
from collections.abc import Collection, Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    Delete,
    Update,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from crosstrace.documents import Document, Part, Source
from crosstrace.sources import PART_SENTENCES
from crosstrace.store.database import Database
from crosstrace.store.pieces import text_chunks, write_pieces
from crosstrace.store.reader import SOURCE_COLUMNS, StoredSources
from crosstrace.store.schema import documents, facts, parts, texts

State = Literal["recorded", "indexing", "searchable", "removed"]
Role = Literal["reference", "template", "submission"]


def identity(
    tenant: str,
    document: Document,
    role: Role = "reference",
    author: str | None = None,
    assignment: str | None = None,
) -> str:
    traits = [tenant, role, document.name, author, assignment, document.sha256]
    return hashlib.sha256(json.dumps(traits).encode()).hexdigest()


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sources(self, tenant: str) -> StoredSources:
        return StoredSources(self._database, tenant)

    def find(self, tenant: str, document: Document) -> Source | None:
        found = self._select(documents.c.identity == identity(tenant, document))
        return found[0] if found else None

    def list_sources(self, tenant: str, state: State = "searchable") -> list[Source]:
        return self._select((documents.c.tenant == tenant) & (documents.c.state == state))

    def totals(self, tenant: str) -> tuple[int, int]:
        """The numbers of searchable sources and of their sentences."""
        query = select(func.count(), func.coalesce(func.sum(documents.c.sentences), 0)).where(
            documents.c.tenant == tenant, documents.c.state == "searchable"
        )
        with self._database.reading() as connection:
            sources, sentences = connection.execute(query).one()
        return sources, sentences

    def add(self, tenant: str, prepared: Iterable[tuple[Document, Part]]) -> list[Source]:
        """Record reference sources, all or none, as `indexing`."""
        added = []
        with self._database.writing() as connection:
            for document, sentences in prepared:
                source = Source.of(secrets.token_hex(8), document, sentences)
                row = asdict(source) | {
                    "identity": identity(tenant, document),
                    "tenant": tenant,
                    "role": "reference",
                    "state": "indexing",
                    "sha256": document.sha256,
                    "received_at": datetime.now(UTC),
                }
                serial = connection.execute(
                    insert(documents).returning(documents.c.serial), row
                ).scalar_one()
                write_pieces(connection, texts, serial, text_chunks(document.text))
                _write_parts(connection, serial, sentences)
                added.append(source)
        return added

    def replace_parts(self, tenant: str, id_: str, sentences: Part) -> None:
        change = update(documents).where(documents.c.tenant == tenant, documents.c.id == id_)
        change = change.values(sentences=len(sentences.spans), language=sentences.language)
        with self._database.writing() as connection:
            serial = connection.execute(change.returning(documents.c.serial)).scalar_one()
            _write_parts(connection, serial, sentences)

    def mark(self, tenant: str, ids: Collection[str], state: State) -> None:
        self._for_each(update(documents).values(state=state), tenant, ids)

    def delete(self, tenant: str, ids: Collection[str]) -> None:
        self._for_each(delete(documents), tenant, ids)
        self._database.scrub()

    def fact(self, name: str) -> str | None:
        with self._database.reading() as connection:
            value: str | None = connection.scalar(select(facts.c.value).where(facts.c.name == name))
        return value

    def set_fact(self, name: str, value: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(facts).where(facts.c.name == name))
            connection.execute(insert(facts).values(name=name, value=value))

    def _select(self, condition: ColumnElement[bool]) -> list[Source]:
        query = (
            select(*SOURCE_COLUMNS).where(condition).order_by(documents.c.name, documents.c.serial)
        )
        with self._database.reading() as connection:
            return [Source(*row) for row in connection.execute(query)]

    def _for_each(self, statement: Update | Delete, tenant: str, ids: Collection[str]) -> None:
        one = statement.where(documents.c.tenant == tenant, documents.c.id == bindparam("one"))
        if ids:
            with self._database.writing() as connection:
                connection.execute(one, [{"one": id_} for id_ in ids])


def _write_parts(connection: Connection, serial: int, sentences: Part) -> None:
    write_pieces(connection, parts, serial, map(Part.pack, sentences.split(PART_SENTENCES)))
