"""What a key's holder can do with jobs. Every call is bounded by the key's tenant and role."""

import hashlib
import io
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, bindparam, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from crosstrace.bundles import unpack
from crosstrace.documents import Failure, File, clean_name, require_assignment
from crosstrace.documents import Role as DocumentRole
from crosstrace.errors import Cancelled, Conflict, Forbidden, InvalidInput, NotFound, QueueFull
from crosstrace.jobs.access import JOBS, find_job, job_for, require, visible_to
from crosstrace.jobs.endings import end_jobs
from crosstrace.jobs.job import (
    JOB_COLUMNS,
    Job,
    Kind,
    Message,
    Queue,
    Stage,
    Status,
    Task,
    derived_id,
    job_fingerprint,
)
from crosstrace.jobs.keys import Key, Role
from crosstrace.jobs.tasks import add_tasks, send_after_commit
from crosstrace.methods import Methods
from crosstrace.own_indexes import is_enabled
from crosstrace.store.schema import documents, jobs, uploads
from crosstrace.store.store import Store

# A tenant's checks beyond this many at once take the bulk lane, where they delay nobody's single
# check. All imports take it.
_PROMPT_CHECKS = 8

_INSERT = insert(jobs).returning(*JOB_COLUMNS)
_UNFINISHED = select(func.count()).where(
    jobs.c.tenant == bindparam("tenant"),
    jobs.c.finished_at.is_(None),
    jobs.c.subject.is_(None),
    (jobs.c.kind == "source") == bindparam("is_import"),
)


@dataclass(frozen=True)
class Request:
    kind: Kind
    #: One, a comparison's two, or a batch's many, each of which may be an archive.
    files: Sequence[File]
    webhook_url: str | None = None
    idempotency_key: str | None = None
    is_batch: bool = False
    #: Whether a check's submission becomes a source for others.
    keep: bool = False
    is_template: bool = False
    method: str = "default"

    @property
    def role(self) -> DocumentRole:
        return (
            "submission"
            if self.kind != "source"
            else "template"
            if self.is_template
            else "reference"
        )

    @property
    def digest(self) -> str:
        files = [(file.name, file.sha256, file.label) for file in self.files]
        traits = (
            self.kind,
            self.is_batch,
            self.webhook_url,
            self.keep,
            self.role,
            self.method,
            files,
        )
        return hashlib.sha256(repr(traits).encode()).hexdigest()

    def jobs(self) -> Iterator[Sequence[File] | Failure]:
        """The files of each. A batch's are unpacked one at a time, as they are stored."""
        if not self.is_batch:
            yield self.files
            return
        for sent in self.files:
            for each in unpack(sent.path, sent.name, io.BytesIO(sent.data)):
                if isinstance(each, Failure):
                    yield each
                elif self.kind == "source":
                    yield [each.as_source(sent.label)]
                else:
                    yield [each.labelled(sent.label)]


class Ledger:
    def __init__(self, store: Store, queue: Queue, most_queued: int, methods: Methods) -> None:
        self._methods = methods
        self._store, self._database = store, store.database
        self._queue, self._most_queued = queue, most_queued

    def submit(self, key: Key, request: Request) -> list[Job]:
        """Once this returns the jobs are durable, whether or not the queue has heard of them."""
        if request.kind == "source":
            require(key, Role.admin)
        assignment = request.files[0].label.assignment
        if not key.reaches(assignment):
            raise Forbidden(f"this key is limited to the assignments {', '.join(key.assignments)}")
        require_assignment(request.role, request.files[0].label)
        self._require_enabled(key, request.method)
        # A repeated request gets the same ids, so the database itself refuses a second set.
        seed = (key.id, request.idempotency_key or secrets.token_hex(16))
        digest = request.digest
        try:
            with self._database.writing() as connection:
                accepted, ready = self._insert(connection, key, request, seed, digest)
        except (IntegrityError, QueueFull):
            if (first := find_job(self._database, derived_id(*seed, 0))) is None:
                raise
            if first.request != digest:
                raise InvalidInput("this Idempotency-Key was used for another request") from None
            return self.page(key, first.batch, None, None, None)[::-1] if first.batch else [first]
        send_after_commit(self._queue, ready)
        return accepted

    def get(self, key: Key, id_: str) -> Job:
        return job_for(self._database, key, id_)

    def page(
        self,
        key: Key,
        batch: str | None,
        status: Status | None,
        after: str | None,
        limit: int | None,
    ) -> list[Job]:
        """Newest first."""
        query = JOBS.where(visible_to(key)).order_by(jobs.c.serial.desc()).limit(limit)
        query = query.where(jobs.c.batch == batch) if batch else query
        query = query.where(jobs.c.status == status) if status else query
        query = query.where(jobs.c.serial < self.get(key, after).serial) if after else query
        with self._database.reading() as connection:
            return [Job(*row) for row in connection.execute(query)]

    def batch_counts(self, key: Key, batch: str) -> dict[Status, int]:
        query = select(jobs.c.status, func.count()).where(visible_to(key), jobs.c.batch == batch)
        with self._database.reading() as connection:
            counts = dict(connection.execute(query.group_by(jobs.c.status)).all())
        if not counts:
            raise NotFound("there is no such batch")
        return counts

    def cancel(self, key: Key, id_: str) -> Job:
        self._require_own(key, id_)
        with self._database.writing() as connection:
            end_jobs(connection, [id_], Cancelled("the job was cancelled"))
        job = self.get(key, id_)
        if job.error_code != Cancelled.code:
            raise Conflict("the job has already ended")
        return job

    def retry(self, key: Key, id_: str) -> Job:
        self._require_own(key, id_)
        self._require_enabled(key, method := self.get(key, id_).method)
        fresh = {"error_code": None, "error_detail": None, "finished_at": None, "result": None}
        has_upload = select(uploads.c.job).where(uploads.c.job == id_).exists()
        recorded = (documents.c.id == id_) & (documents.c.state == "recorded")
        has_text = select(documents.c.id).where(recorded).exists()
        with self._database.writing() as connection:
            stage = Stage.extraction if connection.scalar(select(has_upload)) else Stage.language_id
            change = update(jobs).where(
                jobs.c.id == id_, jobs.c.status == "failed", has_upload | has_text
            )
            change = change.values(
                status="queued" if stage == Stage.extraction else "running",
                stage=stage.value,
                parts_done=0,
                **fresh,
            )
            row = connection.execute(
                change.values(fingerprint=job_fingerprint(self._methods, method)).returning(
                    *JOB_COLUMNS
                )
            ).first()
            if row is None:
                raise Conflict("only a failed job can be retried, and not if its file was at fault")
            job = Job(*row)
            ready = add_tasks(connection, [{Task(id_, stage.value, 0, job.is_bulk): b""}])
        send_after_commit(self._queue, ready)
        return job

    def _insert(
        self, connection: Connection, key: Key, request: Request, seed: tuple[str, str], digest: str
    ) -> tuple[list[Job], list[Message]]:
        is_import = request.kind == "source"
        waiting = connection.execute(
            _UNFINISHED, {"tenant": key.tenant, "is_import": is_import}
        ).scalar_one()
        accepted = []
        for number, files in enumerate(request.jobs()):
            if waiting + number >= self._most_queued:
                raise QueueFull(
                    f"a tenant may have {self._most_queued:,} unfinished jobs of this kind"
                )
            row = {
                "id": derived_id(*seed, number),
                "tenant": key.tenant,
                "key": key.id,
                "batch": derived_id(*seed) if request.is_batch else None,
                "kind": request.kind,
                "name": clean_name(str(files.path))
                if isinstance(files, Failure)
                else files[0].name,
                **asdict(request.files[0].label if isinstance(files, Failure) else files[0].label),
                "role": request.role,
                "keep": request.keep and request.kind == "check",
                "request": digest,
                "webhook_url": request.webhook_url,
                "is_bulk": is_import or waiting + number >= _PROMPT_CHECKS,
                "method": request.method,
                "fingerprint": job_fingerprint(self._methods, request.method),
                "status": "queued",
                "stage": Stage.extraction.value,
                "parts": 0,
                "parts_done": 0,
                "created_at": time.time(),
            }
            job = Job(*connection.execute(_INSERT, row).one())
            if isinstance(files, Failure):
                accepted += end_jobs(connection, [job.id], files.error)
                continue
            stored = [
                {"job": job.id, "number": n, "name": file.name, "data": file.data}
                for n, file in enumerate(files)
            ]
            connection.execute(insert(uploads), stored)
            accepted.append(job)
        queued = (job for job in accepted if job.status == "queued")
        first = [{Task(job.id, job.stage, 0, job.is_bulk): b""} for job in queued]
        return accepted, add_tasks(connection, first)

    def _require_enabled(self, key: Key, name: str) -> None:
        if not is_enabled(self._store, key.tenant, self._methods[name]):
            raise Conflict(
                f"an admin must first enable the method: `crosstrace methods enable {name}`"
            )

    def _require_own(self, key: Key, id_: str) -> None:
        if self.get(key, id_).key != key.id:
            require(key, Role.admin)
