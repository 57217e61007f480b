"""Which jobs a key may see."""

from sqlalchemy import ColumnElement, bindparam, select

from crosstrace.errors import Forbidden, NotFound
from crosstrace.jobs.job import JOB_COLUMNS, Job
from crosstrace.jobs.keys import Key, Role
from crosstrace.store.database import Database
from crosstrace.store.schema import jobs

JOBS = select(*JOB_COLUMNS)
_BY_ID = JOBS.where(jobs.c.id == bindparam("id"))


def require(key: Key, role: Role) -> None:
    if not key.may(role):
        raise Forbidden(f"this needs a key with the role {role}")


def visible_to(key: Key) -> ColumnElement[bool]:
    tenants, own = (jobs.c.tenant == key.tenant) & jobs.c.subject.is_(None), jobs.c.key == key.id
    if not key.may(Role.review):
        return tenants & own
    return tenants & (own | jobs.c.assignment.in_(key.assignments)) if key.assignments else tenants


def find_job(database: Database, id_: str) -> Job | None:
    with database.reading() as connection:
        row = connection.execute(_BY_ID, {"id": id_}).first()
    return Job(*row) if row else None


def job_for(database: Database, key: Key, id_: str) -> Job:
    job = find_job(database, id_)
    is_ours = job and job.tenant == key.tenant and not job.subject
    if job and is_ours and (job.key == key.id or key.reviews(job.assignment)):
        return job
    raise NotFound("there is no such job")
