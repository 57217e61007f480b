"""The routes that follow jobs."""

import time
from typing import Annotated

import anyio
from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool

from crosstrace.jobs.job import Status
from crosstrace_services.gateway.parameters import Caller, Id, Limit, OptionalId, Parts
from crosstrace_services.gateway.shapes import BatchView, JobView, Page

router = APIRouter(tags=["Follow"])

# The callers who wait share so many looks at the database. Each may be answered late by this share
# of its wait.
_LOOKS_PER_SECOND, _LATENESS, _LONGEST_PAUSE = 60, 0.05, 1
_waiting = 0


@router.get("/jobs/{id}")
async def get_job(
    id: Id,
    backend: Parts,
    key: Caller,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the end.")] = 0,
) -> JobView:
    """A job's status, stage and progress."""
    global _waiting
    start, _waiting = time.monotonic(), _waiting + 1
    try:
        while True:
            job = await run_in_threadpool(backend.ledger.get, key, id)
            if job.finished_at or (waited := time.monotonic() - start) >= wait:
                return JobView.of(job, key)
            pause = max(_waiting / _LOOKS_PER_SECOND, _LATENESS * waited)
            await anyio.sleep(min(pause, _LONGEST_PAUSE, wait - waited))
    finally:
        _waiting -= 1


@router.get("/jobs")
def list_jobs(
    backend: Parts,
    key: Caller,
    batch: OptionalId = None,
    status: Status | None = None,
    after: OptionalId = None,
    limit: Limit = 100,
) -> Page[JobView]:
    """Newest first. A key with the role submit sees only its own."""
    jobs = backend.ledger.page(key, batch, status, after, limit + 1)
    items = [JobView.of(job, key) for job in jobs[:limit]]
    return Page(items=items, next=items[-1].id if len(jobs) > limit else None)


@router.post("/jobs/{id}/cancel")
def cancel_job(id: Id, backend: Parts, key: Caller) -> JobView:
    """End a job as failed, with the code `cancelled`."""
    return JobView.of(backend.ledger.cancel(key, id), key)


@router.post("/jobs/{id}/retry", status_code=202)
def retry_job(id: Id, backend: Parts, key: Caller) -> JobView:
    """Run a failed or cancelled job again, unless its file was at fault."""
    return JobView.of(backend.ledger.retry(key, id), key)


@router.get("/batches/{id}")
def get_batch(id: Id, backend: Parts, key: Caller) -> BatchView:
    """How far a batch has got. `/v1/jobs?batch=ID` lists its jobs."""
    return BatchView.of(id, backend.ledger.batch_counts(key, id))
