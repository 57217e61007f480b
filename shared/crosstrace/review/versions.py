"""A report gains a version whenever a later submission is found to share text with it.

The first is the job's own result. Each later one adds the runs of one more source.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import insert, select, update

from crosstrace.documents import Pair, Run
from crosstrace.jobs.job import Job
from crosstrace.result import Result
from crosstrace.store.database import Database
from crosstrace.store.lists import among
from crosstrace.store.schema import additions, jobs


def versions_of(database: Database, job: Job) -> list[tuple[Run, ...]]:
    """The runs that each version adds."""
    first = job.found.runs
    query = select(additions.c.source, additions.c.result).where(additions.c.job == job.id)
    with database.reading() as connection:
        rows = connection.execute(query.order_by(additions.c.serial)).all()
    # Two that were checked at the same moment have each found the other by themselves.
    known = {run.source for run in first}
    return [
        first,
        *(Result.model_validate_json(r).runs for source, r in rows if source not in known),
    ]


def tell_the_others(database: Database, tenant: str, kept: str, runs: Iterable[Run]) -> None:
    """Shows the kept submission in the reports of those that it has matched."""
    mirrored = defaultdict(list)
    for run in runs:
        if run.relation in ("peer", "draft", "own"):
            mirrored[run.source].append(_mirrored(run, kept))
    add_versions(database, tenant, {(id_, kept): found for id_, found in mirrored.items()})


def add_versions(
    database: Database, tenant: str, runs: Mapping[tuple[str, str], Sequence[Run]]
) -> None:
    """By kept submission and source. A source that a report has already is not added again."""
    if not runs:
        return
    concerned = (jobs.c.tenant == tenant) & among(jobs.c.kept, {kept for kept, _ in runs})
    # In the order in which workers lock jobs. The lock also keeps each job's versions in order.
    lock = select(jobs.c.id, jobs.c.kept).where(concerned).order_by(jobs.c.id)
    with database.writing() as connection:
        jobs_of = defaultdict(list)
        for id_, kept in connection.execute(lock.with_for_update(key_share=True)):
            jobs_of[kept].append(id_)
        had = select(additions.c.job, additions.c.source).where(
            among(additions.c.job, [id_ for ids in jobs_of.values() for id_ in ids]),
            among(additions.c.source, {source for _, source in runs}),
        )
        known = {(id_, source) for id_, source in connection.execute(had)}
        rows = [
            {
                "job": id_,
                "source": source,
                "result": Result(runs=tuple(found)).model_dump_json(),
                "added_at": time.time(),
            }
            for (kept, source), found in runs.items()
            for id_ in jobs_of[kept]
            if (id_, source) not in known
        ]
        if rows:
            connection.execute(insert(additions), rows)
            connection.execute(
                update(jobs).where(among(jobs.c.id, {row["job"] for row in rows})).values(REVISED)
            )


#: For a job whose report has changed.
REVISED = {"summary": None, "revision": jobs.c.revision + 1}


def _mirrored(run: Run, source: str) -> Run:
    return replace(
        run,
        source=source,
        extent=Pair(*run.extent[::-1]),
        language=run.source_language,
        source_language=run.language,
        pairs=tuple(sorted(Pair(*pair[::-1]) for pair in run.pairs)),
        has_marks=run.has_marks[::-1],
        copied=(run.extent.source,) if run.is_verbatim else (),
    )
