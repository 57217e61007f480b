"""The routes that take files."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, Form, Header, UploadFile

from crosstrace.documents import NO_LABEL, File, Label, clean_name
from crosstrace.formats.limits import refuse_oversize
from crosstrace.jobs.job import Kind
from crosstrace.jobs.ledger import Request
from crosstrace_services.gateway.parameters import Caller, Parts
from crosstrace_services.gateway.shapes import AcceptedBatch, JobView

log = logging.getLogger(__name__)
router = APIRouter(tags=["Send"])

#: Starlette's limit on the files of one form.
MOST_BATCH_FILES = 1000
# More would only take the interpreter from the polls, and hold more files in memory.
_STORED_AT_ONCE = 2


class Submitter:
    def __init__(
        self, backend: Parts, key: Caller, idempotency_key: str | None, webhook_url: str | None
    ) -> None:
        self._backend, self._key = backend, key
        self._idempotency_key, self._webhook_url = idempotency_key, webhook_url or None

    async def submit(
        self,
        kind: Kind,
        files: Sequence[UploadFile],
        label: Label = NO_LABEL,
        name: str | None = None,
        method: str = "default",
        **switches: bool,
    ) -> list[JobView]:
        if self._webhook_url:
            await anyio.to_thread.run_sync(self._backend.webhooks.accept, self._webhook_url)

        def store() -> list[JobView]:
            uploads = [_read(file, name, label) for file in files]
            request = Request(
                kind, uploads, self._webhook_url, self._idempotency_key, method=method, **switches
            )
            return [
                JobView.of(job, self._key)
                for job in self._backend.ledger.submit(self._key, request)
            ]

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


async def _label(
    title: Annotated[str | None, Form()] = None,
    author: Annotated[str | None, Form()] = None,
    url: Annotated[str | None, Form(description="Shown in reports, and never fetched.")] = None,
    assignment: Annotated[str | None, Form()] = None,
) -> Label:
    return Label(title, author, url, assignment)


Send = Annotated[Submitter, Depends(_submitter)]
Labelled = Annotated[Label, Depends(_label)]
Keep = Annotated[bool, Form(description="Make a checked submission a source for others.")]
Template = Annotated[bool, Form(description="Text that every submission to `assignment` may have.")]
MethodName = Annotated[str, Form(description="One that `GET /v1/methods` shows as enabled.")]
Name = Annotated[str | None, Form(description="In place of the file's own name.")]


@router.post("/sources", status_code=202)
async def add_source(
    file: UploadFile, send: Send, label: Labelled, name: Name = None, template: Template = False
) -> JobView:
    """Add a source. It is searchable once the job has succeeded. Needs the role admin."""
    return (await send.submit("source", [file], label, name, "default", is_template=template))[0]


@router.post("/checks", status_code=202)
async def check(
    file: UploadFile,
    send: Send,
    label: Labelled,
    name: Name = None,
    keep: Keep = False,
    method: MethodName = "default",
) -> JobView:
    """Check a submission against the library. Only with `keep` is it a source for others."""
    return (await send.submit("check", [file], label, name, method, keep=keep))[0]


@router.post("/comparisons", status_code=202)
async def compare(
    file: UploadFile,
    source: UploadFile,
    send: Send,
    label: Labelled,
    method: MethodName = "default",
) -> JobView:
    """Compare a submission with one source, which is not added to the library."""
    return (await send.submit("comparison", [file, source], label, method=method))[0]


@router.post("/batches", status_code=202)
async def send_batch(
    file: list[UploadFile],
    send: Send,
    label: Labelled,
    kind: Annotated[Literal["check", "source"], Form()] = "check",
    keep: Keep = False,
    template: Template = False,
    method: MethodName = "default",
) -> AcceptedBatch:
    """Start a job for each file, or each document in a ZIP or JSON Lines file: all, or none."""
    method = method if kind == "check" else "default"
    jobs = await send.submit(
        kind, file, label, None, method, is_batch=True, keep=keep, is_template=template
    )
    return AcceptedBatch(id=jobs[0].batch or "", jobs=jobs)


@cache
def _storing() -> anyio.CapacityLimiter:
    return anyio.CapacityLimiter(_STORED_AT_ONCE)


def _read(file: UploadFile, name: str | None, label: Label) -> File:
    refuse_oversize(file.size or 0)
    name = clean_name(name or (file.filename or "").rpartition("/")[2])
    return File(Path(name), name, file.file.read(), label)
