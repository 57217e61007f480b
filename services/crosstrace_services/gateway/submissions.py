"""The routes that take files."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, Form, Header, UploadFile

from crosstrace.jobs.job import Kind
from crosstrace.jobs.ledger import Request, Upload
from crosstrace.stages.extraction import refuse_oversize
from crosstrace_services.gateway.parameters import Caller, Parts
from crosstrace_services.gateway.shapes import AcceptedBatch, JobView

log = logging.getLogger(__name__)
router = APIRouter(tags=["Send"])

#: Starlette's limit on the files of one form.
MOST_BATCH_FILES = 1000
# More would only take the interpreter from the polls, and hold more files in memory.
_STORED_AT_ONCE = 2
_LONGEST_NAME = 255


class Submitter:
    def __init__(
        self, backend: Parts, key: Caller, idempotency_key: str | None, webhook_url: str | None
    ) -> None:
        self._backend, self._key = backend, key
        self._idempotency_key, self._webhook_url = idempotency_key, webhook_url or None

    async def submit(
        self, kind: Kind, files: Sequence[Sequence[UploadFile]], is_batch: bool = False
    ) -> list[JobView]:
        if self._webhook_url:
            await anyio.to_thread.run_sync(self._backend.webhooks.accept, self._webhook_url)

        def store() -> list[JobView]:
            uploads = [[_read(file) for file in job] for job in files]
            request = Request(kind, uploads, is_batch, self._webhook_url, self._idempotency_key)
            return [JobView.of(job) for job in self._backend.ledger.submit(self._key, request)]

        accepted = await anyio.to_thread.run_sync(store, limiter=_storing())
        for job in accepted:
            log.info("job accepted", extra={"job": job.id})
        return accepted


async def _submitter(
    backend: Parts,
    key: Caller,
    idempotency_key: Annotated[
        str | None,
        Header(max_length=255, description="A repeat with this key makes no second job."),
    ] = None,
    webhook_url: Annotated[
        str | None, Form(max_length=2000, description="Called when a job ends.")
    ] = None,
) -> Submitter:
    return Submitter(backend, key, idempotency_key, webhook_url)


Send = Annotated[Submitter, Depends(_submitter)]


@router.post("/sources", status_code=202)
async def add_source(file: UploadFile, send: Send) -> JobView:
    """Add a source. It is searchable once the job has succeeded. Needs the role admin."""
    return (await send.submit("source", [[file]]))[0]


@router.post("/checks", status_code=202)
async def check(file: UploadFile, send: Send) -> JobView:
    """Check a submission against the library. It is recorded, but never a source for others."""
    return (await send.submit("check", [[file]]))[0]


@router.post("/comparisons", status_code=202)
async def compare(file: UploadFile, source: UploadFile, send: Send) -> JobView:
    """Compare a submission with one source, which is not added to the library."""
    return (await send.submit("comparison", [[file, source]]))[0]


@router.post("/batches", status_code=202)
async def send_batch(
    file: list[UploadFile],
    send: Send,
    kind: Annotated[Literal["check", "source"], Form()] = "check",
) -> AcceptedBatch:
    """Start a job for each file: all of them, or none."""
    jobs = await send.submit(kind, [[each] for each in file], is_batch=True)
    return AcceptedBatch(id=jobs[0].batch or "", jobs=jobs)


@cache
def _storing() -> anyio.CapacityLimiter:
    return anyio.CapacityLimiter(_STORED_AT_ONCE)


def _read(file: UploadFile) -> Upload:
    refuse_oversize(file.size or 0)
    # A database holds neither NUL nor half a surrogate pair.
    name = (file.filename or "").encode(errors="replace").decode().replace("\0", "\ufffd")
    return name.rpartition("/")[2][-_LONGEST_NAME:] or "unnamed", file.file.read()
