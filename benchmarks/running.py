"""Runs the command, and `crosstrace serve`, as a user would."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import psutil

from crosstrace import Client
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.jobs.keys import Keys, Role
from crosstrace.models.loader import FINGERPRINT

CROSSTRACE = Path(sys.executable).with_name("crosstrace")
_LOOK_SECONDS = 0.25


class Cost(NamedTuple):
    seconds: float
    #: The most that it held at once, with its helpers.
    mebibytes: float


def run(*arguments: str | Path) -> Cost:
    start, peak, ended = time.perf_counter(), 0, Event()
    process = psutil.Popen([CROSSTRACE, *arguments], stdout=subprocess.DEVNULL)

    def watch() -> None:
        """`ru_maxrss` would leave out helpers, and count this process's memory at the fork."""
        nonlocal peak
        while not ended.wait(_LOOK_SECONDS):
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))

    Thread(target=watch, daemon=True).start()
    _, status = os.waitpid(process.pid, 0)
    ended.set()
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), arguments[0])
    return Cost(time.perf_counter() - start, peak / 2**20)


@contextmanager
def served(library: Path) -> Iterator[tuple[str, str]]:
    """The URL, once it answers, and an admin's key."""
    database = LibraryFolder(library, True, FINGERPRINT).store.database
    key = Keys(database).create(TENANT, "benchmark", Role.admin)[1]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
    command = CROSSTRACE, "serve", "--library", library, "--port", port
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            with Client(url := f"http://127.0.0.1:{port}", key) as client:
                client.request("GET", "/v1/me")
            yield url, key
        finally:
            server.terminate()
