"""One stage's Celery worker. Each of its children opens its own connections and models."""

import os
import socket
import tempfile
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from crosstrace.jobs.job import Stage, Task
from crosstrace.jobs.tasks import Tasks
from crosstrace.methods import Methods
from crosstrace.models.loader import Models
from crosstrace.settings import Settings
from crosstrace_services.logs import log_as_json
from crosstrace_services.wiring import cluster_catalogue, cluster_queue, refuse_newer_database
from crosstrace_services.workers.bench import Bench

if TYPE_CHECKING:
    from crosstrace_services.workers.runner import Work


def run_worker(stage: Stage, settings: Settings, work: "Mapping[str, Work] | None" = None) -> None:
    log_as_json()
    with tempfile.TemporaryDirectory(prefix="crosstrace-metrics-") as folder:
        # prometheus-client chooses how to share values between processes when it is imported.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _serve_metrics(stage, settings)
        _consume(stage, settings, work or {})


def _serve_metrics(stage: Stage, settings: Settings) -> None:
    from prometheus_client import CollectorRegistry, multiprocess, start_http_server

    from crosstrace_services.metrics import TASKS

    # A counter that first appears at 1 shows no increase, and so would raise no alert.
    for outcome in "done", "retried", "failed":
        TASKS.labels(stage, outcome)
    if settings.metrics_port:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        start_http_server(settings.metrics_port, settings.metrics_host, registry)


def _consume(stage: Stage, settings: Settings, work: "Mapping[str, Work]") -> None:
    from celery.signals import setup_logging

    from crosstrace_services.celery_queue import TASK_NAME, queue_name
    from crosstrace_services.workers.runner import WORK, Runner

    queue, catalogue = cluster_queue(settings), cluster_catalogue(settings)
    refuse_newer_database(settings)
    # Nothing is connected or loaded yet: CTranslate2 hangs in a child that is forked after its use.
    threads = max(settings.threads // settings.concurrency, 1)
    methods = Methods(Models(settings.model_copy(update={"threads": threads})))

    @cache
    def runner() -> Runner:
        tasks = Tasks(catalogue.store.database, queue)
        bench = Bench(catalogue, tasks, methods, settings.allowance(settings.concurrency))
        return Runner(bench, {**WORK, **work})

    def run(*tasks: tuple[str, str, int, bool]) -> None:
        runner().run([Task(*task) for task in tasks])

    queue.app.task(name=TASK_NAME)(run)
    setup_logging.connect(lambda **_: None, weak=False)
    queue.app.Worker(
        hostname=f"{stage}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue_name(stage, is_bulk) for is_bulk in (False, True)],
        pool="prefork",
        concurrency=settings.concurrency,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
        redirect_stdouts=False,
    ).start()
