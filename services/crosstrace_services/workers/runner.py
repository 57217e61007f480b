"""Runs any stage's tasks: claims them, keeps their leases, and decides what a failure means."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from crosstrace.errors import (
    CrosstraceError,
    InternalError,
    ModelUnavailable,
    NotReady,
    OutdatedIndex,
    SourceRemoved,
    Unavailable,
    Unwritable,
    WorkerLost,
)
from crosstrace.jobs.job import Job, Message, Stage, job_fingerprint
from crosstrace.jobs.tasks import LEASE_SECONDS, Claim, Outcome
from crosstrace.methods import OWN_INDEX
from crosstrace_services import metrics
from crosstrace_services.workers import (
    classification,
    errands,
    extraction,
    indexing,
    language_id,
    merge,
    retrieval,
    translation,
)
from crosstrace_services.workers.bench import Bench

log = logging.getLogger(__name__)

Work = Callable[[Claim, Bench], Outcome]
WORK: Mapping[str, Work] = {
    Stage.extraction: extraction.work,
    Stage.language_id: language_id.work,
    Stage.translation: translation.work,
    Stage.indexing: indexing.work,
    Stage.retrieval: retrieval.work,
    Stage.classification: classification.work,
    Stage.merge: merge.work,
}

_ATTEMPTS = 3
# These say nothing about the document, so they use up none of its attempts.
_OUTAGES = (Unavailable, Unwritable, ModelUnavailable, SourceRemoved)
_RETRY_SECONDS = 2
# During an outage a worker would otherwise spin through its whole queue.
_OUTAGE_PAUSE = 0.5


class Runner:
    def __init__(self, bench: Bench, work: Mapping[str, Work] = WORK) -> None:
        self._bench, self._tasks, self._work = bench, bench.tasks, work
        self._held: set[Claim] = set()
        self._renewing = threading.Lock()
        threading.Thread(target=self._renew_leases, daemon=True).start()

    def run(self, message: Message) -> None:
        """Never raises. Whatever cannot be recorded now, the sweeper sends again."""
        claims: list[Claim] = []
        try:
            claims = self._tasks.claim(message)
            self._held.update(claims)
            self._run(claims)
        except Exception:
            about = {"job": message[0].job, "stage": message[0].stage}
            log.warning("the task could not be recorded", extra=about, exc_info=True)
            metrics.TASKS.labels(message[0].stage, "retried").inc()
            time.sleep(_OUTAGE_PAUSE)
        finally:
            self._held.difference_update(claims)

    def _run(self, claims: list[Claim]) -> None:
        start, outcomes = time.perf_counter(), {}
        for claim in claims:
            with self._failures_handled([claim]):
                outcomes[claim] = self._attempt(claim)
        if outcomes:
            with self._failures_handled(list(outcomes)):
                _count_jobs(self._tasks.finish(outcomes))
                seconds = (time.perf_counter() - start) / len(claims)
                for claim in outcomes:
                    metrics.TASK_SECONDS.labels(claim.task.stage).observe(seconds)
                    _count_task(claim, "done", seconds=round(seconds, 3))

    def _attempt(self, claim: Claim) -> Outcome:
        if claim.attempt > _ATTEMPTS:
            raise WorkerLost(
                f"this document stopped the {claim.task.stage} worker {_ATTEMPTS} times"
            )
        job = claim.job
        if job.fingerprint != job_fingerprint(self._bench.methods, job.method):
            raise OutdatedIndex(
                "a gateway of another version or settings accepted this job; retry it"
            )
        return (errands.work if job.subject else self._work[claim.task.stage])(claim, self._bench)

    @contextmanager
    def _failures_handled(self, claims: list[Claim]) -> Iterator[None]:
        try:
            yield
        except NotReady as cause:
            for claim in claims:
                self._postpone(claim, cause, counts=False)
        except _OUTAGES as outage:
            # A model that only some jobs need may never have been set up, so those are told.
            job = claims[0].job
            if isinstance(outage, ModelUnavailable) and (job.subject or job.method in OWN_INDEX):
                for claim in claims:
                    self._fail(claim, outage)
                return
            log.warning("waiting: %s", outage, extra={"job": claims[0].job.id})
            for claim in claims:
                self._postpone(claim, outage, counts=False)
            time.sleep(_OUTAGE_PAUSE)
        except CrosstraceError as error:
            for claim in claims:
                self._fail(claim, error)
        except Exception:
            stage = claims[0].task.stage
            log.exception("the task raised", extra={"job": claims[0].job.id, "stage": stage})
            bug = InternalError(f"the {stage} worker failed {_ATTEMPTS} times; see its log")
            for claim in claims:
                if claim.attempt < _ATTEMPTS:
                    self._postpone(claim, bug, counts=True)
                else:
                    self._fail(claim, bug)

    def _postpone(self, claim: Claim, error: CrosstraceError, counts: bool) -> None:
        # A renewal that came after this would undo it.
        with self._renewing:
            self._held.discard(claim)
        self._tasks.postpone(claim, _RETRY_SECONDS, counts)
        _count_task(claim, "waiting" if isinstance(error, NotReady) else "retried", code=error.code)

    def _fail(self, claim: Claim, error: CrosstraceError) -> None:
        _count_jobs(self._tasks.fail(claim, error))
        _count_task(claim, "failed", code=error.code)

    def _renew_leases(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 4)
            with self._renewing, suppress(Exception):
                self._tasks.renew(self._held.copy())


def _count_task(claim: Claim, outcome: str, **about: object) -> None:
    metrics.TASKS.labels(claim.task.stage, outcome).inc()
    log.info("task %s", outcome, extra=claim.task._asdict() | {"attempt": claim.attempt} | about)


def _count_jobs(ended: list[Job]) -> None:
    for job in ended:
        metrics.JOBS.labels(job.kind, job.error_code or "ok").inc()
        metrics.JOB_SECONDS.labels(job.kind).observe(time.time() - job.created_at)
        log.info("job %s", job.status, extra={"job": job.id, "code": job.error_code or "ok"})
