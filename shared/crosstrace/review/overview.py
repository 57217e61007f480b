"""Many checks at a glance: a list, and an assignment with who shares text with whom."""

import time
from collections import defaultdict
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, func, select, update

from crosstrace.errors import NotFound
from crosstrace.jobs.access import visible_to
from crosstrace.jobs.job import JOB_COLUMNS, Job, Status
from crosstrace.jobs.keys import Key, Role
from crosstrace.review.discretion import pseudonym
from crosstrace.review.reading import stored_report
from crosstrace.store.schema import jobs
from crosstrace.store.store import Store

# Each submission's links to those that it shares most with. A text that a whole year handed in
# would otherwise make millions.
_MOST_LINKS = 50
_AT_ONCE = 100


class Figures(BaseModel):
    similarity: float
    complete: bool
    flags: int
    language: str
    versions: int


class _Summary(Figures):
    """Stored with the job until its report changes."""

    #: For each other author's submission, its share and whether any of that is translated.
    peers: dict[str, tuple[float, bool]]


class Check(BaseModel):
    id: str
    name: str
    author: str | None
    assignment: str | None
    received_at: datetime
    status: Status
    progress: float
    error: str | None
    is_kept: bool
    is_held: bool
    figures: Figures | None = Field(description="Once the check has succeeded.")


class Link(BaseModel):
    """Two checks that share text. It does not say who took it from whom."""

    checks: tuple[str, str]
    shares: tuple[float, float] = Field(description="Of the text of each.")
    is_translated: bool


class Assignment(BaseModel):
    name: str
    checks: list[Check]
    links: list[Link]


def checks(
    store: Store, key: Key, before: int | None, limit: int | None, blind: bool
) -> list[Check]:
    chosen = visible_to(key) & (jobs.c.serial < before) if before else visible_to(key)
    return [_check(job, summary, key, blind) for job, summary in _summarised(store, chosen, limit)]


def assignments(store: Store, key: Key) -> dict[str, int]:
    named = visible_to(key) & (jobs.c.kind == "check") & jobs.c.assignment.is_not(None)
    count = func.count(func.coalesce(jobs.c.kept, jobs.c.id).distinct())
    query = select(jobs.c.assignment, count).where(named).group_by(jobs.c.assignment)
    with store.database.reading() as connection:
        return dict(sorted((name, number) for name, number in connection.execute(query)))


def assignment(store: Store, key: Key, name: str, blind: bool) -> Assignment:
    """A submission that was sent again is shown once, with its latest check."""
    found = _summarised(store, visible_to(key) & (jobs.c.assignment == name), None)
    if not found:
        raise NotFound("no check belongs to this assignment")
    latest = {job.kept or job.id: (job, summary) for job, summary in reversed(found)}
    shares: dict[tuple[str, str], dict[str, tuple[float, bool]]] = defaultdict(dict)
    for job, summary in latest.values():
        for peer, share in summary.peers.items() if summary else ():
            if peer in latest:
                one, other = sorted((job.id, latest[peer][0].id))
                shares[one, other][job.id] = share
    links = [
        Link(
            checks=(one, other),
            shares=(sides.get(one, (0,))[0], sides.get(other, (0,))[0]),
            is_translated=any(is_translated for _, is_translated in sides.values()),
        )
        for (one, other), sides in shares.items()
    ]
    listed = [_check(job, summary, key, blind) for job, summary in latest.values()]
    return Assignment(
        name=name, checks=listed, links=sorted(links, key=lambda link: -max(link.shares))
    )


def summarise_recent(store: Store) -> None:
    """Ahead of the first look at a large assignment, which would otherwise take seconds."""
    is_recent = jobs.c.finished_at > time.time() - 86_400
    is_due = (jobs.c.status == "succeeded") & jobs.c.summary.is_(None)
    _summarised(store, is_recent & is_due & jobs.c.assignment.is_not(None), _AT_ONCE)


def _summarised(
    store: Store, chosen: ColumnElement[bool], limit: int | None
) -> list[tuple[Job, _Summary | None]]:
    """Newest first."""
    query = select(jobs.c.summary, jobs.c.revision, *JOB_COLUMNS).where(
        chosen, jobs.c.kind != "source"
    )
    with store.database.reading() as connection:
        rows = connection.execute(query.order_by(jobs.c.serial.desc()).limit(limit)).all()
    found: list[tuple[Job, _Summary | None]] = []
    for stored, revision, *columns in rows:
        job = Job(*columns)
        if stored or job.status != "succeeded":
            found.append((job, stored and _Summary.model_validate_json(stored)))
        elif summary := _summarise(store, job, revision):
            found.append((job, summary))
    return found


def _summarise(store: Store, job: Job, revision: int) -> _Summary | None:
    try:
        report = stored_report(store, job)
    except NotFound:
        return None
    translated = {m.source.id for m in report.matches if m.kind == "translation" and not m.excluded}
    peers = [each for each in report.sources if each.relation == "peer" and each.share]
    summary = _Summary(
        similarity=report.similarity,
        complete=report.complete,
        flags=len(report.flags),
        language=report.language,
        versions=report.versions,
        peers={each.id: (each.share, each.id in translated) for each in peers[:_MOST_LINKS]},
    )
    unchanged = update(jobs).where(jobs.c.id == job.id, jobs.c.revision == revision)
    with store.database.writing() as connection:
        connection.execute(unchanged.values(summary=summary.model_dump_json()))
    return summary


def _check(job: Job, summary: _Summary | None, key: Key, blind: bool) -> Check:
    return Check(
        id=job.id,
        name=pseudonym(job.id) if blind else job.name,
        author=None if blind else job.author,
        assignment=job.assignment,
        received_at=job.received_at,
        status=job.status,
        progress=round(job.progress, 3),
        error=job.error_code and f"{job.error_code}: {job.error_detail}",
        is_kept=job.keep,
        is_held=job.is_held and key.may(Role.review),
        figures=summary and Figures(**dict(summary)),
    )
