"""The one way in which a job ends."""

import json
import secrets
import time
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, update

from crosstrace.errors import Cancelled, CrosstraceError, FileError, InternalError, WorkerLost
from crosstrace.jobs.job import JOB_COLUMNS, Job
from crosstrace.store.schema import deliveries, findings, jobs, tasks, uploads


def end_job(connection: Connection, id_: str, error: CrosstraceError | None = None) -> Job | None:
    """Returns the job if this call ended it, and None if it had ended before."""
    now = time.time()
    values = {
        "status": "failed" if error else "succeeded",
        "error_code": error and error.code,
        "error_detail": error and str(error),
        "finished_at": now,
    }
    change = update(jobs).where(jobs.c.id == id_, jobs.c.finished_at.is_(None)).values(values)
    row = connection.execute(change.returning(*JOB_COLUMNS)).first()
    if row is None:
        return None
    job = Job(*row)
    connection.execute(delete(findings).where(findings.c.job == id_))
    if error:
        connection.execute(delete(tasks).where(tasks.c.job == id_))
    # An upload that is itself at fault is of no use to a retry.
    if isinstance(error, FileError) and not isinstance(
        error, Cancelled | WorkerLost | InternalError
    ):
        connection.execute(delete(uploads).where(uploads.c.job == id_))
    if job.webhook_url:
        data = {"id": id_, "kind": job.kind, "status": job.status, "error_code": job.error_code}
        event = {
            "type": f"job.{job.status}",
            "timestamp": datetime.fromtimestamp(now, UTC).isoformat(),
            "data": data,
        }
        delivery = {"id": f"msg_{secrets.token_hex(12)}", "job": id_, "body": json.dumps(event)}
        connection.execute(insert(deliveries), delivery | {"attempts": 0, "due_at": now})
    return job
