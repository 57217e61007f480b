"""Records documents, and the state that each is in."""

import hashlib
import json
import time
from collections.abc import Collection
from dataclasses import asdict, fields, replace
from typing import Literal, get_args

from sqlalchemy import ColumnElement, bindparam, delete, func, insert, select, update

from crosstrace.documents import Document, File, Label, Part, Role, Source
from crosstrace.errors import SourceRemoved
from crosstrace.layout import Layout, layout_adapter
from crosstrace.sources import PART_SENTENCES
from crosstrace.store.analyses import AnalysedSources, Analyses
from crosstrace.store.database import Database
from crosstrace.store.lists import among
from crosstrace.store.pieces import text_chunks, write_pieces
from crosstrace.store.reader import SOURCE_COLUMNS, StoredSources
from crosstrace.store.schema import analyses, documents, facts, parts, texts, translations
from crosstrace.store.translations import StoredTranslations
from crosstrace.text.languages import UNDETERMINED

#: Checks see only what is `searchable`. A document is `recorded` while it belongs to a job, and
#: `indexing` while an embedded `add` is at work on it. Of one that is `removed`, and then `swept`
#: from the index, only the id is left.
State = Literal["recorded", "indexing", "searchable", "removed", "swept"]

_LABEL = [documents.c[field.name] for field in fields(Label)]


def identity(tenant: str, document: Document | File, role: Role, sender: str | None = None) -> str:
    """`sender` is the key that sent a submission. It tells apart those that name no author."""
    label = document.label
    author = label.author or (role == "submission" and [sender])
    traits = [tenant, role, document.name, author, label.assignment, document.sha256]
    return hashlib.sha256(json.dumps(traits).encode()).hexdigest()


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database

    def sources(self, tenant: str, own: Collection[str] = (), analysis: str = "") -> StoredSources:
        """With the parts of `analysis`, if one is named."""
        if analysis:
            return AnalysedSources(Analyses(self.database, tenant, analysis), own)
        return StoredSources(self.database, tenant, own)

    def translations(self, tenant: str, id_: str, model: str) -> StoredTranslations:
        return StoredTranslations(self.database, tenant, id_, model)

    def find(
        self, tenant: str, document: Document | File, role: Role, sender: str | None = None
    ) -> Source | None:
        """The searchable document of this identity."""
        found = self._select(documents.c.identity == identity(tenant, document, role, sender))
        return found[0] if found else None

    def twin_of(self, tenant: str, id_: str, sender: str | None) -> str | None:
        """The id of the kept submission that a recorded one is identical to."""
        twin = self.find(tenant, self._heading(tenant, id_), "submission", sender)
        return twin.id if twin else None

    def written_by(self, tenant: str, author: str | None) -> list[str]:
        """The ids of the author's kept submissions."""
        theirs = _searchable(tenant, "submission") & (documents.c.author == author)
        return [source.id for source in self._select(theirs)] if author else []

    def templates(self, tenant: str, assignment: str | None) -> dict[str, str]:
        """Each one's text, by its id."""
        chosen = _searchable(tenant, "template") & (documents.c.assignment == assignment)
        reader = self.sources(tenant)
        return (
            {each.id: reader.whole_text(each.id) for each in self._select(chosen)}
            if assignment
            else {}
        )

    def templates_in(self, tenant: str, source: Source) -> dict[str, str]:
        """Those that are left out when the source is indexed."""
        return self.templates(tenant, source.assignment) if source.role == "submission" else {}

    def named(self, tenant: str, names: Collection[str]) -> list[Source]:
        """The searchable documents that have one of these as their name or id."""
        is_named = among(documents.c.name, names) | among(documents.c.id, names)
        return self._select(_searchable(tenant, *get_args(Role)) & is_named)

    def list_sources(self, tenant: str, state: State = "searchable") -> list[Source]:
        return self._select((documents.c.tenant == tenant) & (documents.c.state == state))

    def page_of_sources(
        self, tenant: str, roles: Collection[Role], name: str | None, after: str, limit: int
    ) -> list[Source]:
        """In the order of their ids, which stays the same while sources come and go."""
        query = select(*SOURCE_COLUMNS).where(_searchable(tenant, *roles), documents.c.id > after)
        query = query if name is None else query.where(documents.c.name == name)
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(documents.c.id).limit(limit))
            return [Source(*row) for row in rows]

    def totals(self, tenant: str, roles: Collection[Role]) -> dict[Role, tuple[int, int]]:
        """For each role, the numbers of searchable documents and of their sentences."""
        query = select(documents.c.role, func.count(), func.sum(documents.c.sentences))
        with self.database.reading() as connection:
            rows = connection.execute(
                query.where(_searchable(tenant, *roles)).group_by(documents.c.role)
            )
            return dict.fromkeys(roles, (0, 0)) | {
                role: (count, size) for role, count, size in rows
            }

    def tenants(self) -> list[str]:
        with self.database.reading() as connection:
            return list(connection.scalars(select(documents.c.tenant).distinct()))

    def record(self, tenant: str, id_: str, document: Document, role: Role, state: State) -> None:
        row = {
            "id": id_,
            "identity": id_,
            "tenant": tenant,
            "role": role,
            "state": state,
            "name": document.name,
            **asdict(document.label),
            "layout": layout_adapter().dump_json(document.layout).decode()
            if document.layout != Layout()
            else None,
            "sha256": document.sha256,
            "language": UNDETERMINED,
            "characters": len(document.text),
            "sentences": 0,
            "received_at": time.time(),
        }
        with self.database.writing() as connection:
            added = connection.execute(insert(documents).returning(documents.c.serial), row)
            write_pieces(connection, texts, added.scalar_one(), text_chunks(document.text))

    def document(self, tenant: str, id_: str) -> Document:
        """One that is searchable or recorded."""
        own = self.sources(tenant, [id_])
        return replace(self._heading(tenant, id_), text=own.whole_text(id_), layout=own.layout(id_))

    def relabel(self, tenant: str, source: Source, label: Label) -> Source:
        """A source that is added again takes any new title or URL."""
        given = {name: value for name, value in asdict(label).items() if value}
        if (changed := replace(source, **given)) != source:
            with self.database.writing() as connection:
                connection.execute(update(documents).where(_one(tenant, source.id)).values(given))
        return changed

    def save_parts(self, tenant: str, id_: str, sentences: Part) -> None:
        """Does nothing to a document that has been removed."""
        change = update(documents).where(_one(tenant, id_), documents.c.sweep_at.is_(None))
        change = change.values(sentences=len(sentences.spans), language=sentences.language)
        with self.database.writing() as connection:
            if serial := connection.scalar(change.returning(documents.c.serial)):
                connection.execute(delete(parts).where(parts.c.document == serial))
                packed = map(Part.pack, sentences.split(PART_SENTENCES))
                write_pieces(connection, parts, serial, packed)

    def publish(self, tenant: str, id_: str, identity: str) -> None:
        """Make a document searchable, once the index has it. It must have no searchable twin."""
        change = update(documents).where(_one(tenant, id_), documents.c.sweep_at.is_(None))
        with self.database.writing() as connection:
            connection.execute(change.values(state="searchable", identity=identity))

    def remove(self, tenant: str, ids: Collection[str]) -> None:
        """Delete all but the ids, which stay until the index has lost them too."""
        chosen = _one(tenant, bindparam("one"))
        blank = {"identity": documents.c.id, "name": "", "sha256": "", "layout": None}
        blank |= asdict(Label())
        change = update(documents).values(state="removed", sweep_at=time.time(), **blank)
        serial = select(documents.c.serial).where(chosen).scalar_subquery()
        if rows := [{"one": id_} for id_ in ids]:
            with self.database.writing() as connection:
                connection.execute(change.where(chosen), rows)
                for table in texts, parts, translations, analyses:
                    connection.execute(delete(table).where(table.c.document == serial), rows)

    def due_for_sweeping(self, limit: int) -> list[tuple[str, str, State]]:
        """The tenant, id and state of each."""
        query = select(documents.c.tenant, documents.c.id, documents.c.state)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(documents.c.sweep_at <= time.time()).limit(limit))
            return [(tenant, id_, state) for tenant, id_, state in rows]

    def mark_swept(self, tenant: str, ids: Collection[str], again_at: float) -> None:
        change = update(documents).where(documents.c.tenant == tenant, among(documents.c.id, ids))
        with self.database.writing() as connection:
            connection.execute(change.values(state="swept", sweep_at=again_at))

    def delete(self, tenant: str, ids: Collection[str]) -> None:
        """For documents that are in no index."""
        if rows := [{"one": id_} for id_ in ids]:
            with self.database.writing() as connection:
                connection.execute(delete(documents).where(_one(tenant, bindparam("one"))), rows)

    def fact(self, name: str, hold: bool = False) -> str | None:
        """With `hold`, nobody can change it until the transaction around this call ends."""
        query = select(facts.c.value).where(facts.c.name == name)
        with self.database.reading() as connection:
            value: str | None = connection.scalar(
                query.with_for_update(read=True) if hold else query
            )
        return value

    def set_fact(self, name: str, value: str) -> None:
        with self.database.writing() as connection:
            change = update(facts).where(facts.c.name == name).values(value=value)
            if not connection.execute(change).rowcount:
                connection.execute(insert(facts).values(name=name, value=value))

    def _heading(self, tenant: str, id_: str) -> Document:
        """Without its text."""
        query = select(documents.c.name, documents.c.sha256, *_LABEL).where(_one(tenant, id_))
        with self.database.reading() as connection:
            name, sha256, *label = connection.execute(query).first() or ("", "")
        if not sha256:
            raise SourceRemoved
        return Document(name, "", sha256, label=Label(*label))

    def _select(self, condition: ColumnElement[bool]) -> list[Source]:
        query = select(*SOURCE_COLUMNS).where(condition)
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(documents.c.name, documents.c.serial))
            return [Source(*row) for row in rows]


def _one(tenant: str, id_: str | ColumnElement[str]) -> ColumnElement[bool]:
    return (documents.c.tenant == tenant) & (documents.c.id == id_)


def _searchable(tenant: str, *roles: Role) -> ColumnElement[bool]:
    return (
        (documents.c.tenant == tenant)
        & (documents.c.state == "searchable")
        & documents.c.role.in_(roles)
    )
