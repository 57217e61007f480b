"""Puts right, from the database alone, whatever a lost message or a dead worker has left."""

import time
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import bindparam, func, select, update

from crosstrace.catalogue import Catalogue
from crosstrace.jobs.job import Queue, Task
from crosstrace.store.database import Database
from crosstrace.store.schema import jobs, tasks

# Between its commit and its send, or its delivery and its claim, a task is in no queue.
_GRACE_SECONDS = 15
#: No task runs longer: its worker ends it.
TASK_LIMIT_SECONDS = 1800
_AT_ONCE = 1000

_TASKS = select(tasks.c.job, tasks.c.stage, tasks.c.part, tasks.c.is_bulk, tasks.c.time)


def resend_stalled(database: Database, queue: Queue, grace: float = _GRACE_SECONDS) -> int:
    """Send again each task whose lease has run out, or whose message is gone. Returns how many.

    A lane is first in, first out. So if it holds n messages they are the n that were sent
    last, and a task that waits and is in none of those has no message.
    """
    now, depths = time.time(), queue.depths()
    with database.reading() as connection:
        rows = list(
            connection.execute(_TASKS.where(tasks.c.lease.is_not(None), tasks.c.time < now))
        )
        for (stage, is_bulk), depth in depths.items():
            # One sent since the lane was measured is not among those counted.
            waits = tasks.c.lease.is_(None) & (tasks.c.time <= now)
            waits &= (tasks.c.stage == stage) & (tasks.c.is_bulk == is_bulk)
            times = select(tasks.c.time).where(waits).distinct().order_by(tasks.c.time.desc())
            newest_lost = times.offset(depth).limit(1).correlate(None).scalar_subquery()
            rows += connection.execute(
                _TASKS.where(waits, tasks.c.time <= newest_lost, tasks.c.time <= now - grace)
            )
    unchanged = update(tasks).where(
        tasks.c.job == bindparam("job_"),
        tasks.c.stage == bindparam("stage_"),
        tasks.c.part == bindparam("part_"),
        tasks.c.time == bindparam("time_"),
    )
    sent = 0
    for row in sorted(rows, key=lambda row: row.time):
        seen = {f"{name}_": getattr(row, name) for name in ("job", "stage", "part", "time")}
        with database.writing() as connection:
            is_ours = connection.execute(
                unchanged, seen | {"lease": None, "time": time.time()}
            ).rowcount
        if is_ours:
            queue.send([Task(*row[:4])])
            sent += 1
    return sent


def sweep_index(catalogue: Catalogue) -> None:
    """Take removed sources out of the index.

    Twice, since a worker may have been writing one meanwhile; the second time no such worker
    can be left, and the source's id goes too.
    """
    store = catalogue.store
    while due := store.due_for_sweeping(_AT_ONCE):
        groups = defaultdict(list)
        for tenant, id_, state in due:
            groups[tenant, state].append(id_)
        for (tenant, state), ids in groups.items():
            with catalogue.writing() as indexes:
                for index in indexes:
                    index.remove(tenant, ids)
            if state == "removed":
                store.mark_swept(tenant, ids, time.time() + TASK_LIMIT_SECONDS)
            else:
                store.delete(tenant, ids)


def backlog(database: Database) -> tuple[Sequence[tuple[str, bool, int]], float]:
    """The tasks left, by stage and lane, and the age in seconds of the oldest unfinished job."""
    lanes = tasks.c.stage, tasks.c.is_bulk
    oldest = select(func.min(jobs.c.created_at)).where(
        jobs.c.finished_at.is_(None), jobs.c.subject.is_(None)
    )
    with database.reading() as connection:
        rows = connection.execute(select(*lanes, func.count()).group_by(*lanes))
        depths = [(stage, is_bulk, count) for stage, is_bulk, count in rows]
        since = connection.scalar(oldest)
    return depths, time.time() - since if since else 0.0
