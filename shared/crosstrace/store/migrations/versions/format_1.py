"""Documents with their texts and parts; keys; jobs with their work."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_documents()
    _create_jobs()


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
    op.create_index("ix_documents_tenant_state_name", "documents", ["tenant", "state", "name"])
    for name in ("texts", "parts"):
        owner = sa.ForeignKey("documents.serial", ondelete="CASCADE")
        op.create_table(
            name,
            sa.Column("key", _Serial, primary_key=True, autoincrement=False),
            sa.Column("document", _Serial, owner, nullable=False, index=True),
            sa.Column("sealed", sa.LargeBinary, nullable=False),
        )


def _create_jobs() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.String(16), primary_key=True),
        sa.Column("sha256", sa.String(64), nullable=False, unique=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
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
        sa.Column("key", sa.String(16), sa.ForeignKey("keys.id"), nullable=False),
        sa.Column("batch", sa.String(16), index=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("author", sa.Text),
        sa.Column("url", sa.Text),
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
    op.create_index("ix_jobs_tenant_serial", "jobs", ["tenant", "serial"])
    op.create_index("ix_jobs_tenant_finished_at_kind", "jobs", ["tenant", "finished_at", "kind"])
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
        _job(primary_key=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False, index=True),
    )


def _job(primary_key: bool) -> sa.Column[str]:
    owner = sa.ForeignKey("jobs.id", ondelete="CASCADE")
    return sa.Column(
        "job", sa.String(16), owner, nullable=False, primary_key=primary_key, index=not primary_key
    )
