"""A document's machine translation, sentence by sentence. It goes when the document does."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import insert, select

from crosstrace.store.database import Database
from crosstrace.store.schema import documents, translations
from crosstrace.text.span import Span


@dataclass(frozen=True)
class StoredTranslations:
    database: Database
    tenant: str
    document: str
    model: str

    def load(self, within: Span) -> Mapping[Span, str]:
        query = (
            select(translations.c.start, translations.c.end, translations.c.english)
            .join(documents)
            .where(documents.c.tenant == self.tenant, documents.c.id == self.document)
            .where(translations.c.model == self.model, translations.c.start.between(*within))
        )
        with self.database.reading() as connection:
            return {Span(start, end): english for start, end, english in connection.execute(query)}

    def save(self, english: Mapping[Span, str]) -> None:
        """Does nothing for a document that has been removed. The lock makes a removal wait."""
        live = select(documents.c.serial).where(
            documents.c.tenant == self.tenant,
            documents.c.id == self.document,
            documents.c.sweep_at.is_(None),
        )
        with self.database.writing() as connection:
            if serial := connection.scalar(live.with_for_update(key_share=True)):
                known = self.load(Span(min(english).start, max(english).start))
                rows = [
                    {"document": serial, "model": self.model, **span._asdict(), "english": text}
                    for span, text in english.items()
                    if span not in known
                ]
                if rows:
                    connection.execute(insert(translations), rows)
