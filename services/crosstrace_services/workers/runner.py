"""Runs any stage's task: claims it, keeps its lease alive, and decides what a failure means."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from crosstrace.errors import (
    CrosstraceError,
    InternalError,
    ModelUnavailable,
    OutdatedIndex,
    SourceRemoved,
    Unavailable,
    Unwritable,
    WorkerLost,
)
from crosstrace.jobs.job import Job, Stage, Task
from crosstrace.jobs.tasks import LEASE_SECONDS, Claim, Outcome
from crosstrace.methods import FINGERPRINT
from crosstrace_services import metrics
from crosstrace_services.workers import (
    classification,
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
        self._held_lock = threading.Lock()
        threading.Thread(target=self._renew_leases, daemon=True).start()

    def run(self, task: Task) -> None:
        """Never raises. Whatever cannot be recorded now, the sweeper sends again."""
        about = {"job": task.job, "stage": task.stage, "part": task.part}
        start = time.perf_counter()
        try:
            claim = self._tasks.claim(task)
            if claim is None:
                return
            outcome, code = self._attempt(claim)
            about |= {"attempt": claim.attempt, "code": code}
        except Exception:
            log.warning("the task could not be recorded", extra=about, exc_info=True)
            outcome = "retried"
            time.sleep(_OUTAGE_PAUSE)
        seconds = time.perf_counter() - start
        metrics.TASKS.labels(task.stage, outcome).inc()
        metrics.TASK_SECONDS.labels(task.stage).observe(seconds)
        log.info("task %s", outcome, extra=about | {"seconds": round(seconds, 3)})

    def _attempt(self, claim: Claim) -> tuple[str, str]:
        """The outcome, and an error code or `ok`."""
        stage = claim.task.stage
        try:
            if claim.attempt > _ATTEMPTS:
                raise WorkerLost(f"this document stopped the {stage} worker {_ATTEMPTS} times")
            if claim.job.fingerprint != FINGERPRINT:
                raise OutdatedIndex("another version of Crosstrace accepted this job; retry it")
            with self._holding(claim):
                _count(self._tasks.finish(claim, self._work[stage](claim, self._bench)))
            return "done", "ok"
        except _OUTAGES as outage:
            log.warning("waiting: %s", outage, extra={"job": claim.job.id})
            self._tasks.postpone(claim, _RETRY_SECONDS, counts=False)
            time.sleep(_OUTAGE_PAUSE)
            return "retried", outage.code
        except CrosstraceError as known:
            error = known
        except Exception:
            log.exception("the task raised", extra={"job": claim.job.id, "stage": stage})
            error = InternalError(f"the {stage} worker failed {_ATTEMPTS} times; see its log")
            if claim.attempt < _ATTEMPTS:
                self._tasks.postpone(claim, _RETRY_SECONDS, counts=True)
                return "retried", error.code
        _count(self._tasks.fail(claim, error))
        return "failed", error.code

    @contextmanager
    def _holding(self, claim: Claim) -> Iterator[None]:
        self._held.add(claim)
        try:
            yield
        finally:
            # A renewal that came after a postponement would undo it.
            with self._held_lock:
                self._held.remove(claim)

    def _renew_leases(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 4)
            with self._held_lock, suppress(Exception):
                self._tasks.renew(self._held.copy())


def _count(ended: Job | None) -> None:
    if ended:
        metrics.JOBS.labels(ended.kind, ended.error_code or "ok").inc()
        metrics.JOB_SECONDS.labels(ended.kind).observe(time.time() - ended.created_at)
        log.info("job %s", ended.status, extra={"job": ended.id, "code": ended.error_code or "ok"})
