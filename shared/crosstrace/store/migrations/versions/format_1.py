"""Documents with their texts and parts; keys; jobs with their work; reviews."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_documents()
    _create_jobs()
    _create_reviews()


def _create_documents() -> None:
    op.create_table(
        "facts",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "documents",
        sa.Column("serial", _Serial, primary_key=True),
        sa.Column("id", sa.String(16), nullable=False, unique=True),
        sa.Column("identity", sa.String(64), nullable=False, unique=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("author", sa.Text),
        sa.Column("url", sa.Text),
        sa.Column("assignment", sa.Text),
        sa.Column("sha256", sa.String(64), nullable=False),
        sa.Column("language", sa.String(8), nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("sentences", sa.Integer, nullable=False),
        sa.Column("layout", sa.Text),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("sweep_at", sa.Double, index=True),
        sqlite_autoincrement=True,
    )
    _index("documents", "tenant", "state", "role", "assignment")
    _index("documents", "tenant", "author")
    op.create_table(
        "translations",
        sa.Column("document", _Serial, _owner("documents"), primary_key=True),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("start", sa.Integer, primary_key=True),
        sa.Column("end", sa.Integer, primary_key=True),
        sa.Column("english", sa.Text, nullable=False),
    )
    op.create_table(
        "analyses",
        sa.Column("serial", _Serial, primary_key=True),
        sa.Column("document", _Serial, _owner("documents"), nullable=False),
        sa.Column("name", sa.String(16), nullable=False),
        sa.Column("parts", sa.Integer, nullable=False),
        sa.Column("entries", sa.Integer, nullable=False),
        sa.Column("is_readable", sa.Boolean, nullable=False),
        sa.Column("is_indexed", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_analyses_document_name", "analyses", ["document", "name"], unique=True)
    op.create_table(
        "enabled_methods",
        sa.Column("tenant", sa.Text, primary_key=True),
        sa.Column("name", sa.String(32), primary_key=True),
        sa.Column("analysis", sa.String(16), nullable=False),
    )
    for name in ("texts", "parts", "analysed_parts"):
        owner = _owner("analyses" if name == "analysed_parts" else "documents")
        op.create_table(
            name,
            sa.Column("key", _Serial, primary_key=True, autoincrement=False),
            sa.Column("document", _Serial, owner, nullable=False, index=True),
            sa.Column("sealed", sa.LargeBinary, nullable=False),
        )


def _owner(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.serial", ondelete="CASCADE")


def _create_jobs() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.String(16), primary_key=True),
        sa.Column("sha256", sa.String(64), nullable=False, unique=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("assignments", sa.Text, nullable=False),
        sa.Column("is_blind", sa.Boolean, nullable=False),
        sa.Column("webhook_secret", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double),
        sa.Column("revoked_at", sa.Double),
    )
    op.create_table(
        "jobs",
        sa.Column("serial", _Serial, primary_key=True),
        sa.Column("id", sa.String(16), nullable=False, unique=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("key", sa.String(16), sa.ForeignKey("keys.id")),
        sa.Column("batch", sa.String(16), index=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("method", sa.String(32), nullable=False),
        sa.Column("subject", sa.String(16), index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("author", sa.Text),
        sa.Column("url", sa.Text),
        sa.Column("assignment", sa.Text),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("keep", sa.Boolean, nullable=False),
        sa.Column("kept", sa.String(16), index=True),
        sa.Column("is_held", sa.Boolean, nullable=False),
        sa.Column("summary", sa.Text),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("request", sa.String(64), nullable=False),
        sa.Column("webhook_url", sa.Text),
        sa.Column("is_bulk", sa.Boolean, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("stage", sa.String(16), nullable=False),
        sa.Column("parts", sa.Integer, nullable=False),
        sa.Column("parts_done", sa.Integer, nullable=False),
        sa.Column("error_code", sa.String(32)),
        sa.Column("error_detail", sa.Text),
        sa.Column("result", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("finished_at", sa.Double, index=True),
        sqlite_autoincrement=True,
    )
    _index("jobs", "tenant", "serial")
    _index("jobs", "tenant", "assignment")
    _index("jobs", "tenant", "finished_at", "kind")
    op.create_table(
        "uploads",
        _job(primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "tasks",
        _job(primary_key=True),
        sa.Column("stage", sa.String(16), primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("is_bulk", sa.Boolean, nullable=False),
        sa.Column("input", sa.LargeBinary, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("lease", sa.String(16)),
        sa.Column("time", sa.Double, nullable=False),
    )
    op.create_table(
        "findings",
        _job(primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("runs", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.String(32), primary_key=True),
        _job(index=True),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False, index=True),
    )


def _create_reviews() -> None:
    op.create_table(
        "additions",
        sa.Column("serial", _Serial, primary_key=True),
        _job(),
        sa.Column("source", sa.String(16), nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.Column("added_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    _index("additions", "job", "source", unique=True)
    op.create_table(
        "decisions",
        sa.Column("serial", _Serial, primary_key=True),
        _job(index=True),
        sa.Column("source", sa.String(16), index=True),
        sa.Column("decision", sa.Text, nullable=False),
        sa.Column("made_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tenants",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("retention_days", sa.Double),
    )
    op.create_table(
        "audit",
        sa.Column("serial", _Serial, primary_key=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("key", sa.String(16), nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("action", sa.String(16), nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    _index("audit", "tenant", "serial")


def _job(primary_key: bool = False, index: bool = False) -> sa.Column[str]:
    owner = sa.ForeignKey("jobs.id", ondelete="CASCADE")
    return sa.Column(
        "job", sa.String(16), owner, nullable=False, primary_key=primary_key, index=index
    )


def _index(table: str, *columns: str, unique: bool = False) -> None:
    op.create_index("_".join(("ix", table, *columns)), table, list(columns), unique=unique)
