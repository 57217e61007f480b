"""What the services tell Prometheus. No label names a tenant, a job or a document."""

from collections.abc import Iterator

from prometheus_client import Counter, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from crosstrace.errors import CrosstraceError
from crosstrace.jobs.job import Stage
from crosstrace.jobs.sweeper import backlog
from crosstrace.store.database import Database

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600, 1800, 7200)

TASKS = Counter("crosstrace_tasks", "Tasks run: done, retried or failed.", ["stage", "outcome"])
TASK_SECONDS = Histogram("crosstrace_task_seconds", "Time in a task.", ["stage"], buckets=_SECONDS)
JOBS = Counter("crosstrace_jobs", "Jobs that workers ended, by error code or ok.", ["kind", "code"])
JOB_SECONDS = Histogram(
    "crosstrace_job_seconds", "From acceptance to the end.", ["kind"], buckets=_SECONDS
)
REQUESTS = Counter("crosstrace_requests", "HTTP requests.", ["route", "status"])
REQUEST_SECONDS = Histogram(
    "crosstrace_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS
)
RESENT = Counter("crosstrace_resent_tasks", "Tasks that the sweeper sent again.")
WEBHOOKS = Counter("crosstrace_webhooks", "Attempts: delivered, retried or abandoned.", ["outcome"])


class Backlog(Collector):
    """Read from the database at each scrape, so it is true even when the queues are not."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            lanes, age = backlog(self._database)
        except CrosstraceError:
            lanes = None
        yield GaugeMetricFamily(
            "crosstrace_database_up", "Whether the database answers.", lanes is not None
        )
        if lanes is None:
            return
        depth = GaugeMetricFamily(
            "crosstrace_queue_depth", "Tasks waiting or running.", labels=["stage", "lane"]
        )
        counts = {(stage, is_bulk): count for stage, is_bulk, count in lanes}
        for stage in Stage:
            for is_bulk, lane in (False, "prompt"), (True, "bulk"):
                depth.add_metric([stage, lane], counts.get((stage, is_bulk), 0))
        yield depth
        yield GaugeMetricFamily(
            "crosstrace_oldest_job_seconds", "Age of the oldest unfinished job.", age
        )
