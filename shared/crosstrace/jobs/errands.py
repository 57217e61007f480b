"""Jobs that the service gives itself: a source for a method's own index, or a report's translation.

An errand holds only the id of its subject, and is deleted once it has been seen to succeed.
"""

import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, func, insert, select

from crosstrace import own_indexes
from crosstrace.errors import Conflict, DamagedLibrary, NotReady, Unavailable
from crosstrace.indexes.protocol import Index
from crosstrace.jobs.access import find_job, job_for, require
from crosstrace.jobs.job import (
    Errand,
    Job,
    Message,
    Queue,
    Stage,
    Task,
    derived_id,
    job_fingerprint,
)
from crosstrace.jobs.keys import Key, Role
from crosstrace.jobs.tasks import add_tasks, send_after_commit
from crosstrace.methods import Method, Methods
from crosstrace.review.reading import stored_report
from crosstrace.store.analyses import Analyses
from crosstrace.store.schema import documents, jobs
from crosstrace.store.store import Store

# For each tenant and method. More would only make imports wait behind them in the bulk lanes.
_AT_ONCE = 32
_FRESH_SECONDS = 10


def analyses_of(tenant: str, method: str) -> ColumnElement[bool]:
    return (jobs.c.subject > "") & (jobs.c.tenant == tenant) & (jobs.c.method == method)


def send_analyses(store: Store, queue: Queue, methods: Methods) -> None:
    """Starts errands for the sources that each enabled method's index lacks."""
    for tenant, name, analysis in own_indexes.enabled(store):
        ours = analyses_of(tenant, name)
        unsent = select(documents.c.id).where(
            Analyses(store.database, tenant, analysis).is_lacking,
            ~select(1).where(ours, jobs.c.subject == documents.c.id).exists(),
        )
        running = select(func.count()).where(ours, jobs.c.finished_at.is_(None))
        with store.database.writing() as connection:
            store.database.take_turn(f"methods {tenant}")
            connection.execute(delete(jobs).where(ours, jobs.c.status == "succeeded"))
            if not own_indexes.is_enabled(store, tenant, methods[name]):
                continue
            room = max(_AT_ONCE - connection.execute(running).scalar_one(), 0)
            ids = connection.scalars(unsent.limit(room)).all()
            messages = _start(store, methods, "analysis", tenant, name, ids)
        send_after_commit(queue, messages)


def failure(store: Store, tenant: str, method: Method) -> str | None:
    """Why a source that the method's index lacks could not be analysed."""
    query = select(documents.c.id, jobs.c.error_code, jobs.c.error_detail).where(
        analyses_of(tenant, method.name),
        jobs.c.status == "failed",
        jobs.c.subject == documents.c.id,
        Analyses(store.database, tenant, method.analysis).is_lacking,
    )
    with store.database.reading() as connection:
        row = connection.execute(query.limit(1)).first()
    return "source {}: {}: {}".format(*row) if row else None


def require_ready(store: Store, index: Index, job: Job, method: Method) -> None:
    """A kept check also waits for later sources, one of which may have been checked without it."""
    if not own_indexes.is_enabled(store, job.tenant, method):
        raise Conflict(f"the method {method.name} is no longer enabled")
    analyses = Analyses(store.database, job.tenant, method.analysis)
    until = time.time() if job.keep else job.created_at
    awaited = select(documents.c.id).where(analyses.is_lacking, documents.c.received_at <= until)
    with store.database.reading() as connection:
        is_waiting = connection.scalar(awaited.limit(1))
    if is_waiting and (cause := failure(store, job.tenant, method)):
        raise Conflict(f"the index of {method.name} is not whole ({cause}); enable it again")
    if is_waiting:
        raise NotReady(f"the index of {method.name} is being built")
    try:
        own_indexes.verify(index, analyses)
    except DamagedLibrary as error:
        raise Unavailable(str(error)) from error


def request_translation(store: Store, queue: Queue, methods: Methods, key: Key, id_: str) -> bool:
    """Whether the passages of the check's report have been translated. If not, they will be."""
    check = job_for(store.database, key, id_)
    require(key, Role.review)
    errand = find_job(store.database, derived_id("translation", "default", id_))
    if errand and errand.finished_at:
        with store.database.writing() as connection:
            connection.execute(delete(jobs).where(jobs.c.id == errand.id))
        if errand.error_code:
            raise Conflict(f"there is no translation: {errand.error_detail}")
        # One that nobody waited for may be older than the report's latest version.
        if errand.finished_at > time.time() - _FRESH_SECONDS:
            return True
    if not errand or errand.finished_at:
        stored_report(store, check)
        with store.database.writing():
            store.database.take_turn(f"methods {key.tenant}")
            is_new = not find_job(store.database, derived_id("translation", "default", id_))
            messages = _start(store, methods, "translation", key.tenant, "default", [id_] * is_new)
        send_after_commit(queue, messages)
    return False


def _start(
    store: Store, methods: Methods, kind: Errand, tenant: str, method: str, subjects: Sequence[str]
) -> list[Message]:
    is_bulk = kind == "analysis"
    stage = (Stage.language_id if is_bulk else Stage.translation).value
    same = {
        "tenant": tenant,
        "kind": kind,
        "method": method,
        "name": "",
        "role": "reference",
        "keep": False,
        "request": "",
        "is_bulk": is_bulk,
        "fingerprint": job_fingerprint(methods, method),
        "status": "running",
        "stage": stage,
        "parts": 0,
        "parts_done": 0,
        "created_at": time.time(),
    }
    ids = {derived_id(kind, method, subject): subject for subject in subjects}
    with store.database.writing() as connection:
        if ids:
            connection.execute(insert(jobs), [same | {"id": i, "subject": ids[i]} for i in ids])
        return add_tasks(connection, [{Task(id_, stage, 0, is_bulk): b""} for id_ in ids])
