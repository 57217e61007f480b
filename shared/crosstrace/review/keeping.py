"""Records the check of a submission that an embedded run keeps, as a gateway would have."""

import time
from collections import defaultdict
from dataclasses import asdict

from sqlalchemy import insert, select

from crosstrace.documents import Document
from crosstrace.jobs.access import find_job
from crosstrace.jobs.job import Stage
from crosstrace.result import Result
from crosstrace.review.versions import add_versions
from crosstrace.store.database import Database
from crosstrace.store.schema import documents, jobs


def record_check(
    database: Database, tenant: str, id_: str, document: Document, found: Result, fingerprint: str
) -> None:
    """A submission that is checked again gains a version for each source that is new to it."""
    with database.writing() as connection:
        if job := find_job(database, id_):
            new = defaultdict(list)
            for run in found.runs:
                new[id_, run.source].append(run)
            for run in job.found.runs:
                new.pop((id_, run.source), None)
            add_versions(database, tenant, new)
            return
        stored = (documents.c.id == id_) & (documents.c.state == "searchable")
        if received_at := connection.scalar(select(documents.c.received_at).where(stored)):
            row = asdict(document.label) | {
                "id": id_,
                "tenant": tenant,
                "kind": "check",
                "role": "submission",
                "name": document.name,
                "keep": True,
                "kept": id_,
                "request": "",
                "is_bulk": False,
                "fingerprint": fingerprint,
                "method": found.searched and found.searched.method,
                "status": "succeeded",
                "stage": Stage.merge.value,
                "parts": 0,
                "parts_done": 0,
                "result": found.model_dump_json(),
                "created_at": received_at,
                "finished_at": time.time(),
            }
            connection.execute(insert(jobs), row)
