"""The bodies of the gateway's answers."""

from datetime import UTC, datetime
from typing import Generic, Literal, Self, TypeVar, cast

from pydantic import BaseModel, Field

from crosstrace.jobs.job import Job, Kind, Stage, Status
from crosstrace.jobs.keys import Key, Role
from crosstrace.layout import FlagKind
from crosstrace.reports.json_format import placed_as_dict
from crosstrace.reports.report import Kind as MatchKind
from crosstrace.reports.report import Passage, Rule, SourcePassage, SourceShare
from crosstrace.result import Searched
from crosstrace.review.discretion import pseudonym

_Item = TypeVar("_Item")


class Range(BaseModel):
    start: int
    end: int


class UncheckedRange(Range):
    reason: str
    detail: str
    pages: list[int]


class FlagView(Range):
    kind: FlagKind
    detail: str
    pages: list[int]


class JobError(BaseModel):
    code: str
    detail: str


class JobView(BaseModel):
    id: str
    status: Status
    kind: Kind
    method: str
    name: str
    assignment: str | None
    stage: Stage | None = Field(description="Where the job is, or where it failed.")
    progress: float = Field(ge=0, le=1)
    error: JobError | None
    batch: str | None
    source_id: str | None = Field(description="An import's source: its own, or an equal one.")
    unchecked: list[UncheckedRange] = Field(
        description="Pages that were not read, and text in a language that cannot be matched."
    )
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, job: Job, key: Key) -> Self:
        found = job.found
        return cls(
            id=job.id,
            status=job.status,
            kind=cast(Kind, job.kind),
            method=job.method,
            name=pseudonym(job.id) if key.is_blind and job.role == "submission" else job.name,
            assignment=job.assignment,
            stage=None if job.status == "succeeded" else Stage(job.stage),
            progress=round(job.progress, 3),
            error=JobError(code=job.error_code, detail=job.error_detail or "")
            if job.error_code
            else None,
            batch=job.batch,
            source_id=found.source if job.kind == "source" else None,
            unchecked=[UncheckedRange(**placed_as_dict(each)) for each in found.unchecked],
            created_at=job.received_at,
            finished_at=datetime.fromtimestamp(job.finished_at, UTC) if job.finished_at else None,
        )


class BatchView(BaseModel):
    id: str
    total: int
    queued: int = 0
    running: int = 0
    succeeded: int = 0
    failed: int = 0
    progress: float = Field(description="The share of the jobs that have ended.")

    @classmethod
    def of(cls, id_: str, counts: dict[Status, int]) -> Self:
        total, ended = sum(counts.values()), counts.get("succeeded", 0) + counts.get("failed", 0)
        return cls.model_validate({"id": id_, "total": total, "progress": ended / total, **counts})


class AcceptedBatch(BaseModel):
    id: str
    jobs: list[JobView]


class Page(BaseModel, Generic[_Item]):
    items: list[_Item]
    next: str | None = Field(description="Pass this as `after` for the next page; null at the end.")


class Limits(BaseModel):
    file_bytes: int
    request_bytes: int
    characters: int
    pages: int
    fewest_words: int
    batch_files: int
    requests_per_minute: int
    queued_jobs: int
    formats: list[str]
    languages: list[str] = Field(description="Those that can be matched across.")
    measured_languages: list[str]


class KeyView(BaseModel):
    tenant: str
    holder: str
    role: Role
    assignments: list[str] = Field(description="If there are any, the only ones that it reaches.")
    is_blind: bool


class AssignmentName(BaseModel):
    name: str
    checks: int


class TranslationState(BaseModel):
    is_ready: bool


class AlignedPair(BaseModel):
    submission: Range
    source: Range


class MatchView(BaseModel):
    id: str
    kind: MatchKind
    confidence: float
    excluded: Rule | Literal["reviewer"] | None
    rules: list[Rule]
    note: str | None
    submission: Passage
    source: SourcePassage
    pairs: list[AlignedPair]


class ReportView(BaseModel):
    """The same as `crosstrace check --format json` prints."""

    id: str
    version: int
    versions: int
    is_held: bool
    name: str
    author: str | None
    assignment: str | None
    received_at: datetime
    language: str
    sha256: str
    characters: int
    similarity: float
    excluded_share: float
    complete: bool
    unchecked: list[UncheckedRange]
    flags: list[FlagView]
    sources: list[SourceShare]
    matches: list[MatchView]
    rules_off: list[Rule]
    small_words: int
    searched: Searched
    translation_model: str | None
    text: str
