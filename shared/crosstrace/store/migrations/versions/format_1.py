"""Documents, their texts and their parts."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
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
        sa.Column("author", sa.Text),
        sa.Column("assignment", sa.Text),
        sa.Column("sha256", sa.String(64), nullable=False),
        sa.Column("language", sa.String(8), nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("sentences", sa.Integer, nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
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
