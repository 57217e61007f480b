"""The cluster's queues: Celery on Redis."""

import ssl
from collections.abc import Mapping
from itertools import product

import redis
from celery import Celery
from kombu.exceptions import KombuError

from crosstrace.errors import InvalidInput, Unavailable
from crosstrace.jobs.job import Message, Stage
from crosstrace.jobs.sweeper import TASK_LIMIT_SECONDS

TASK_NAME = "crosstrace.run"
_SOCKETS = {"socket_timeout": 10, "socket_connect_timeout": 2, "socket_keepalive": True}


def queue_name(stage: str, is_bulk: bool) -> str:
    return f"crosstrace.{stage}.bulk" if is_bulk else f"crosstrace.{stage}"


class CeleryQueue:
    def __init__(self, url: str) -> None:
        try:
            self._redis = redis.Redis.from_url(url, **_SOCKETS)
        except ValueError as error:
            raise InvalidInput("CROSSTRACE_REDIS_URL is not a redis:// or rediss:// URL") from error
        self.app = Celery("crosstrace", set_as_current=False, fixups=[])
        self.app.conf.update(
            broker_url=url,
            # Without this kombu accepts any certificate. Options in the URL go over it.
            broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            accept_content=["json"],
            task_ignore_result=True,
            # A worker takes a message only when it is free, so a new worker has work at once.
            # A prefetch count of 1 would do that too, but an acknowledgement that fails while
            # Redis restarts would then use up the count, and the worker would never consume again.
            task_acks_late=True,
            worker_disable_prefetch=True,
            worker_prefetch_multiplier=0,
            worker_enable_prefetch_count_reduction=False,
            task_time_limit=TASK_LIMIT_SECONDS,
            # Consumers retry for ever. Senders give up at once, and leave it to the sweeper.
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
            broker_transport_options={
                **_SOCKETS,
                "health_check_interval": 10,
                "max_retries": 0,
                "visibility_timeout": 2 * TASK_LIMIT_SECONDS,
            },
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_proc_alive_timeout=60,
        )

    def send(self, message: Message) -> None:
        try:
            lane = queue_name(message[0].stage, message[0].is_bulk)
            self.app.send_task(TASK_NAME, list(map(list, message)), queue=lane)
        except (KombuError, redis.RedisError, OSError) as error:
            raise Unavailable("the queue is unavailable") from error

    def depths(self) -> Mapping[tuple[str, bool], int]:
        lanes: list[tuple[str, bool]] = list(product(Stage, (False, True)))
        try:
            pipeline = self._redis.pipeline(transaction=False)
            for lane in lanes:
                pipeline.llen(queue_name(*lane))
            return dict(zip(lanes, pipeline.execute(), strict=True))
        except redis.RedisError as error:
            raise Unavailable("the queue is unavailable") from error
