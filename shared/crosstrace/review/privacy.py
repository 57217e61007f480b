"""The ways in which a document goes: removal, erasure and retention. A hold stops each."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from crosstrace.catalogue import Catalogue
from crosstrace.errors import Cancelled, Held, InvalidInput, NotFound, Unwritable
from crosstrace.jobs.access import JOBS, require
from crosstrace.jobs.endings import end_jobs
from crosstrace.jobs.job import Job
from crosstrace.jobs.keys import Key, Role, own_key
from crosstrace.jobs.sweeper import sweep_index
from crosstrace.methods import Method
from crosstrace.reports.decisions import Decision
from crosstrace.review import audit
from crosstrace.review.versions import REVISED, versions_of
from crosstrace.store.lists import among
from crosstrace.store.schema import decisions, documents, jobs, tenants, uploads

#: Where no retention is set, a check that is not kept goes after this long. A kept one stays.
UNKEPT_DAYS = 180
_AT_ONCE = 1000
_NO_LABEL = {"name": "", "title": None, "author": None, "url": None}


class Privacy:
    def __init__(
        self, catalogue: Catalogue, key: Key, method: Method, usual_days: float | None
    ) -> None:
        self._catalogue, self._key = catalogue, key
        self._method, self._usual_days = method, usual_days
        self._store, self._database = catalogue.store, catalogue.store.database

    def remove(self, ids: Collection[str]) -> None:
        """All or none. An import that is still running is named by its job's id."""
        require(self._key, Role.admin)
        with self._deleting() as (connection, held):
            its_jobs = self._jobs(connection, among(jobs.c.id, ids) & (jobs.c.kind == "source"))
            imports = [job.id for job in its_jobs]
            stored = self._store.sources(self._key.tenant, imports).describe(ids)
            if set(ids) - set(stored) - {job.id for job in its_jobs if not job.finished_at}:
                raise NotFound("there is no such source")
            self._refuse_held(held, ids)
            # An import's job stays, without the name, for whoever is polling it.
            end_jobs(connection, imports, Cancelled("the source was removed"))
            connection.execute(delete(uploads).where(among(uploads.c.job, imports)))
            connection.execute(update(jobs).where(among(jobs.c.id, imports)).values(_NO_LABEL))
            checks = self._jobs(connection, among(jobs.c.kept, ids))
            self._refuse_held(held, [job.id for job in checks])
            self._forget(connection, checks, ids, "removed")

    def erase(self, author: str) -> list[str]:
        """All that has this author, but for what a hold covers: that is then raised as `Held`.

        Returns the ids that have gone.
        """
        require(self._key, Role.admin)
        if not (author := " ".join(author.split())):
            raise InvalidInput("name the author to erase")
        with self._deleting() as (connection, held):
            theirs = self._jobs(connection, jobs.c.author == author)
            written = (documents.c.tenant == self._key.tenant) & (documents.c.author == author)
            ids = {
                *connection.scalars(select(documents.c.id).where(written)),
                *(j.id for j in theirs),
            }
            gone = sorted(ids - held.keys())
            self._forget(connection, [job for job in theirs if job.id not in held], gone, "erased")
        sweep_index(self._catalogue)
        self._catalogue.expunge(self._method)
        if not self._database.scrub():
            raise Unwritable(
                "erased, but a program that is reading library.sqlite keeps the text in its log; "
                "close that, and erase again"
            )
        self._refuse_held(held, ids, f"{len(gone)} erased, but ")
        return gone

    def retention(self) -> float | None:
        """The days from the end of a check until it is deleted, if any are set."""
        query = select(tenants.c.retention_days).where(tenants.c.name == self._key.tenant)
        with self._database.reading() as connection:
            return connection.scalar(query) or self._usual_days

    def set_retention(self, days: float | None) -> None:
        require(self._key, Role.admin)
        if days is not None and not 0 < days <= 36_500:
            raise InvalidInput("the retention must be more than 0 days, and at most 36,500")
        with self._deleting() as (connection, _):
            connection.execute(delete(tenants).where(tenants.c.name == self._key.tenant))
            connection.execute(insert(tenants).values(name=self._key.tenant, retention_days=days))
            detail = f"{days:g} days" if days else "default"
            audit.record(self._database, self._key, "set_retention", [""], detail)

    def expire(self) -> None:
        """Deletes old jobs with their submissions and reports. Sources and templates stay."""
        days = self.retention()
        is_old = jobs.c.finished_at < time.time() - (days or UNKEPT_DAYS) * 86_400
        is_old = is_old if days else is_old & (jobs.c.kept.is_(None))
        with self._database.reading() as connection:
            if not self._jobs(connection, is_old, 1):
                return
        is_done = (jobs.c.kind == "source") & (jobs.c.status == "succeeded")
        while True:
            with self._deleting() as (connection, held):
                connection.execute(
                    delete(jobs).where(jobs.c.tenant == self._key.tenant, is_old, is_done)
                )
                old = self._jobs(connection, is_old & ~among(jobs.c.id, held), _AT_ONCE)
                self._forget(connection, old, [], "expired")
            if len(old) < _AT_ONCE:
                return

    def audit_log(
        self, subject: str | None = None, after: int | None = None, limit: int | None = None
    ) -> list[audit.Entry]:
        require(self._key, Role.admin)
        return audit.entries(self._database, self._key.tenant, subject, after, limit)

    @contextmanager
    def _deleting(self) -> Iterator[tuple[Connection, dict[str, str]]]:
        """With the ids that are held, and for each a check that holds it."""
        with self._database.writing() as connection:
            self._database.take_turn(f"holds {self._key.tenant}")
            held: dict[str, str] = {}
            for job in self._jobs(connection, jobs.c.is_held):
                cited = (run.source for runs in versions_of(self._database, job) for run in runs)
                held |= dict.fromkeys((*job.documents, job.kept or job.id, *cited), job.id)
            yield connection, held
        self._database.scrub()

    def _jobs(
        self, connection: Connection, chosen: ColumnElement[bool], limit: int | None = None
    ) -> list[Job]:
        query = JOBS.where(jobs.c.tenant == self._key.tenant, chosen).limit(limit)
        return [Job(*row) for row in connection.execute(query)]

    def _forget(
        self,
        connection: Connection,
        gone: list[Job],
        sources: Collection[str],
        action: audit.Action,
    ) -> None:
        """Other people's reports hold only ids and spans, so they lose the text with this."""
        tenant, job_ids = self._key.tenant, [job.id for job in gone]
        # Jobs first: a worker that is saving a document holds its job until it has done so.
        connection.execute(delete(jobs).where(among(jobs.c.id, job_ids)))
        indexed = {*sources, *(job.id for job in gone if job.keep or job.kind == "source")}
        self._store.delete(tenant, {id_ for job in gone for id_ in job.documents} - indexed)
        self._store.remove(tenant, indexed)
        # A note on a match may well quote its source, or name its author.
        noted = select(decisions.c.serial, decisions.c.decision).where(
            among(decisions.c.source, indexed)
        )
        for serial, stored in connection.execute(noted).all():
            silent = Decision.model_validate_json(stored).model_copy(update={"note": None})
            connection.execute(
                update(decisions)
                .where(decisions.c.serial == serial)
                .values(decision=silent.model_dump_json())
            )
        if indexed:
            summarised = (jobs.c.tenant == tenant) & jobs.c.summary.is_not(None)
            connection.execute(update(jobs).where(summarised).values(REVISED))
        audit.record(self._database, self._key, action, sorted({*sources, *job_ids}))

    @staticmethod
    def _refuse_held(held: dict[str, str], ids: Collection[str], but: str = "") -> None:
        if holders := sorted({held[id_] for id_ in ids if id_ in held}):
            count = sum(id_ in held for id_ in ids)
            raise Held(
                f"{but}{count} kept by the hold on the check {', '.join(holders)}; release it first"
            )


def expire_everywhere(catalogue: Catalogue, method: Method, usual_days: float | None) -> None:
    with catalogue.store.database.reading() as connection:
        names = list(connection.scalars(select(jobs.c.tenant).distinct()))
    for name in names:
        Privacy(catalogue, own_key(name, "retention"), method, usual_days).expire()
