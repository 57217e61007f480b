"""Webhooks that are waiting to be delivered."""

import time
from dataclasses import dataclass, field

from sqlalchemy import delete, select, update

from crosstrace.store.database import Database
from crosstrace.store.schema import deliveries, jobs, keys

#: The wait after each attempt: about a day in all.
RETRY_SECONDS = (10, 60, 300, 1800, 7200, 18_000, 36_000, 36_000)


@dataclass(frozen=True)
class Delivery:
    id: str
    job: str
    attempts: int
    body: str
    url: str = field(repr=False)
    secret: str = field(repr=False)

    @property
    def is_last(self) -> bool:
        return self.attempts >= len(RETRY_SECONDS)


def take_due(database: Database, limit: int) -> list[Delivery]:
    """Each is put off until its next attempt, so that a sender that dies loses nothing."""
    own = (deliveries.c.id, deliveries.c.job, deliveries.c.attempts, deliveries.c.body)
    query = select(*own, jobs.c.webhook_url, keys.c.webhook_secret)
    query = query.select_from(deliveries.join(jobs).join(keys)).where(
        deliveries.c.due_at <= time.time()
    )
    with database.reading() as connection:
        rows = connection.execute(query.order_by(deliveries.c.due_at).limit(limit)).all()
    taken = []
    for due in (Delivery(*row) for row in rows):
        wait = RETRY_SECONDS[min(due.attempts, len(RETRY_SECONDS) - 1)]
        change = update(deliveries).where(
            deliveries.c.id == due.id, deliveries.c.attempts == due.attempts
        )
        with database.writing() as connection:
            if connection.execute(
                change, {"attempts": due.attempts + 1, "due_at": time.time() + wait}
            ).rowcount:
                taken.append(due)
    return taken


def settle(database: Database, delivery: Delivery) -> None:
    with database.writing() as connection:
        connection.execute(delete(deliveries).where(deliveries.c.id == delivery.id))
