"""Runs the command, and `crosstrace serve`, as a user would."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from crosstrace import Client
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.jobs.keys import Keys, Role

CROSSTRACE = Path(sys.executable).with_name("crosstrace")


class Cost(NamedTuple):
    seconds: float
    #: Of the largest process.
    mebibytes: float


def run(*arguments: str | Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([CROSSTRACE, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


@contextmanager
def served(library: Path) -> Iterator[tuple[str, str]]:
    """The URL, once it answers, and an admin's key."""
    database = LibraryFolder(library, create=True).store.database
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
