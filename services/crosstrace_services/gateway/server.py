"""Runs the gateway: in front of a cluster, or with the embedded parts in its own process."""

import logging
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from crosstrace.errors import InvalidInput
from crosstrace.folder import LibraryFolder
from crosstrace.jobs.keys import Keys
from crosstrace.jobs.sweeper import resend_stalled
from crosstrace.jobs.tasks import Tasks
from crosstrace.methods import Methods
from crosstrace.models.loader import Models
from crosstrace.settings import Settings
from crosstrace_services.gateway.app import create_app
from crosstrace_services.logs import log_as_json
from crosstrace_services.thread_queue import ThreadQueue
from crosstrace_services.wiring import cluster_catalogue, cluster_queue, refuse_newer_database
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.runner import Runner

log = logging.getLogger(__name__)


def run_gateway(settings: Settings, host: str, port: int) -> None:
    log_as_json()
    refuse_newer_database(settings)
    app = create_app(settings, cluster_catalogue(settings), cluster_queue(settings))
    _serve(app, _listen(host, port))


def run_embedded(settings: Settings, library: Path, host: str, port: int) -> None:
    log_as_json()
    listener = _listen(host, port)
    methods = Methods(Models(settings))
    folder, queue = LibraryFolder(library, True, methods.models.fingerprint), ThreadQueue()
    database = folder.store.database
    folder.probe()
    if not any(key.is_valid for key in Keys(database).all()):
        log.warning("there is no API key yet; `crosstrace keys create` makes one")
    bench = Bench(folder, Tasks(database, queue), methods, settings.allowance())
    resend_stalled(database, queue, grace=0)
    # One more than the cores, since a task may be waiting for the folder's lock.
    queue.consume(Runner(bench).run, settings.threads + 1)
    _serve(create_app(settings, folder, queue), listener)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=4096)
    except OSError as error:
        raise InvalidInput(f"cannot listen on {host}:{port}: {error.strerror}") from error


def _serve(app: FastAPI, listener: socket.socket) -> None:
    log.info("listening on http://%s:%d", *listener.getsockname()[:2])
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        backlog=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
