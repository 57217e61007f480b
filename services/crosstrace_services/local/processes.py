"""Detached processes, each known by a pid file and logging to a file beside it."""

import os
import pwd
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from crosstrace.errors import Unavailable

_START_SECONDS = 240
_STARTS = 3


@dataclass(frozen=True)
class Service:
    command: Sequence[str | Path]
    is_ready: Callable[[], bool]
    variables: Mapping[str, str] = field(default_factory=dict)
    account: pwd.struct_passwd | None = None
    #: Run before each start.
    prepare: Callable[[], None] = lambda: None
    #: Above 0, it gives way to the gateway and the database, so that polls stay quick.
    niceness: int = 0


def as_account(account: pwd.struct_passwd | None) -> dict[str, Any]:
    """Arguments for `subprocess`."""
    if account is None:
        return {}
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "cwd": "/"}


class Processes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, name: str) -> psutil.Process | None:
        """The start time tells the process from a later one that has been given its id."""
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int((self._folder / f"{name}.pid").read_text()))
            started = float((self._folder / f"{name}.started").read_text())
            if (
                abs(process.create_time() - started) < 3
                and process.status() != psutil.STATUS_ZOMBIE
            ):
                return process
        return None

    def start(self, name: str, service: Service) -> None:
        """Does nothing if it is running."""
        if self.find(name):
            return
        service.prepare()
        with (self._folder / f"{name}.log").open("ab") as log:
            process = subprocess.Popen(
                # `nice` becomes the command, so the id is that of the service's own process.
                ["nice", "-n", str(service.niceness), *service.command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **service.variables},
                start_new_session=True,
                **as_account(service.account),
            )
        started = psutil.Process(process.pid).create_time()
        (self._folder / f"{name}.started").write_text(f"{started}\n")
        (self._folder / f"{name}.pid").write_text(f"{process.pid}\n")

    def wait_until_ready(self, name: str, service: Service) -> None:
        """A start may fail while a killed predecessor's children still hold its port or files."""
        deadline, starts = time.monotonic() + _START_SECONDS, 1
        while not (service.is_ready() and self.find(name)):
            has_died = not self.find(name)
            if time.monotonic() > deadline or (has_died and starts == _STARTS):
                log = self._folder / f"{name}.log"
                last = " | ".join(log.read_text(errors="replace").splitlines()[-3:])
                raise Unavailable(f"{name} did not start; {log} ends with: {last}")
            time.sleep(2 if has_died else 0.2)
            if has_died:
                starts += 1
                self.start(name, service)

    def stop(self, names: Sequence[str], seconds: float = 20) -> None:
        running = {name: process for name in names if (process := self.find(name))}
        for name, process in running.items():
            with suppress(psutil.NoSuchProcess):
                # On SIGTERM, PostgreSQL would wait for every client to leave.
                process.send_signal(signal.SIGINT if name == "postgresql" else signal.SIGTERM)
        deadline = time.monotonic() + seconds
        while any(map(self.find, running)) and time.monotonic() < deadline:
            time.sleep(0.1)
        for name, process in running.items():
            if self.find(name):
                # It leads its own session, so this reaches its children and nothing else.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        for name in names:
            for suffix in "pid", "started":
                (self._folder / f"{name}.{suffix}").unlink(missing_ok=True)
