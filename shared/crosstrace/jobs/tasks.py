"""Hands each task to one worker at a time, and takes its outcome exactly once.

A worker holds a task by a lease, which it renews while it lives. An outcome is taken under a
lock on its job, so it cannot cross a cancellation or the outcome of another part.
"""

import logging
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from sqlalchemy import Connection, bindparam, delete, func, insert, select, tuple_, update

from crosstrace.documents import File
from crosstrace.errors import CrosstraceError, Unavailable
from crosstrace.jobs.endings import end_jobs
from crosstrace.jobs.job import JOB_COLUMNS, Job, Message, Queue, Stage, Task
from crosstrace.result import Result
from crosstrace.store.database import Database
from crosstrace.store.schema import findings, jobs, tasks, uploads

log = logging.getLogger(__name__)

#: A killed worker's task waits this long. A live worker renews three times in it.
LEASE_SECONDS = 30
# A hop between queues costs about as much as a short essay's share of most stages, so the essays
# of a flood travel in groups: small enough that a group takes no longer than a part of a thesis.
_GROUP_TASKS, _GROUP_BYTES = 16, 32_000
_CHANGING = ("stage", "parts", "parts_done", "result", "kept")


@dataclass(frozen=True, eq=False)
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

    @property
    def is_last(self) -> bool:
        return self.next is None and self.runs is None


_IN_JOBS = tasks.c.job.in_(bindparam("jobs"))
_CHOSEN = (
    _IN_JOBS
    & (tasks.c.stage == bindparam("stage_"))
    & tuple_(tasks.c.job, tasks.c.part).in_(bindparam("parts"))
)
_LEASED = _CHOSEN & tasks.c.lease.in_(bindparam("leases"))
_TAKE = (
    update(tasks)
    .where(_CHOSEN, tasks.c.lease.is_(None) | (tasks.c.time < bindparam("now")))
    .values(attempts=tasks.c.attempts + 1)
    .returning(tasks.c.job, tasks.c.part, tasks.c.input, tasks.c.attempts)
)
_GIVE_BACK = delete(tasks).where(_LEASED).returning(tasks.c.job, tasks.c.part)
_UNFINISHED = jobs.c.id.in_(bindparam("jobs")) & jobs.c.finished_at.is_(None)
_JOBS = select(*JOB_COLUMNS).where(_UNFINISHED)
_LOCK_JOBS = _JOBS.order_by(jobs.c.id).with_for_update(key_share=True)
_CHANGE_JOB = update(jobs).where(jobs.c.id == bindparam("id_"))
_SIZE = select(func.coalesce(func.sum(func.length(uploads.c.data)), 0)).where(
    uploads.c.job == bindparam("job")
)
_FRESH = (
    select(tasks.c.job, func.length(uploads.c.data))
    .select_from(tasks.join(jobs).join(uploads))
    .where(tasks.c.stage == Stage.extraction.value, tasks.c.is_bulk, tasks.c.attempts == 0)
    .where(jobs.c.kind == bindparam("kind"))
    .order_by(tasks.c.time)
    .limit(_GROUP_TASKS - 1)
)


def add_tasks(connection: Connection, messages: Sequence[Mapping[Task, bytes]]) -> list[Message]:
    """The tasks of one message share a time, and no others do: the sweeper counts on it."""
    now = time.time()
    rows = [
        task._asdict() | {"input": given, "attempts": 0, "time": now + number / 1e6}
        for number, message in enumerate(messages)
        for task, given in message.items()
    ]
    if rows:
        connection.execute(insert(tasks), rows)
    return [list(message) for message in messages]


def send_after_commit(queue: Queue, messages: Sequence[Message]) -> None:
    try:
        for message in messages:
            queue.send(message)
    except Unavailable:
        log.warning(
            "the queue is away; the sweeper will send the task", extra={"job": message[0].job}
        )


class Tasks:
    def __init__(self, database: Database, queue: Queue) -> None:
        self._database, self._queue = database, queue

    def claim(self, message: Message) -> list[Claim]:
        """Leaves out a task that is done, or that a live worker has.

        A job from a flood takes small ones of its kind along, and they share every stage.
        After a crash each is sent again alone, so a document that kills its worker fails alone.
        """
        claims = self._take(message)
        if not claims or claims[0].task.stage != Stage.extraction:
            return claims
        if (lead := claims[0]).task.is_bulk and lead.attempt == 1 and lead.job.kind != "comparison":
            claims += self._companions(lead)
        with self._database.writing() as connection:
            started = update(jobs).where(_UNFINISHED).values(status="running")
            connection.execute(started, {"jobs": [claim.job.id for claim in claims]})
        return claims

    def renew(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._hold(claim, LEASE_SECONDS, claim.attempt)

    def postpone(self, claim: Claim, seconds: float, counts: bool) -> None:
        """The sweeper sends the task again once the lease, shortened to `seconds`, runs out."""
        self._hold(claim, seconds, claim.attempt - (not counts))

    def finish(self, outcomes: Mapping[Claim, Outcome]) -> list[Job]:
        """For the claims of one message. Returns the jobs that this ended."""
        with self._database.writing() as connection:
            claims, states = self._give_back(connection, list(outcomes))
            if not claims:
                return []
            following: dict[Task, bytes] = {}
            for claim in claims:
                job = states[claim.job.id] = _advanced(states[claim.job.id], outcomes[claim])
                following |= _following(job, outcomes[claim])
            ids = {claim.job.id for claim in claims}
            changes = [
                {"id_": i} | {name: getattr(states[i], name) for name in _CHANGING} for i in ids
            ]
            connection.execute(_CHANGE_JOB, changes)
            if claims[0].task.stage == Stage.extraction:
                connection.execute(delete(uploads).where(uploads.c.job.in_(ids)))
            found = [(claim.task, outcomes[claim].runs) for claim in claims]
            if rows := [{"job": t.job, "part": t.part, "runs": runs} for t, runs in found if runs]:
                connection.execute(insert(findings), rows)
            ended = end_jobs(connection, [c.job.id for c in claims if outcomes[c].is_last])
            messages = add_tasks(connection, _as_messages(following))
        send_after_commit(self._queue, messages)
        return ended

    def fail(self, claim: Claim, error: CrosstraceError) -> list[Job]:
        with self._database.writing() as connection:
            still_ours, _ = self._give_back(connection, [claim])
            return end_jobs(connection, [each.job.id for each in still_ours], error)

    def uploads(self, job: Job) -> list[File]:
        query = select(uploads.c.name, uploads.c.data).where(uploads.c.job == job.id)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(uploads.c.number))
            return [File(Path(name), name, data, job.label) for name, data in rows]

    def findings(self, job: Job) -> list[bytes]:
        query = select(findings.c.runs).where(findings.c.job == job.id).order_by(findings.c.part)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def _companions(self, lead: Claim) -> list[Claim]:
        with self._database.reading() as connection:
            if connection.execute(_SIZE, {"job": lead.job.id}).scalar_one() > _GROUP_BYTES:
                return []
            fresh = connection.execute(_FRESH, {"kind": lead.job.kind}).all()
        sizes = zip(fresh, accumulate(size for _, size in fresh), strict=True)
        others = [lead.task._replace(job=id_) for (id_, _), size in sizes if size <= _GROUP_BYTES]
        return self._take(others) if others else []

    def _take(self, message: Message) -> list[Claim]:
        now, lease = time.time(), secrets.token_hex(8)
        chosen, values = _chosen(message), {"now": now, "lease": lease, "time": now + LEASE_SECONDS}
        with self._database.writing() as connection:
            taken = connection.execute(_TAKE, chosen | values).all()
            states = (
                {row.id: Job(*row) for row in connection.execute(_JOBS, chosen)} if taken else {}
            )
        return [
            Claim(states[id_], message[0]._replace(job=id_, part=part), given, attempts, lease)
            for id_, part, given, attempts in taken
            if id_ in states
        ]

    def _give_back(
        self, connection: Connection, claims: Sequence[Claim]
    ) -> tuple[list[Claim], dict[str, Job]]:
        """Deletes the tasks that are still this worker's. Returns those, and their locked jobs."""
        chosen = _leased(claims)
        states = {row.id: Job(*row) for row in connection.execute(_LOCK_JOBS, chosen)}
        ours = {(id_, part) for id_, part in connection.execute(_GIVE_BACK, chosen)}
        return [c for c in claims if (c.job.id, c.task.part) in ours and c.job.id in states], states

    def _hold(self, claim: Claim, seconds: float, attempts: int) -> None:
        values = {"time": time.time() + seconds, "attempts": attempts}
        with self._database.writing() as connection:
            connection.execute(update(tasks).where(_LEASED), _leased([claim]) | values)


def _chosen(message: Message) -> dict[str, object]:
    parts = [(task.job, task.part) for task in message]
    return {"stage_": message[0].stage, "jobs": [task.job for task in message], "parts": parts}


def _leased(claims: Sequence[Claim]) -> dict[str, object]:
    return _chosen([claim.task for claim in claims]) | {"leases": list({c.lease for c in claims})}


def _advanced(job: Job, outcome: Outcome) -> Job:
    """Runs the outcome's writes, and gives the job as it then stands."""
    if result := (outcome.save and outcome.save()) or outcome.result:
        job = replace(
            job, result=result.model_dump_json(), kept=result.source if job.keep else None
        )
    if outcome.next:
        stage, inputs = outcome.next
        return replace(
            job, stage=stage.value, parts=len(inputs) if stage == Stage.retrieval else job.parts
        )
    if outcome.runs:
        is_last = job.parts_done + 1 == job.parts
        return replace(
            job, parts_done=job.parts_done + 1, stage=Stage.merge.value if is_last else job.stage
        )
    return job


def _following(job: Job, outcome: Outcome) -> dict[Task, bytes]:
    starts_merge = outcome.runs and job.stage == Stage.merge
    inputs = outcome.next[1] if outcome.next else {0: b""} if starts_merge else {}
    return {Task(job.id, job.stage, part, job.is_bulk): given for part, given in inputs.items()}


def _as_messages(following: Mapping[Task, bytes]) -> list[dict[Task, bytes]]:
    """Small jobs stay together. The parts of a long one go apart, for workers to share."""
    parts = Counter(task.job for task in following)
    together = {task: given for task, given in following.items() if parts[task.job] == 1}
    apart = [{task: given} for task, given in following.items() if parts[task.job] > 1]
    return [together, *apart] if together else apart
