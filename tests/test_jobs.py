"""The rules of jobs, on a gateway whose tasks run only when a test says so."""

import json
import logging
from ipaddress import ip_address, ip_network

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import func, select, update

from crosstrace import Settings
from crosstrace.errors import Unavailable
from crosstrace.folder import LibraryFolder
from crosstrace.jobs.deliveries import RETRY_SECONDS, take_due
from crosstrace.jobs.job import Stage
from crosstrace.jobs.keys import Keys, Role
from crosstrace.jobs.sweeper import resend_stalled
from crosstrace.jobs.tasks import Tasks
from crosstrace.models.loader import FINGERPRINT
from crosstrace.review.privacy import expire_everywhere
from crosstrace.store import schema
from crosstrace_services.gateway.addresses import is_allowed
from crosstrace_services.gateway.app import create_app
from crosstrace_services.logs import JsonFormatter
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.runner import WORK, Runner
from servers import upload
from topics import essay, source

ESSAY = essay("bees", "de")


class ListQueue:
    def __init__(self):
        self.waiting = []

    def send(self, message):
        self.waiting.append(message)

    def depths(self):
        lanes = [(task.stage, task.is_bulk) for task, *_ in self.waiting]
        return {(s, b): lanes.count((s, b)) for s in Stage for b in (False, True)}


class Rig:
    def __init__(self, folder, methods, **settings):
        self.folder, self.queue = LibraryFolder(folder, True, FINGERPRINT), ListQueue()
        self.database = self.folder.store.database
        self.bench = Bench(self.folder, Tasks(self.database, self.queue), methods)
        #: What each host resolves to. Nothing is ever sent to any but loopback.
        self.hosts = {"hooks.test": ["127.0.0.1"]}
        self.app = create_app(Settings(**settings), self.folder, self.queue, self._resolve)
        self.http = self.caller("t")

    def caller(self, tenant):
        token = Keys(self.database).create(tenant, "tests", Role.admin)[1]
        return TestClient(self.app, headers={"Authorization": f"Bearer {token}"})

    def send(self, route="checks", text=ESSAY, **data):
        return self.http.post(f"/v1/{route}", files=upload(text), data=data).json()["id"]

    def job(self, id_):
        return self.http.get(f"/v1/jobs/{id_}").json()

    def run(self, most=100, **work):
        runner = Runner(self.bench, WORK | work)
        for _ in range(most):
            if self.queue.waiting:
                runner.run(self.queue.waiting.pop(0))

    def let_leases_run_out(self):
        with self.database.writing() as connection:
            connection.execute(update(schema.tasks).values(time=0))
        resend_stalled(self.database, self.queue)

    def rows(self, table):
        with self.database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(table))

    def deliver(self):
        with self.database.writing() as connection:
            connection.execute(update(schema.deliveries).values(due_at=0))
        for due in take_due(self.database, 10):
            self.app.state.backend.webhooks.deliver(due)

    def _resolve(self, host):
        return [ip_address(each) for each in self.hosts[host]]


@pytest.fixture
def rig(methods, tmp_path):
    rig = Rig(tmp_path, methods)
    rig.send("sources", source("bees", "en"))
    rig.run()
    return rig


def raising(error):
    def work(claim, bench):
        raise error

    return work


def test_a_job_shows_its_stage_and_leaves_no_work_behind(rig):
    id_, seen = rig.send(), []
    while rig.queue.waiting:
        seen.append(rig.job(id_))
        rig.run(1)
    assert [job["stage"] for job in seen] == [s for s in Stage if s != Stage.indexing]
    assert [job["progress"] for job in seen] == sorted(job["progress"] for job in seen)
    assert (rig.job(id_)["status"], rig.job(id_)["progress"]) == ("succeeded", 1)
    assert [rig.rows(t) for t in (schema.uploads, schema.tasks, schema.findings)] == [0, 0, 0]


@pytest.mark.parametrize("tasks_before", range(6))
def test_a_job_cancelled_at_any_stage_can_be_retried(rig, tasks_before):
    id_ = rig.send()
    rig.run(tasks_before)
    assert rig.http.post(f"/v1/jobs/{id_}/cancel").json()["error"]["code"] == "cancelled"
    rig.run()
    assert rig.job(id_)["status"] == "failed"
    assert rig.http.post(f"/v1/jobs/{id_}/retry").status_code == 202
    rig.run()
    assert len(rig.http.get(f"/v1/checks/{id_}/report").json()["matches"]) == 1


@pytest.mark.parametrize("tasks_before", range(5))
def test_a_source_removed_at_any_stage_is_gone_for_good(rig, tasks_before):
    id_ = rig.send("sources", source("sleep", "en"))
    rig.run(tasks_before)
    assert rig.http.delete(f"/v1/sources/{id_}").status_code == 204
    assert rig.http.post(f"/v1/jobs/{id_}/retry").status_code == 409
    rig.run()
    assert (rig.rows(schema.texts), rig.rows(schema.uploads)) == (1, 0)
    assert len(rig.http.get("/v1/sources").json()["items"]) == 1


def test_a_worker_that_outlives_its_lease_changes_nothing(rig):
    id_ = rig.send()
    [slow] = rig.bench.tasks.claim(rig.queue.waiting.pop())
    outcome = WORK["extraction"](slow, rig.bench)
    rig.let_leases_run_out()
    rig.run(1)
    rig.bench.tasks.finish({slow: outcome})
    assert [task.stage for [task] in rig.queue.waiting] == ["language_id"]
    rig.run()
    assert rig.job(id_)["status"] == "succeeded"


def test_only_tasks_whose_message_is_gone_are_sent_again(rig):
    ids = [rig.send() for _ in range(3)]
    assert resend_stalled(rig.database, rig.queue, grace=0) == 0
    del rig.queue.waiting[0]
    assert resend_stalled(rig.database, rig.queue, grace=0) == 1
    assert rig.queue.waiting[-1][0].job == ids[0]


def test_an_outage_uses_up_no_attempt(rig):
    id_ = rig.send()
    for _ in range(4):
        rig.run(retrieval=raising(Unavailable("away")))
        rig.let_leases_run_out()
    rig.run()
    assert rig.job(id_)["status"] == "succeeded"


def test_a_bug_fails_the_job_at_the_third_attempt_and_logs_no_text(rig, caplog):
    id_, statuses = rig.send(), []
    caplog.set_level(logging.INFO)
    for _ in range(3):
        rig.run(merge=raising(ValueError(ESSAY)))
        statuses.append(rig.job(id_)["status"])
        rig.let_leases_run_out()
    assert statuses == ["running", "running", "failed"]
    lines = [json.loads(JsonFormatter().format(record)) for record in caplog.records]
    assert any(line.get("job") == id_ and line.get("error") == "ValueError" for line in lines)
    assert "Bienen" not in json.dumps([lines, rig.job(id_)])


def test_imports_and_floods_take_the_bulk_lane_and_a_single_check_does_not(rig):
    for number in range(10):
        rig.send("sources", f"{number} {ESSAY}")
    for _ in range(12):
        rig.send()
    rig.caller("other").post("/v1/checks", files=upload(ESSAY))
    lanes = [task.is_bulk for [task] in rig.queue.waiting]
    assert lanes == [True] * 10 + [False] * 8 + [True] * 4 + [False]


@pytest.mark.parametrize(
    ("limit", "code"), [("requests_per_minute", "rate_limited"), ("most_queued_jobs", "queue_full")]
)
def test_a_limit_answers_429_to_its_own_tenant_only(methods, tmp_path, limit, code):
    rig = Rig(tmp_path, methods, **{limit: 2})
    answers = [rig.http.post("/v1/checks", files=upload(ESSAY)) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    assert answers[-1].json()["code"] == code
    assert 10 <= int(answers[-1].headers["Retry-After"]) <= 30
    assert rig.caller("other").post("/v1/checks", files=upload(ESSAY)).status_code == 202


def test_a_floods_essays_travel_together_and_fail_alone(rig):
    ids = [rig.send(text="short" if number == 10 else ESSAY) for number in range(14)]
    rig.run(14)
    assert sorted(map(len, rig.queue.waiting)) == [1] * 8 + [5]
    assert resend_stalled(rig.database, rig.queue, grace=0) == 0
    rig.http.post(f"/v1/jobs/{ids[11]}/cancel")

    def picky(claim, bench):
        assert claim.job.id != ids[12]
        return WORK["retrieval"](claim, bench)

    for _ in range(3):
        rig.run(retrieval=picky)
        rig.let_leases_run_out()
    codes = [(rig.job(id_)["error"] or {}).get("code") for id_ in ids]
    assert codes == [None] * 10 + ["too_short", "cancelled", "internal_error", None]
    reports = [rig.http.get(f"/v1/checks/{id_}/report").json() for id_ in (ids[0], ids[9], ids[13])]
    assert reports[0]["matches"] == reports[1]["matches"] == reports[2]["matches"] != []


def test_an_imports_sources_travel_together_and_twins_among_them_are_one(rig):
    ids = [rig.send("sources", text) for text in (ESSAY, f"Another. {ESSAY}", ESSAY)]
    rig.run(3)
    assert list(map(len, rig.queue.waiting)) == [3]
    rig.run()
    first, other, twin = (rig.job(id_)["source_id"] for id_ in ids)
    assert first == twin != other
    listed = rig.http.get("/v1/sources").json()["items"]
    assert {each["id"] for each in listed} & set(ids) == {first, other}


def test_retention_deletes_old_submissions_and_keeps_sources(rig):
    id_ = rig.send()
    rig.run()
    expire_everywhere(rig.folder, rig.bench.methods.default, 1)
    assert rig.job(id_)["status"] == "succeeded"
    expire_everywhere(rig.folder, rig.bench.methods.default, 1e-9)
    assert (rig.job(id_)["code"], rig.rows(schema.documents)) == ("not_found", 1)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "192.0.0.9"),
        *("::1", "::", "fe80::1", "fd00::1", "ff0e::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"),
        *("2002:a00:1::", "2001::1"),
    ],
)
def test_an_internal_address_is_not_allowed(address):
    assert not is_allowed(ip_address(address), [])


def test_public_addresses_and_the_operators_networks_are_allowed():
    assert all(is_allowed(ip_address(each), []) for each in ("93.184.216.34", "2600::1"))
    assert is_allowed(ip_address("10.1.2.3"), [ip_network("10.1.0.0/16")])


@pytest.mark.parametrize(
    "url", ["http://mixed.test/", "file:///etc/hosts", "http://", "hooks.test"]
)
def test_a_webhook_that_could_not_be_sent_is_refused_at_once(rig, url):
    rig.hosts["mixed.test"] = ["127.0.0.1", "127.0.0.2"]
    answer = rig.http.post("/v1/checks", files=upload(ESSAY), data={"webhook_url": url})
    assert (answer.status_code, rig.queue.waiting) == (422, [])


def test_a_webhook_is_retried_follows_no_redirect_and_is_vetted_each_time(rig, receiver):
    rig.send(text="short", webhook_url=f"http://hooks.test:{receiver.server_port}/hook")
    rig.run()
    receiver.statuses += [500, 307]
    counts = []
    for addresses in ["127.0.0.1"], ["127.0.0.1", "127.0.0.2"], ["127.0.0.1"], ["127.0.0.1"]:
        rig.hosts["hooks.test"] = addresses
        rig.deliver()
        counts.append(len(receiver.received))
    assert (counts, len(receiver.endings()), rig.rows(schema.deliveries)) == ([1, 1, 2, 3], 1, 0)
    assert receiver.received[0][0]["Host"] == f"hooks.test:{receiver.server_port}"


def test_a_webhook_that_is_never_taken_is_given_up(rig, receiver):
    rig.send(text="short", webhook_url=f"http://hooks.test:{receiver.server_port}/hook")
    rig.run()
    receiver.statuses += [500] * 20
    for _ in range(20):
        rig.deliver()
    assert len(receiver.received) == len(RETRY_SECONDS) + 1
