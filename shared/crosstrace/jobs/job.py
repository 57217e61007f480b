"""Jobs, their tasks, and the queue that tasks wait in."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Protocol

from crosstrace.documents import Label, Role
from crosstrace.methods import Methods
from crosstrace.result import Result
from crosstrace.store.schema import jobs


class Stage(StrEnum):
    extraction = "extraction"
    language_id = "language_id"
    translation = "translation"
    indexing = "indexing"
    retrieval = "retrieval"
    classification = "classification"
    merge = "merge"


Kind = Literal["source", "check", "comparison"]
#: Jobs that the service gives itself, and that no key sees.
Errand = Literal["analysis", "translation"]
Status = Literal["queued", "running", "succeeded", "failed"]

# About how much of a job's time has gone when it reaches a stage.
_REACHED = {"language_id": 0.02, "translation": 0.05, "indexing": 0.08, "merge": 0.99}
_PARTS_BEGIN = 0.1


@dataclass(frozen=True)
class Job:
    serial: int
    id: str
    tenant: str
    key: str | None
    batch: str | None
    kind: Kind | Errand
    method: str
    subject: str | None
    name: str
    title: str | None
    author: str | None
    url: str | None
    assignment: str | None
    role: Role
    keep: bool
    kept: str | None
    is_held: bool
    request: str
    webhook_url: str | None
    is_bulk: bool
    fingerprint: str
    status: Status
    stage: str
    parts: int
    parts_done: int
    error_code: str | None
    error_detail: str | None
    result: str | None
    created_at: float
    finished_at: float | None

    @property
    def documents(self) -> tuple[str, ...]:
        """The id of its source or submission, and then that of a comparison's source."""
        return (self.id, derived_id(self.id)) if self.kind == "comparison" else (self.id,)

    @property
    def label(self) -> Label:
        return Label(self.title, self.author, self.url, self.assignment)

    @property
    def received_at(self) -> datetime:
        return datetime.fromtimestamp(self.created_at, UTC)

    @property
    def found(self) -> Result:
        return Result.model_validate_json(self.result or "{}")

    @property
    def progress(self) -> float:
        if self.status == "succeeded":
            return 1
        if self.stage in (Stage.retrieval, Stage.classification):
            return _PARTS_BEGIN + (_REACHED["merge"] - _PARTS_BEGIN) * self.parts_done / self.parts
        return _REACHED.get(self.stage, 0)


JOB_COLUMNS = [jobs.c[field.name] for field in fields(Job)]


def job_fingerprint(methods: Methods, name: str) -> str:
    """A worker whose settings give another would find too little, and refuses the job."""
    return f"{methods.models.fingerprint} {methods[name].analysis}".strip()


def derived_id(*traits: Any) -> str:
    return hashlib.sha256(repr(traits).encode()).hexdigest()[:16]


class Task(NamedTuple):
    job: str
    stage: str
    part: int
    is_bulk: bool


#: Tasks of one stage and lane, which one worker takes together.
Message = Sequence[Task]


class Queue(Protocol):
    """Two lanes for each stage, each first in, first out. It may lose or repeat a message."""

    def send(self, message: Message) -> None: ...

    def depths(self) -> Mapping[tuple[str, bool], int]:
        """The messages waiting, by stage and by whether the lane is the bulk one."""
