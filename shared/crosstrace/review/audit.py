"""Who viewed, excluded, exported or erased what. It holds ids, and so outlives an erasure."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import insert, select

from crosstrace.jobs.keys import Key
from crosstrace.store.database import Database
from crosstrace.store.schema import audit

Action = Literal[
    "viewed",
    "exported",
    "excluded",
    "included",
    "held",
    "released",
    "removed",
    "erased",
    "expired",
    "set_retention",
    "enabled",
    "disabled",
]


class Entry(BaseModel):
    serial: int
    at: datetime
    key: str
    holder: str
    action: Action
    #: The id of a check or a source, or the name of an assignment or a method.
    subject: str
    detail: str


def record(
    database: Database, key: Key, action: Action, subjects: Iterable[str], detail: str = ""
) -> None:
    who = {"tenant": key.tenant, "at": time.time(), "key": key.id, "holder": key.holder}
    if rows := [who | {"action": action, "subject": each, "detail": detail} for each in subjects]:
        with database.writing() as connection:
            connection.execute(insert(audit), rows)


def entries(
    database: Database, tenant: str, subject: str | None, after: int | None, limit: int | None
) -> list[Entry]:
    """Newest first."""
    query = select(audit).where(audit.c.tenant == tenant).order_by(audit.c.serial.desc())
    query = query.where(audit.c.subject == subject) if subject else query
    query = query.where(audit.c.serial < after) if after else query
    with database.reading() as connection:
        return [Entry(**row) for row in connection.execute(query.limit(limit)).mappings()]
