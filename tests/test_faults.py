"""After any fault, each accepted job ends exactly once, with the report of an undisturbed run."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import redis

from crosstrace import Client
from crosstrace.jobs.job import Stage, Task
from crosstrace_services.wiring import cluster_catalogue, cluster_database, cluster_queue
from servers import Caller, eventually
from topics import TOPICS, essay, innocent, source

ESSAYS = [essay(topic, language) for topic in TOPICS for language in ("de", "zh")]


class Trial:
    def __init__(self, cluster, receiver, sources, folder):
        self.cluster, self.receiver, self.folder = cluster, receiver, folder
        self.caller = Caller(cluster.url, cluster_database(cluster.settings))
        self.caller.client.add(sources)
        ids = [self.caller.send("checks", text) for text in ESSAYS]
        self.undisturbed = dict(zip(ESSAYS, map(self.caller.client.report, ids), strict=True))
        self.sent = {}

    def send(self, text, name="essay.txt", route="checks"):
        id_ = self.caller.send(route, text, name, webhook_url=self.receiver.url)
        self.sent[id_] = text if route == "checks" else None
        return id_

    def send_all(self, times=1):
        return [self.send(text) for text in ESSAYS * times]

    def swap_in(self, stages, fault):
        self.cluster.processes.stop(stages)
        script = Path(__file__).with_name("faulty_worker.py")
        for stage in stages:
            command = (sys.executable, script, stage, fault, self.folder)
            self.cluster.processes.start(
                stage, replace(self.cluster.service(stage), command=command)
            )

    def kill(self, name):
        os.kill(int((self.cluster.folder / f"{name}.pid").read_text()), 9)
        eventually(lambda: not self.cluster.processes.find(name))

    def assert_all_end_well(self):
        deadline = time.monotonic() + 120
        for id_, text in self.sent.items():
            assert self.caller.ended(id_, deadline - time.monotonic())["status"] == "succeeded"
            if text:
                assert self.caller.client.report(id_).matches == self.undisturbed[text].matches
        eventually(lambda: len(self.receiver.endings()) >= len(self.sent))
        time.sleep(1)
        assert self.receiver.endings() == sorted(self.sent)


@pytest.fixture
def trial(cluster, receiver, source_folder, tmp_path):
    yield Trial(cluster, receiver, source_folder, tmp_path)
    (tmp_path / "resume").touch()
    running = {stage: cluster.processes.find(stage) for stage in Stage}
    cluster.processes.stop([s for s, p in running.items() if p and str(tmp_path) in p.cmdline()])
    cluster.up()


def test_every_worker_may_be_killed_in_mid_task(trial):
    trial.swap_in(list(Stage), "hang")
    for stage in reversed(Stage):
        if stage == Stage.indexing:
            trial.send(
                "A tram runs from the harbour to the old mill. " * 3, "indexing.txt", "sources"
            )
        else:
            trial.send(ESSAYS[0], f"{stage}.txt")
        eventually((trial.folder / stage).exists, 120)
    trial.send_all()
    for stage in Stage:
        trial.kill(stage)
    trial.cluster.up()
    trial.assert_all_end_well()


@pytest.mark.parametrize(
    "server",
    [
        "postgresql",
        *(pytest.param(s, marks=pytest.mark.long) for s in ("opensearch", "redis", "gateway")),
    ],
)
def test_a_server_may_be_killed_under_load(trial, server):
    trial.cluster.processes.stop(["retrieval"] if server == "opensearch" else [])
    ids = trial.send_all(3)
    trial.kill(server)
    if server != "gateway":
        assert trial.caller.http.get("/readyz").status_code == 503
    if server in ("opensearch", "redis"):
        trial.cluster.start(["retrieval"])
        ids += trial.send_all()
        time.sleep(5)
        assert trial.caller.client.job(ids[-1])["finished_at"] is None
    trial.cluster.up()
    trial.send_all()
    trial.assert_all_end_well()


@pytest.mark.long
def test_redis_may_be_emptied(trial):
    trial.cluster.processes.stop(["classification"])
    trial.send_all(2)
    queue = cluster_queue(trial.cluster.settings)
    eventually(lambda: all(queue.depths()["classification", lane] for lane in (False, True)))
    redis.Redis.from_url(trial.cluster.variables["CROSSTRACE_REDIS_URL"]).flushall()
    trial.cluster.up()
    trial.send_all()
    trial.assert_all_end_well()


def test_any_message_may_be_delivered_twice(trial):
    queue = cluster_queue(trial.cluster.settings)
    for id_ in trial.send_all():
        for stage in [*Stage] * 2:
            queue.send([Task(id_, stage, 0, False)])
    trial.assert_all_end_well()


@pytest.mark.long
def test_one_failed_item_of_a_search_does_not_read_as_no_hits(trial):
    trial.swap_in(["retrieval"], "bad-item")
    trial.send_all()
    trial.assert_all_end_well()
    assert "only part of a search" in (trial.cluster.folder / "retrieval.log").read_text()


@pytest.mark.long
def test_a_source_may_be_deleted_twice_while_it_is_being_indexed(trial):
    catalogue, tenant = cluster_catalogue(trial.cluster.settings), trial.caller.tenant
    index = catalogue.searching(tenant)[0]
    before = index.count(tenant)
    trial.swap_in(["indexing"], "late")
    id_ = trial.caller.send("sources", innocent("bees", "en"), "late.txt")
    eventually((trial.folder / "indexing").exists)
    assert [trial.caller.http.delete(f"/v1/sources/{id_}").status_code for _ in range(2)] == [
        204,
        404,
    ]
    eventually(lambda: catalogue.store.list_sources(tenant, "swept"))
    (trial.folder / "resume").touch()
    trial.send_all()
    trial.assert_all_end_well()
    assert trial.caller.ended(id_)["error"]["code"] == "cancelled"
    assert (len(trial.caller.client.sources()), index.count(tenant)) == (4, before)


@pytest.mark.long
def test_a_document_that_kills_its_worker_fails_alone(trial):
    trial.swap_in(["language_id"], "die")
    poison = trial.caller.send("checks", ESSAYS[0], "poison.txt")
    trial.send_all()
    trial.assert_all_end_well()
    error = trial.caller.ended(poison, 180)["error"]
    assert error == {
        "code": "worker_lost",
        "detail": "this document stopped the language_id worker 3 times",
    }


def test_checks_and_imports_go_on_during_a_rebuild(trial, command):
    variables = os.environ | trial.cluster.variables
    rebuild, added = subprocess.Popen([command, "reindex"], env=variables), 0
    while rebuild.poll() is None:
        added += 1
        trial.send(f"Ferry {added} sails from the north pier to the island. " * 3, route="sources")
        trial.caller.ended(trial.send(ESSAYS[added % len(ESSAYS)]))
    assert rebuild.returncode == 0
    trial.assert_all_end_well()
    # This refuses an index that lacks any sentence.
    assert (
        cluster_catalogue(trial.cluster.settings).searching(trial.caller.tenant)[1]["reference"]
        == 4 + added
    )


@pytest.mark.long
def test_a_backup_restored_into_an_empty_cluster_gives_the_same_reports(
    trial, new_cluster, cli, tmp_path
):
    id_ = trial.send(ESSAYS[0])
    report, programs = trial.caller.client.report(id_), trial.cluster.prefix / "bin"
    trial.assert_all_end_well()
    old, dump = trial.cluster.variables["CROSSTRACE_DATABASE_URL"], tmp_path / "backup"
    subprocess.run([programs / "pg_dump", "--format=custom", f"--file={dump}", old], check=True)

    empty = new_cluster()
    empty.processes.stop(["gateway"])
    new = f"--dbname={empty.variables['CROSSTRACE_DATABASE_URL']}"
    options = ("--clean", "--if-exists", "--no-owner", "--single-transaction")
    subprocess.run([programs / "pg_restore", *options, new, dump], check=True)
    empty.up()
    client = Client(empty.url, trial.caller.token)
    assert client.report(id_) == report
    waiting = client.submit("checks", file=("essay.txt", ESSAYS[0].encode()))
    assert client.job(waiting, wait=8)["stage"] == "retrieval"
    assert cli("reindex", **empty.variables).returncode == 0
    assert client.report(waiting).matches == report.matches
    empty.down()


def test_no_log_has_a_documents_text_or_name(trial):
    trial.caller.ended(id_ := trial.send(source("bees", "de"), "Geheimname.txt"))
    logs = "".join(path.read_text() for path in trial.cluster.folder.glob("*.log"))
    assert id_ in logs
    assert not any(word in logs for word in ("Geheimname", "Bienenvolk", "honeybees"))
