"""The one way in which a job ends."""

import json
import secrets
import time
from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, update

from crosstrace.errors import Cancelled, CrosstraceError, FileError, InternalError, WorkerLost
from crosstrace.jobs.job import JOB_COLUMNS, Job
from crosstrace.store.lists import among
from crosstrace.store.schema import deliveries, documents, findings, jobs, tasks, uploads


def end_jobs(
    connection: Connection, ids: Collection[str], error: CrosstraceError | None = None
) -> list[Job]:
    """Returns those that this call ended, and not those that had ended before."""
    if not ids:
        return []
    values = {
        "status": "failed" if error else "succeeded",
        "error_code": error and error.code,
        "error_detail": error and str(error),
        "finished_at": time.time(),
    }
    change = update(jobs).where(among(jobs.c.id, ids), jobs.c.finished_at.is_(None)).values(values)
    ended = [Job(*row) for row in connection.execute(change.returning(*JOB_COLUMNS))]
    leftovers = [findings, tasks] if error else [findings]
    # An upload that is itself at fault is of no use to a retry.
    if isinstance(error, FileError) and not isinstance(
        error, Cancelled | WorkerLost | InternalError
    ):
        leftovers.append(uploads)
    for table in leftovers:
        connection.execute(delete(table).where(among(table.c.job, [job.id for job in ended])))
    # A check that did not end is no source for others. A retry makes it one again.
    if error and (kept := [job.id for job in ended if job.kept]):
        published = among(documents.c.id, kept) & (documents.c.state == "searchable")
        connection.execute(
            update(documents).where(published).values(state="recorded", identity=documents.c.id)
        )
        connection.execute(update(jobs).where(among(jobs.c.id, kept)).values(kept=None))
    if announced := [_delivery(job) for job in ended if job.webhook_url]:
        connection.execute(insert(deliveries), announced)
    return ended


def _delivery(job: Job) -> dict[str, object]:
    event = {
        "type": f"job.{job.status}",
        "timestamp": datetime.now(UTC).isoformat(),
        "data": {
            "id": job.id,
            "kind": job.kind,
            "status": job.status,
            "error_code": job.error_code,
        },
    }
    identity = {"id": f"msg_{secrets.token_hex(12)}", "job": job.id}
    return identity | {"body": json.dumps(event), "attempts": 0, "due_at": job.finished_at}
