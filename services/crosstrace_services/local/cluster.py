"""Starts and stops a local cluster whose state is all in one folder."""

import json
import os
import random
import secrets
import shlex
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from crosstrace.errors import Unauthorized
from crosstrace.folder import TENANT
from crosstrace.jobs.job import Stage
from crosstrace.jobs.keys import Keys, Role
from crosstrace.models.loader import Models
from crosstrace.progress import Progress, silent
from crosstrace.settings import Settings
from crosstrace_services.local import servers
from crosstrace_services.local.processes import Processes, Service
from crosstrace_services.local.programs import installed_servers
from crosstrace_services.wiring import cluster_catalogue

SERVERS = ("opensearch", "postgresql", "redis", "prometheus")
SERVICES = ("gateway", *(stage.value for stage in Stage))


class LocalCluster:
    def __init__(self, folder: Path, settings: Settings, progress: Progress = silent) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.processes = Processes(self.folder)
        self._settings, self._progress = settings, progress
        self._state: dict[str, Any] = {}
        with FileLock(self.folder / "lock"):
            if (self.folder / "state.json").exists():
                self._state = json.loads((self.folder / "state.json").read_text())
            else:
                names = (*SERVERS, "transport", *SERVICES)
                self._remember(ports=_free_ports(names), password=secrets.token_hex(24), key="")
        self.ports: dict[str, int] = self._state["ports"]
        self.url = f"http://127.0.0.1:{self.ports['gateway']}"
        self.prometheus_url = f"http://127.0.0.1:{self.ports['prometheus']}"

    @cached_property
    def prefix(self) -> Path:
        return installed_servers(self._settings.cache)

    @property
    def variables(self) -> dict[str, str]:
        """All that a client, a further worker, `keys` or `reindex` needs."""
        ports, password = self.ports, self._state["password"]
        return {
            "CROSSTRACE_URL": self.url,
            "CROSSTRACE_API_KEY": self._state["key"],
            "CROSSTRACE_DATABASE_URL": f"postgresql://crosstrace:{password}@127.0.0.1:{ports['postgresql']}/postgres",
            "CROSSTRACE_REDIS_URL": f"redis://:{password}@127.0.0.1:{ports['redis']}/0",
            "CROSSTRACE_OPENSEARCH_URL": f"http://127.0.0.1:{ports['opensearch']}",
        }

    @property
    def settings(self) -> Settings:
        given = {name.removeprefix("CROSSTRACE_").lower(): v for name, v in self.variables.items()}
        return Settings.model_validate(self._settings.model_dump() | given)

    def up(self) -> None:
        """Start whatever is not running, and return once all of it is ready."""
        with FileLock(self.folder / "lock"):
            self.start(SERVERS)
            # Built here, with progress, and not by whichever worker happens to need them first.
            Models(self._settings, self._progress).lexicon["en"]
            catalogue = cluster_catalogue(self.settings)
            catalogue.migrate()
            keys = Keys(catalogue.store.database)
            try:
                keys.authenticate(self._state["key"])
            except Unauthorized:
                self._remember(key=keys.create(TENANT, "make up", Role.admin)[1])
            catalogue.store.database.close()
            lines = (f"export {name}={shlex.quote(v)}\n" for name, v in self.variables.items())
            _write_privately(self.folder / "env", "".join(lines))
            self.start(SERVICES)

    def down(self) -> None:
        with FileLock(self.folder / "lock"):
            self.processes.stop(SERVICES)
            self.processes.stop(SERVERS)

    def start(self, names: Sequence[str]) -> None:
        services = {name: self.service(name) for name in names}
        for name, service in services.items():
            self.processes.start(name, service)
        for name, service in services.items():
            self.processes.wait_until_ready(name, service)

    def service(self, name: str) -> Service:
        folder, port, password = self.folder / name, self.ports[name], self._state["password"]
        program, url = Path(sys.executable).with_name("crosstrace"), f"http://127.0.0.1:{port}"
        match name:
            case "redis":
                return servers.redis(self.prefix, folder, port, password)
            case "postgresql":
                return servers.postgresql(self.prefix, folder, port, password)
            case "opensearch":
                return servers.opensearch(self.prefix, folder, port, self.ports["transport"])
            case "prometheus":
                targets = {each: self.ports[each] for each in SERVICES}
                return servers.prometheus(self.prefix, folder, port, targets)
            case "gateway":
                command = (program, "gateway", "--port", str(port))
                return Service(command, partial(servers.answers, f"{url}/healthz"), self.variables)
        # Classification is most of the work, and every other stage keeps up with it on one core.
        concurrency = min(self._settings.threads, 4) if name == Stage.classification else 1
        own = {"CROSSTRACE_METRICS_PORT": str(port), "CROSSTRACE_CONCURRENCY": str(concurrency)}
        is_ready = partial(servers.answers, f"{url}/metrics")
        return Service((program, "worker", name), is_ready, self.variables | own, niceness=5)

    def _remember(self, **facts: Any) -> None:
        self._state |= facts
        _write_privately(self.folder / "state.json", json.dumps(self._state))


def _write_privately(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
    draft.replace(path)


def _free_ports(names: Sequence[str]) -> dict[str, int]:
    """Below the range of outgoing connections, one of which could take a port during a restart."""
    ports: list[int] = []
    for port in random.sample(range(20_000, 32_000), 1000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.append(port)
        if len(ports) == len(names):
            break
    return dict(zip(names, ports, strict=True))
