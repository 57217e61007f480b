"""What a key's holder can do with stored reports."""

import time
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection, insert, select, update

from crosstrace.errors import NotFound
from crosstrace.jobs.access import job_for, require
from crosstrace.jobs.job import Job
from crosstrace.jobs.keys import Key, Role
from crosstrace.reports.decisions import Decision
from crosstrace.reports.report import Report
from crosstrace.review import audit
from crosstrace.review.discretion import blinded, withheld, without_notes
from crosstrace.review.overview import Assignment, Check, assignment, assignments, checks
from crosstrace.review.reading import stored_report
from crosstrace.review.versions import REVISED
from crosstrace.store.lists import among
from crosstrace.store.schema import decisions, jobs
from crosstrace.store.store import Store


class Cases:
    def __init__(self, store: Store, key: Key) -> None:
        self._store, self._database, self._key = store, store.database, key

    def report(
        self, id_: str, version: int | None = None, blind: bool = False, export: str | None = None
    ) -> Report:
        """The latest version, unless one is named. `export` is the format, for the audit log."""
        job = job_for(self._database, self._key, id_)
        report = self._shown(stored_report(self._store, job, version), blind)
        detail = ", ".join(filter(None, [f"version {report.version}", export, "blind" * blind]))
        audit.record(self._database, self._key, "exported" if export else "viewed", [id_], detail)
        return report

    def decide(self, id_: str, decision: Decision) -> Report:
        """Returns the report as it then stands."""
        job = self._reviewed(id_)
        matches, subject = (
            stored_report(self._store, job).matches,
            decision.match or decision.source,
        )
        if subject and not any(subject in (match.id, match.source.id) for match in matches):
            raise NotFound("the report has no such match or source")
        row = {"job": id_, "source": decision.source_id, "made_at": time.time()}
        action: audit.Action = "excluded" if decision.excluded else "included"
        with self._database.writing() as connection:
            self._change(connection, id_, REVISED)
            connection.execute(insert(decisions), row | {"decision": decision.model_dump_json()})
            audit.record(self._database, self._key, action, [id_], decision.subject)
        return self._shown(stored_report(self._store, job), blind=False)

    def hold(self, id_: str, is_held: bool = True) -> None:
        """While it is held, neither it nor any source that it cites can be removed in any way."""
        job = self._reviewed(id_)
        if job.kind == "source":
            raise NotFound("this job adds a source, and has no report")
        with self._database.writing() as connection:
            self._database.take_turn(f"holds {job.tenant}")
            self._change(connection, id_, {"is_held": is_held})
            audit.record(self._database, self._key, "held" if is_held else "released", [id_])

    def checks(
        self, after: str | None = None, limit: int | None = None, blind: bool = False
    ) -> list[Check]:
        """Newest first."""
        before = job_for(self._database, self._key, after).serial if after else None
        return checks(self._store, self._key, before, limit, blind or self._key.is_blind)

    def assignments(self) -> dict[str, int]:
        """Each with its number of checks."""
        require(self._key, Role.review)
        return assignments(self._store, self._key)

    def assignment(self, name: str, blind: bool = False, export: str | None = None) -> Assignment:
        require(self._key, Role.review)
        found = assignment(self._store, self._key, name, blind or self._key.is_blind)
        audit.record(
            self._database, self._key, "exported" if export else "viewed", [name], "assignment"
        )
        return found

    def _reviewed(self, id_: str) -> Job:
        job = job_for(self._database, self._key, id_)
        require(self._key, Role.review)
        return job

    def _shown(self, report: Report, blind: bool) -> Report:
        key = self._key
        if not key.may(Role.review):
            # Anyone can name any author, so being the same author is not enough.
            own = {m.source.id for m in report.matches if m.source.relation in ("draft", "own")}
            sent = select(jobs.c.id).where(among(jobs.c.id, own), jobs.c.key == key.id)
            with self._database.reading() as connection:
                ids = set(connection.scalars(sent)) if own else set()
            report = without_notes(withheld(replace(report, is_held=False), lambda s: s.id in ids))
        elif key.assignments:
            report = withheld(report, lambda source: key.reaches(source.assignment))
        return blinded(report) if blind or key.is_blind else report

    @staticmethod
    def _change(connection: Connection, id_: str, values: Mapping[str, object]) -> None:
        if not connection.execute(update(jobs).where(jobs.c.id == id_).values(values)).rowcount:
            raise NotFound("the submission has been erased")
