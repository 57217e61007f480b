"""Monitoring and deployment files, against the real tools."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import httpx
import pytest
import uvicorn
import yaml
from sqlalchemy import delete

from crosstrace import Settings
from crosstrace.jobs.job import Stage
from crosstrace.store.schema import jobs
from crosstrace_services.gateway.app import create_app
from crosstrace_services.local.cluster import SERVERS, SERVICES
from crosstrace_services.local.programs import installed_servers
from crosstrace_services.wiring import cluster_catalogue, cluster_database, cluster_queue
from servers import Caller, eventually, free_port
from topics import essay

ROOT = Path(__file__).parent.parent


@pytest.fixture
def promtool():
    """conda-forge's Prometheus lacks it. Debian's is unpacked into the cache, not installed."""
    folder = Settings().cache / "promtool"
    program = folder / "usr" / "bin" / "promtool"
    if found := shutil.which("promtool"):
        return found
    if not program.exists():
        assert shutil.which("apt-get"), "install promtool, which comes with Prometheus"
        (folder / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        apt = [
            "apt-get",
            "-qq",
            f"-oDir::State::Lists={folder / 'lists'}",
            f"-oDir::Cache={folder}",
        ]
        subprocess.run([*apt, "update"], check=True)
        # Where it has no package of its own, it is in that of Prometheus.
        if subprocess.run([*apt, "download", "promtool"], cwd=folder).returncode:
            subprocess.run([*apt, "download", "prometheus"], cwd=folder, check=True)
        subprocess.run(["dpkg", "--extract", next(folder.glob("*.deb")), folder], check=True)
    return program


def tool(name, *arguments, **variables):
    command = [installed_servers(Settings().cache) / "bin" / name, *arguments]
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, env=os.environ | variables
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_prometheus_scrapes_every_service_and_each_dashboard_query_has_data(cluster, source_folder):
    def query(expression):
        answer = httpx.get(f"{cluster.prometheus_url}/api/v1/query", params={"query": expression})
        return [r["value"][1] for r in answer.json()["data"]["result"] if r["value"][1] != "NaN"]

    caller = Caller(cluster.url, cluster_database(cluster.settings))
    caller.client.add(source_folder)
    eventually(lambda: query("up") == ["1"] * len(SERVICES))
    dashboard = json.loads((ROOT / "deploy" / "grafana" / "crosstrace.json").read_text())
    for panel in dashboard["panels"]:

        def has_data(expression=panel["targets"][0]["expr"]):
            return query(expression) or not caller.ended(caller.send("checks", essay("bees", "en")))

        eventually(has_data)


def test_each_pid_file_names_the_services_own_process(cluster):
    names = {name: cluster.processes.find(name).name() for name in (*SERVERS, "gateway")}
    assert list(names.values()) == ["java", "postgres", "redis-server", "prometheus", "crosstrace"]


def test_a_worker_loads_only_the_models_of_its_stage(cluster, source_folder):
    caller = Caller(cluster.url, cluster_database(cluster.settings))
    caller.client.add(source_folder)
    caller.client.wait(caller.send("checks", essay("bees", "de")))

    def uses(stage, part_of_path):
        children = cluster.processes.find(stage).children()
        return any(part_of_path in m.path for child in children for m in child.memory_maps())

    assert [stage for stage in Stage if uses(stage, "fasttext")] == ["language_id"]
    assert {stage for stage in Stage if uses(stage, "ctranslate2")} <= {
        "classification",
        "translation",
    }
    assert not any(uses(stage, "lexicon-") for stage in ("extraction", "language_id", "merge"))


def test_the_alerts_fire_when_they_should_and_each_has_a_runbook(promtool):
    tool(promtool, "check", "config", "deploy/prometheus/prometheus.yml")
    assert "SUCCESS" in tool(promtool, "test", "rules", "deploy/prometheus/alerts_test.yml")
    [group] = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]
    for page in "docs/operations.md", "deploy/prometheus/alerts_test.yml":
        assert all(rule["alert"] in (ROOT / page).read_text() for rule in group["rules"])


def test_compose_has_a_worker_for_each_stage_and_publishes_only_the_gateway():
    passwords = {f"{name}_PASSWORD": "x" for name in ("POSTGRES", "REDIS", "GRAFANA")}
    services = json.loads(tool("docker-compose", "config", "--format", "json", **passwords))[
        "services"
    ]
    assert [name for name, service in services.items() if service.get("ports")] == ["gateway"]
    commands = [service.get("command") for service in services.values()]
    assert all(["worker", stage] in commands for stage in Stage)


def test_kubernetes_scales_each_worker_on_its_own_stage():
    objects = list(yaml.safe_load_all(tool("kubectl", "kustomize", "deploy/kubernetes")))
    named = {(each["kind"], each["metadata"]["name"]): each["spec"] for each in objects}
    for stage in Stage:
        name = f"crosstrace-{stage.replace('_', '-')}"
        pod, scaler = named["Deployment", name]["template"]["spec"], named["ScaledObject", name]
        [container], [trigger] = pod["containers"], scaler["triggers"]
        assert (container["args"], container["image"]) == (["worker", stage], "crosstrace:0.1.0")
        assert pod["securityContext"]["runAsNonRoot"]
        assert f'stage="{stage}"' in trigger["metadata"]["query"]
        assert trigger["metadata"]["serverAddress"]


@pytest.mark.long
def test_schemathesis_finds_no_server_error(cluster, command, tmp_path):
    def no_such_host(host):
        raise OSError

    # This gateway resolves no host, and the cluster's own is stopped, so no invented URL is called.
    settings, port = cluster.settings, free_port()
    catalogue = cluster_catalogue(settings)
    app = create_app(settings, catalogue, cluster_queue(settings), no_such_host)
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="error"))
    caller = Caller(f"http://127.0.0.1:{port}", catalogue.store.database)
    cluster.processes.stop(["gateway"])
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started)
        done = subprocess.run(
            [
                *(
                    command.with_name("schemathesis"),
                    "run",
                    f"http://127.0.0.1:{port}/openapi.json",
                ),
                *("--header", f"Authorization: Bearer {caller.token}", "--seed", "1"),
                *("--checks", "not_a_server_error,response_schema_conformance,ignored_auth"),
                *("--max-examples", "40"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout
    finally:
        server.should_exit = True
        thread.join()
        with catalogue.store.database.writing() as connection:
            connection.execute(delete(jobs).where(jobs.c.tenant == caller.tenant))
        cluster.up()
