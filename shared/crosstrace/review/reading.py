"""A stored report, put together again from its ids and spans."""

from dataclasses import replace
from itertools import chain

from sqlalchemy import select

from crosstrace.errors import Conflict, NotFound, SourceRemoved
from crosstrace.jobs.job import Job
from crosstrace.reports.building import build_report
from crosstrace.reports.decisions import Decision, decided
from crosstrace.reports.report import Report
from crosstrace.review.versions import versions_of
from crosstrace.store.schema import decisions
from crosstrace.store.store import Store


def stored_report(store: Store, job: Job, version: int | None = None) -> Report:
    """With nothing hidden. Reviewers' decisions hold for every version."""
    if job.kind == "source":
        raise NotFound("this job adds a source, and has no report")
    if job.status != "succeeded":
        cause = f": {job.error_code}: {job.error_detail}" if job.error_code else ""
        raise Conflict(f"there is no report, since the job's status is {job.status}{cause}")
    versions = versions_of(store.database, job)
    if not 1 <= (version := len(versions) if version is None else version) <= len(versions):
        raise NotFound(f"the report has the versions 1 to {len(versions)}")
    sources = store.sources(job.tenant, job.documents)
    try:
        submission = store.document(job.tenant, job.id)
    except SourceRemoved as error:
        raise NotFound("the submission has been erased") from error
    found = job.found.model_copy(update={"runs": tuple(chain(*versions[:version]))})
    report = build_report(submission, found, sources, job.received_at)
    query = (
        select(decisions.c.decision).where(decisions.c.job == job.id).order_by(decisions.c.serial)
    )
    with store.database.reading() as connection:
        made = list(map(Decision.model_validate_json, connection.scalars(query)))
    return replace(
        decided(report, made),
        id=job.id,
        version=version,
        versions=len(versions),
        is_held=job.is_held,
    )
