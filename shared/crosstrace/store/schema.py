"""The tables. A change here needs a migration, whose revision is the next format version."""

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

FORMAT_VERSION = 1

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers a row by itself only when its key is spelled INTEGER, which has 64 bits there.
_Serial = BigInteger().with_variant(Integer(), "sqlite")

facts = Table(
    "facts",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("value", Text, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("serial", _Serial, primary_key=True),
    # Random, so that it tells one tenant nothing about another.
    Column("id", String(16), nullable=False, unique=True),
    # A hash of tenant, role, name, author, assignment and sha256. Unlike a constraint over those
    # columns, it also holds where the author is null.
    Column("identity", String(64), nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    # reference, template or submission.
    Column("role", String(16), nullable=False),
    # recorded (never searched), indexing, searchable or removed (waiting to leave the index).
    Column("state", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("author", Text),
    Column("assignment", Text),
    Column("sha256", String(64), nullable=False),
    Column("language", String(8), nullable=False),
    Column("characters", Integer, nullable=False),
    Column("sentences", Integer, nullable=False),
    Column("received_at", DateTime(timezone=True), nullable=False),
    Column("expires_at", DateTime(timezone=True)),
    Index(None, "tenant", "state", "name"),
    sqlite_autoincrement=True,
)


def _pieces(name: str) -> Table:
    return Table(
        name,
        metadata,
        # The document's serial and the piece's number in one, so that one query can fetch
        # thousands of scattered pieces by primary key.
        Column("key", _Serial, primary_key=True, autoincrement=False),
        Column(
            "document",
            _Serial,
            ForeignKey("documents.serial", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        # A CRC-32, then the content.
        Column("sealed", LargeBinary, nullable=False),
    )


#: A document's text, as UTF-8 in chunks of a fixed number of code points.
texts = _pieces("texts")
#: Its sentences, as packed parts.
parts = _pieces("parts")
