"""The tables. A change here needs a migration, whose revision is the next format version.

Times are seconds since 1970.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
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
    # columns, it also holds where the author is null. A document that is not searched has a
    # placeholder, so that it never stands in the way of one that is.
    Column("identity", String(64), nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    # reference, template or submission.
    Column("role", String(16), nullable=False),
    # See `store.State`.
    Column("state", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("title", Text),
    Column("author", Text),
    Column("url", Text),
    Column("assignment", Text),
    Column("sha256", String(64), nullable=False),
    Column("language", String(8), nullable=False),
    Column("characters", Integer, nullable=False),
    Column("sentences", Integer, nullable=False),
    # A `Layout` as JSON. Null for a text file.
    Column("layout", Text),
    Column("received_at", Double, nullable=False),
    # When a removed source is next to be swept from the index.
    Column("sweep_at", Double, index=True),
    Index(None, "tenant", "state", "role", "assignment"),
    Index(None, "tenant", "author"),
    sqlite_autoincrement=True,
)


def _pieces(name: str, owner: str = "documents") -> Table:
    return Table(
        name,
        metadata,
        # The document's serial and the piece's number in one, so that one query can fetch
        # thousands of scattered pieces by primary key.
        Column("key", _Serial, primary_key=True, autoincrement=False),
        Column(
            "document",
            _Serial,
            ForeignKey(f"{owner}.serial", ondelete="CASCADE"),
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


def _of_document(**options: Any) -> Column[int]:
    owner = ForeignKey("documents.serial", ondelete="CASCADE")
    return Column("document", _Serial, owner, nullable=False, **options)


#: Its sentences in English, as far as a method or a reviewer has asked for them.
translations = Table(
    "translations",
    metadata,
    _of_document(primary_key=True),
    Column("model", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, primary_key=True),
    Column("english", Text, nullable=False),
)

#: What a method with an index of its own has made of a document.
analyses = Table(
    "analyses",
    metadata,
    Column("serial", _Serial, primary_key=True),
    _of_document(),
    Column("name", String(16), nullable=False),
    Column("parts", Integer, nullable=False),
    Column("entries", Integer, nullable=False),
    # Whether the method can match across the document's language.
    Column("is_readable", Boolean, nullable=False),
    Column("is_indexed", Boolean, nullable=False),
    Index(None, "document", "name", unique=True),
    sqlite_autoincrement=True,
)
analysed_parts = _pieces("analysed_parts", "analyses")

enabled_methods = Table(
    "enabled_methods",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("name", String(32), primary_key=True),
    Column("analysis", String(16), nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("sha256", String(64), nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("role", String(16), nullable=False),
    # A JSON list. An empty one is no limit.
    Column("assignments", Text, nullable=False),
    Column("is_blind", Boolean, nullable=False),
    Column("webhook_secret", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("revoked_at", Double),
)

jobs = Table(
    "jobs",
    metadata,
    Column("serial", _Serial, primary_key=True),
    # Also the id of the job's document.
    Column("id", String(16), nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    # Null for a check that an embedded run has kept.
    Column("key", String(16), ForeignKey("keys.id")),
    Column("batch", String(16), index=True),
    Column("kind", String(16), nullable=False),
    Column("method", String(32), nullable=False),
    # Of an errand, the source or the check that it serves.
    Column("subject", String(16), index=True),
    Column("name", Text, nullable=False),
    Column("title", Text),
    Column("author", Text),
    Column("url", Text),
    Column("assignment", Text),
    # Of the job's document.
    Column("role", String(16), nullable=False),
    Column("keep", Boolean, nullable=False),
    # The id under which others find the submission: its own, or that of an equal one before it.
    Column("kept", String(16), index=True),
    Column("is_held", Boolean, nullable=False, default=False),
    # The report's figures as JSON, until it changes. Each change raises the revision.
    Column("summary", Text),
    Column("revision", Integer, nullable=False, default=0),
    # A hash of the request, to tell a repeat from another request with the same idempotency key.
    Column("request", String(64), nullable=False),
    Column("webhook_url", Text),
    Column("is_bulk", Boolean, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("status", String(16), nullable=False),
    Column("stage", String(16), nullable=False),
    Column("parts", Integer, nullable=False),
    Column("parts_done", Integer, nullable=False),
    Column("error_code", String(32)),
    Column("error_detail", Text),
    # JSON with ids and spans, and none of any document's text.
    Column("result", Text),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double, index=True),
    Index(None, "tenant", "serial"),
    Index(None, "tenant", "assignment"),
    Index(None, "tenant", "finished_at", "kind"),
    sqlite_autoincrement=True,
)


def _of_job() -> Column[str]:
    return Column("job", String(16), ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)


#: The files of a job as they came, until they are extracted.
uploads = Table(
    "uploads",
    metadata,
    _of_job(),
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

#: The work that is left. The queues only point here.
tasks = Table(
    "tasks",
    metadata,
    _of_job(),
    Column("stage", String(16), primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("is_bulk", Boolean, nullable=False),
    Column("input", LargeBinary, nullable=False),
    Column("attempts", Integer, nullable=False),
    # With a lease, when that runs out. Without one, when the task was last sent to its queue.
    Column("lease", String(16)),
    Column("time", Double, nullable=False),
)

#: What classification found in each part, until the merge.
findings = Table(
    "findings",
    metadata,
    _of_job(),
    Column("part", Integer, primary_key=True),
    Column("runs", LargeBinary, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", String(32), primary_key=True),
    Column(
        "job", String(16), ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("body", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Double, nullable=False, index=True),
)


def _to_job() -> Column[str]:
    return Column("job", String(16), ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False)


#: The later versions of a report: each has the runs of one more source.
additions = Table(
    "additions",
    metadata,
    Column("serial", _Serial, primary_key=True),
    _to_job(),
    Column("source", String(16), nullable=False),
    Column("result", Text, nullable=False),
    Column("added_at", Double, nullable=False),
    Index(None, "job", "source", unique=True),
    sqlite_autoincrement=True,
)

decisions = Table(
    "decisions",
    metadata,
    Column("serial", _Serial, primary_key=True),
    _to_job(),
    Column("source", String(16), index=True),
    Column("decision", Text, nullable=False),
    Column("made_at", Double, nullable=False),
    Index(None, "job"),
    sqlite_autoincrement=True,
)

tenants = Table(
    "tenants", metadata, Column("name", Text, primary_key=True), Column("retention_days", Double)
)

audit = Table(
    "audit",
    metadata,
    Column("serial", _Serial, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("key", String(16), nullable=False),
    Column("holder", Text, nullable=False),
    Column("action", String(16), nullable=False),
    Column("subject", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Index(None, "tenant", "serial"),
    sqlite_autoincrement=True,
)
