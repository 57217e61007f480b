"""How to run Redis, PostgreSQL, OpenSearch and Prometheus on loopback."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import httpx
import redis as redis_client

from crosstrace_services.local.processes import Service, as_account
from crosstrace_services.local.programs import server_account

_ALERTS = Path(__file__).parents[3] / "deploy" / "prometheus" / "alerts.yml"


def answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(url, timeout=5, trust_env=False, verify=False).is_success
    return False


def redis(prefix: Path, folder: Path, port: int, password: str) -> Service:
    def prepare() -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        lines = ["bind 127.0.0.1", f"port {port}", f"requirepass {password}", 'save ""']
        lines += [
            f"dir {json.dumps(str(folder), ensure_ascii=False)}",
            "appendonly yes",
            "maxmemory-policy noeviction",
        ]
        (folder / "redis.conf").write_text("\n".join(lines) + "\n")

    def is_ready() -> bool:
        with suppress(redis_client.RedisError):
            return bool(redis_client.Redis.from_url(f"redis://:{password}@127.0.0.1:{port}").ping())
        return False

    return Service(
        [prefix / "bin" / "redis-server", folder / "redis.conf"], is_ready, prepare=prepare
    )


def postgresql(prefix: Path, folder: Path, port: int, password: str) -> Service:
    home, account = _server_folder(folder), server_account()
    data = home / "data"

    def prepare() -> None:
        if not data.exists():
            draft, secret = home / "draft", home / "password"
            shutil.rmtree(draft, ignore_errors=True)
            secret.write_text(password)
            _hand_over(home)
            options = ["--username=crosstrace", f"--pwfile={secret}", "--auth=scram-sha-256"]
            command = [
                str(prefix / "bin" / "initdb"),
                *options,
                "--encoding=UTF8",
                "--locale=C",
                str(draft),
            ]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **as_account(account))
            secret.unlink()
            draft.rename(data)
        # The server is known to be dead, but would trust this file while its id is not reaped.
        (data / "postmaster.pid").unlink(missing_ok=True)

    def is_ready() -> bool:
        command = [str(prefix / "bin" / "pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
        return subprocess.run([*command, "-U", "crosstrace", "-d", "postgres"]).returncode == 0

    settings = ("--listen_addresses=127.0.0.1", "--unix_socket_directories=", f"--port={port}")
    # An error would otherwise be logged with its statement's values, which may be a text.
    quiet = ("--log_error_verbosity=terse", "--log_min_error_statement=panic")
    command = (prefix / "bin" / "postgres", "-D", data, *settings, *quiet)
    return Service(command, is_ready, account=account, prepare=prepare)


def opensearch(prefix: Path, folder: Path, port: int, transport_port: int) -> Service:
    home, installed = _server_folder(folder), prefix / "libexec" / "opensearch"

    def prepare() -> None:
        shutil.copytree(installed / "config", home / "config", dirs_exist_ok=True)
        (home / "tmp").mkdir(exist_ok=True)
        # These options name paths in the installation, which is not writable.
        options = (installed / "config" / "jvm.options").read_text().splitlines()
        kept = [line for line in options if "logs/" not in line and "HeapDump" not in line]
        (home / "config" / "jvm.options").write_text("\n".join(kept) + "\n")
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": transport_port,
            "path.data": str(home / "data"),
            "path.logs": str(home / "logs"),
            # By default it stops writing when a disk is 95% full, however large the disk.
            "cluster.routing.allocation.disk.watermark.low": "2gb",
            "cluster.routing.allocation.disk.watermark.high": "1gb",
            "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
        }
        (home / "config" / "opensearch.yml").write_text(json.dumps(settings))
        _hand_over(home)

    variables = {
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
        "OPENSEARCH_PATH_CONF": str(home / "config"),
        "OPENSEARCH_TMPDIR": str(home / "tmp"),
    }
    health = f"http://127.0.0.1:{port}/_cluster/health?wait_for_status=yellow&timeout=1s"
    command = [installed / "bin" / "opensearch"]
    return Service(command, lambda: answers(health), variables, server_account(), prepare, 5)


def prometheus(prefix: Path, folder: Path, port: int, targets: Mapping[str, int]) -> Service:
    def prepare() -> None:
        folder.mkdir(exist_ok=True)
        jobs = [
            {"job_name": f"crosstrace-{name}", "static_configs": [{"targets": [f"127.0.0.1:{at}"]}]}
            for name, at in targets.items()
        ]
        every = {"scrape_interval": "5s", "evaluation_interval": "15s"}
        config = {"global": every, "rule_files": [str(_ALERTS)], "scrape_configs": jobs}
        (folder / "prometheus.yml").write_text(json.dumps(config))

    command = (
        prefix / "bin" / "prometheus",
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address=127.0.0.1:{port}",
    )
    return Service(command, lambda: answers(f"http://127.0.0.1:{port}/-/ready"), prepare=prepare)


def _server_folder(folder: Path) -> Path:
    """Under a folder that the servers' account cannot enter, this is a link to one that it can."""
    if not folder.exists():
        folder.unlink(missing_ok=True)
        if server_account() and not all(each.stat().st_mode & 0o001 for each in folder.parents):
            folder.symlink_to(tempfile.mkdtemp(prefix=f"crosstrace-{folder.name}-", dir="/var/tmp"))
        else:
            folder.mkdir(mode=0o700)
    return folder.resolve()


def _hand_over(folder: Path) -> None:
    if account := server_account():
        for path in folder, *folder.rglob("*"):
            os.lchown(path, account.pw_uid, account.pw_gid)
