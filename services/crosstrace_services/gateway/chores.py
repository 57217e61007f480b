"""What a gateway does between requests. Any number of gateways may do it at once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from crosstrace.errors import CrosstraceError
from crosstrace.jobs.errands import send_analyses
from crosstrace.jobs.sweeper import resend_stalled, sweep_index
from crosstrace.review.overview import summarise_recent
from crosstrace.review.privacy import expire_everywhere
from crosstrace_services import metrics
from crosstrace_services.gateway.parameters import Backend

log = logging.getLogger(__name__)


@contextmanager
def doing_chores(backend: Backend) -> Iterator[None]:
    """Each has its own thread, so that an outage holds up only the chores that it must."""

    def resend() -> None:
        if count := resend_stalled(backend.catalogue.store.database, backend.queue):
            metrics.RESENT.inc(count)
            log.info("stalled tasks sent again", extra={"count": count})

    seconds_between: dict[Callable[[], None], float] = {
        resend: 3,
        backend.webhooks.send_due: 0.5,
        partial(summarise_recent, backend.catalogue.store): 5,
        partial(send_analyses, backend.catalogue.store, backend.queue, backend.methods): 1,
        partial(sweep_index, backend.catalogue): 2,
        partial(
            expire_everywhere,
            backend.catalogue,
            backend.methods.default,
            backend.settings.retention_days,
        ): 30,
    }
    stopped = threading.Event()
    for chore, seconds in seconds_between.items():
        threading.Thread(target=_repeat, args=(chore, seconds, stopped), daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _repeat(chore: Callable[[], None], seconds: float, stopped: threading.Event) -> None:
    while not stopped.wait(seconds):
        try:
            chore()
        except CrosstraceError as error:
            log.warning("a chore is waiting: %s", error, extra={"code": error.code})
        except Exception:
            log.exception("a chore failed")
