"""Hands each task to one worker at a time, and takes its outcome exactly once.

A worker holds a task by a lease, which it renews while it lives. Every transaction here locks the
job's row before any task's, so none can deadlock with another.
"""

import logging
import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from crosstrace.errors import CrosstraceError, Unavailable
from crosstrace.jobs.endings import end_job
from crosstrace.jobs.job import JOB_COLUMNS, Job, Queue, Result, Stage, Task
from crosstrace.store.database import Database
from crosstrace.store.schema import findings, jobs, tasks, uploads

log = logging.getLogger(__name__)

#: A killed worker's task waits this long. A live worker renews three times in it.
LEASE_SECONDS = 30


@dataclass(frozen=True)
class Claim:
    job: Job
    task: Task
    input: bytes = field(repr=False)
    #: Counted before the work, so that one which kills its worker counts too.
    attempt: int
    lease: str


@dataclass(frozen=True)
class Outcome:
    """With neither `next` nor `runs`, the job has succeeded."""

    #: The next stage, and the input of each of its tasks by part.
    next: tuple[Stage, Mapping[int, bytes]] | None = None
    #: What classification found. The job's last part to bring this starts the merge.
    runs: bytes | None = None
    result: Result | None = None
    #: Writes to the store. They happen together with the rest, or not at all.
    save: Callable[[], Result | None] | None = None


class _Stale(Exception):
    """Rolls back a transaction for a task that is done, or is another worker's."""


_THIS_JOB = (jobs.c.id == bindparam("id_")) & jobs.c.finished_at.is_(None)
_THIS_TASK = (
    (tasks.c.job == bindparam("id_"))
    & (tasks.c.stage == bindparam("stage_"))
    & (tasks.c.part == bindparam("part_"))
)
_LEASED = _THIS_TASK & (tasks.c.lease == bindparam("lease_"))
_UPDATE_JOB = update(jobs).where(_THIS_JOB).returning(*JOB_COLUMNS)
_COUNT_PART = _UPDATE_JOB.values(parts_done=jobs.c.parts_done + 1)
_TAKE = (
    update(tasks)
    .where(_THIS_TASK, tasks.c.lease.is_(None) | (tasks.c.time < bindparam("now")))
    .values(attempts=tasks.c.attempts + 1)
    .returning(tasks.c.input, tasks.c.attempts)
)
_GET_JOB = select(*JOB_COLUMNS).where(_THIS_JOB)
_DONE = delete(tasks).where(_LEASED)
_ADD = insert(tasks)


def add_tasks(
    connection: Connection, job: str, is_bulk: bool, stage: Stage, inputs: Mapping[int, bytes]
) -> list[Task]:
    added = [Task(job, stage.value, part, is_bulk) for part in inputs]
    rest = {"attempts": 0, "time": time.time()}
    connection.execute(_ADD, [t._asdict() | rest | {"input": inputs[t.part]} for t in added])
    return added


def send_after_commit(queue: Queue, ready: Sequence[Task]) -> None:
    try:
        queue.send(ready)
    except Unavailable:
        log.warning(
            "the queue is away; the sweeper will send the task", extra={"job": ready[0].job}
        )


class Tasks:
    def __init__(self, database: Database, queue: Queue) -> None:
        self._database, self._queue = database, queue

    def claim(self, task: Task) -> Claim | None:
        """None if the message is a repeat: the task is done, or a live worker has it."""
        now, lease = time.time(), secrets.token_hex(8)
        values = {"now": now, "lease": lease, "time": now + LEASE_SECONDS}
        with self._database.writing() as connection:
            if task.stage == Stage.extraction:
                row = connection.execute(
                    _UPDATE_JOB, {"id_": task.job, "status": "running"}
                ).first()
            else:
                row = connection.execute(_GET_JOB, {"id_": task.job}).first()
            taken = row and connection.execute(_TAKE, _named(task) | values).first()
        return Claim(Job(*row), task, taken.input, taken.attempts, lease) if row and taken else None

    def renew(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._hold(claim, LEASE_SECONDS, claim.attempt)

    def postpone(self, claim: Claim, seconds: float, counts: bool) -> None:
        """The sweeper sends the task again once the lease, shortened to `seconds`, runs out."""
        self._hold(claim, seconds, claim.attempt - (not counts))

    def finish(self, claim: Claim, outcome: Outcome) -> Job | None:
        """Returns the job if this ended it."""
        try:
            with self._database.writing() as connection:
                ready, ended = self._finish(connection, claim, outcome)
        except _Stale:
            return None
        if ready:
            send_after_commit(self._queue, ready)
        return ended

    def fail(self, claim: Claim, error: CrosstraceError) -> Job | None:
        try:
            with self._database.writing() as connection:
                self._take_back(connection, claim, {"stage": claim.task.stage})
                return end_job(connection, claim.job.id, error)
        except _Stale:
            return None

    def uploads(self, job: Job) -> list[tuple[str, bytes]]:
        query = select(uploads.c.name, uploads.c.data).where(uploads.c.job == job.id)
        with self._database.reading() as connection:
            return [(n, data) for n, data in connection.execute(query.order_by(uploads.c.number))]

    def findings(self, job: Job) -> list[bytes]:
        query = select(findings.c.runs).where(findings.c.job == job.id).order_by(findings.c.part)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def _finish(
        self, connection: Connection, claim: Claim, outcome: Outcome
    ) -> tuple[list[Task], Job | None]:
        id_, part, following = claim.job.id, claim.task.part, outcome.next
        changes: dict[str, object] = {
            "stage": following[0].value if following else claim.task.stage
        }
        if following and following[0] == Stage.retrieval:
            changes["parts"] = len(following[1])
        if outcome.result:
            changes["result"] = outcome.result.model_dump_json()
        job = self._take_back(connection, claim, changes, counts_part=outcome.runs is not None)
        if claim.task.stage == Stage.extraction:
            connection.execute(delete(uploads).where(uploads.c.job == id_))
        if outcome.save and (result := outcome.save()):
            connection.execute(_UPDATE_JOB, {"id_": id_, "result": result.model_dump_json()})
        if outcome.runs is not None:
            connection.execute(insert(findings), {"job": id_, "part": part, "runs": outcome.runs})
            if job.parts_done < job.parts:
                return [], None
            connection.execute(_UPDATE_JOB, {"id_": id_, "stage": Stage.merge.value})
            following = Stage.merge, {0: b""}
        if following is None:
            return [], end_job(connection, id_)
        return add_tasks(connection, id_, job.is_bulk, *following), None

    def _take_back(
        self,
        connection: Connection,
        claim: Claim,
        changes: Mapping[str, object],
        counts_part: bool = False,
    ) -> Job:
        statement = _COUNT_PART if counts_part else _UPDATE_JOB
        row = connection.execute(statement, {"id_": claim.job.id, **changes}).first()
        held = _named(claim.task) | {"lease_": claim.lease}
        if row is None or not connection.execute(_DONE, held).rowcount:
            raise _Stale
        return Job(*row)

    def _hold(self, claim: Claim, seconds: float, attempts: int) -> None:
        values = {"lease_": claim.lease, "time": time.time() + seconds, "attempts": attempts}
        with self._database.writing() as connection:
            connection.execute(update(tasks).where(_LEASED), _named(claim.task) | values)


def _named(task: Task) -> dict[str, object]:
    return {"id_": task.job, "stage_": task.stage, "part_": task.part}
