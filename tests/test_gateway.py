"""The API, alike from `crosstrace serve` and from the cluster."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from standardwebhooks import Webhook

from crosstrace import Client, Library, compare
from crosstrace.errors import Unauthorized
from crosstrace.jobs.keys import Keys
from crosstrace_services.gateway.guard import MOST_REQUEST_BYTES
from servers import Caller, eventually, free_port, serving, upload
from topics import TOPICS, document, essay, innocent, sentences, source, write


def evidence(report):
    return [(m.kind, m.submission, m.source.name, m.source.text, m.pairs) for m in report.matches]


def routes(url):
    paths = httpx.get(f"{url}/openapi.json").json()["paths"]
    return [(method, path) for path in paths if path.startswith("/v1") for method in paths[path]]


def test_a_check_finds_what_the_embedded_run_finds(admin, library):
    text = essay("printing", "zh").replace("\n", "\r\n") + "\x00"
    answer = admin.http.post("/v1/checks", files=upload(text, "论文.txt"))
    assert (answer.status_code, answer.json()["status"]) == (202, "queued")
    report, expected = admin.client.report(answer.json()["id"]), library.check(document(text))
    assert evidence(report) == evidence(expected) != []
    assert (report.name, report.sha256, report.searched) == (
        "论文.txt",
        expected.sha256,
        expected.searched,
    )


def test_a_long_submission_is_shared_out_and_joined_again(admin):
    pool = [s for topic in TOPICS for s in sentences(topic, "innocent", "en")]
    text = " ".join(f"In year {1000 + n}, {pool[n * 7 % len(pool)]}" for n in range(520))
    admin.client.wait(admin.send("sources", text, "long.txt"))
    [match] = admin.client.report(admin.send("checks", text)).matches
    assert match.submission.text == match.source.text == text


def test_a_comparison_adds_nothing_to_the_library(place, tmp_path):
    caller = Caller(*place, role="submit")
    files = (
        write(tmp_path / "a.txt", essay("sleep", "de")),
        write(tmp_path / "b.txt", source("sleep", "ru")),
    )
    assert evidence(caller.client.compare(*files)) == evidence(compare(*files)) != []
    assert caller.client.check(files[0]).matches == ()


def test_a_checked_submission_is_no_source_for_the_next(admin):
    for _ in range(2):
        assert admin.client.report(admin.send("checks", innocent("bees", "en"))).matches == ()


def test_a_file_sent_several_times_at_once_is_one_source(place):
    caller = Caller(*place)
    with ThreadPoolExecutor(4) as pool:
        ids = list(pool.map(lambda _: caller.send("sources", source("bees", "en")), range(4)))
    ended_with = {caller.client.wait(id_)["source_id"] for id_ in ids}
    assert ended_with == {each.id for each in caller.client.sources()}
    assert len(ended_with) == 1


def test_a_removed_source_leaves_old_reports_without_its_text(admin):
    id_ = admin.send("checks", essay("bees", "de"))
    before = admin.client.report(id_)
    path = f"/v1/sources/{before.matches[0].source.id}"
    assert [admin.http.delete(path).status_code for _ in range(2)] == [204, 404]
    after = admin.client.report(id_)
    assert (after.similarity, after.matches[0].source.text) == (before.similarity, "")
    assert admin.client.report(admin.send("checks", essay("bees", "de"))).matches == ()
    admin.client.wait(admin.send("sources", source("bees", "en"), "bees.txt"))
    assert len(admin.client.sources()) == 4


def test_a_batch_counts_its_jobs_and_one_bad_file_fails_alone(admin):
    texts = [essay(topic, "es") for topic in TOPICS] + ["too short"]
    batch = admin.http.post(
        "/v1/batches", files=[("file", ("e.txt", t.encode())) for t in texts]
    ).json()
    ended = [admin.ended(job["id"]) for job in batch["jobs"]]
    assert [job["error"] and job["error"]["code"] for job in ended] == [None] * 4 + ["too_short"]
    counts = admin.http.get(f"/v1/batches/{batch['id']}").json()
    assert (counts["succeeded"], counts["failed"], counts["progress"]) == (4, 1, 1)
    failed = ended[-1]["id"]
    assert admin.http.get(f"/v1/checks/{failed}/report").status_code == 409
    assert admin.http.post(f"/v1/jobs/{failed}/retry").status_code == 409


@pytest.mark.parametrize("path", ["/v1/sources", "/v1/jobs"])
def test_pages_give_each_item_once(admin, path):
    first = admin.http.get(path, params={"limit": 2}).json()
    second = admin.http.get(path, params={"limit": 2, "after": first["next"]}).json()
    assert len({item["id"] for item in first["items"] + second["items"]}) == 4
    assert second["next"] is None


def test_an_idempotency_key_makes_one_job(place):
    caller = Caller(*place)

    def send(text):
        return caller.http.post("/v1/checks", files=upload(text), headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as pool:
        assert (
            len({answer.json()["id"] for answer in pool.map(send, [essay("bees", "en")] * 4)}) == 1
        )
    assert send(essay("sleep", "en")).status_code == 422
    assert len(caller.http.get("/v1/jobs").json()["items"]) == 1


def test_no_route_with_data_is_open(place):
    expired, revoked = Caller(*place, expires_at=time.time() - 1), Caller(*place)
    Keys(place[1]).revoke(revoked.key.id)
    for headers in {}, {"Authorization": "Bearer guess"}, expired.headers, revoked.headers:
        with httpx.Client(base_url=place[0], headers=headers) as http:
            for method, path in routes(place[0]):
                answer = http.request(method, path.format(id="0" * 16))
                assert (answer.status_code, answer.json()["code"]) == (401, "unauthorized")
                assert answer.headers["Content-Type"] == "application/problem+json"


def test_each_role_may_do_only_its_part(admin):
    student, other, reviewer = (admin.colleague(role) for role in ("submit", "submit", "review"))
    id_ = student.send("checks", essay("bees", "de"))
    student.client.wait(id_)
    source_id = admin.client.sources()[0].id

    def statuses(method, path, **options):
        return [
            c.http.request(method, path, **options).status_code for c in (other, reviewer, admin)
        ]

    assert statuses("GET", f"/v1/checks/{id_}/report") == [404, 200, 200]
    assert statuses("POST", f"/v1/jobs/{id_}/cancel") == [404, 403, 409]
    assert statuses("GET", "/v1/sources") == [403, 200, 200]
    assert statuses("DELETE", f"/v1/sources/{source_id}") == [403, 403, 204]
    assert statuses("POST", "/v1/sources", files=upload("x")) == [403, 403, 202]
    assert statuses("POST", "/v1/batches", files=upload("x"), data={"kind": "source"}) == [
        403,
        403,
        202,
    ]
    assert other.http.get("/v1/jobs").json()["items"] == []


def test_another_tenant_learns_nothing_on_any_route(place, admin):
    text, repeat = essay("bees", "de"), {"Idempotency-Key": "same"}
    kept = {"keep": True, "author": "s-1", "assignment": "secret"}
    sent = {"files": upload(text, "secret.txt"), "data": kept, "headers": repeat}
    batch = admin.http.post("/v1/batches", **sent).json()
    job = batch["jobs"][0]["id"]
    report = admin.client.report(job)
    ids = [batch["id"], job, report.matches[0].source.id, "secret"]
    stranger, walked = Caller(*place), []
    for method, path in routes(place[0]):
        if "{id}" in path:
            body = {"json": {"rule": "stock"}} if "decisions" in path else {}
            nothing = stranger.http.request(method, path.format(id="0" * 16), **body)
            for id_ in ids:
                answer = stranger.http.request(method, path.format(id=id_), **body)
                assert answer.status_code == 404
                assert answer.text == nothing.text or id_ == "secret"
        elif path == "/v1/methods":
            assert not any(each.sources_left for each in stranger.client.methods.all())
        elif method == "get":
            for query in {}, {"batch": ids[0]}, {"name": "bees.txt"}:
                assert stranger.http.get(path, params=query).json().get("items", []) == []
        else:
            walked.append(path)
    posted = "batches", "checks", "comparisons", "erasures", "retention", "sources"
    assert sorted(walked) == [f"/v1/{name}" for name in posted]
    assert stranger.client.privacy.erase("s-1") == []
    stranger.client.privacy.set_retention(7)
    assert admin.client.privacy.retention() is None
    own = stranger.http.post("/v1/batches", **sent).json()
    theirs = stranger.client.report(own["jobs"][0]["id"])
    assert (theirs.matches, theirs.searched.sources) == ((), 0)
    twin = stranger.client.wait(stranger.send("sources", source("bees", "en"), "bees.txt"))
    assert twin["source_id"] == twin["id"]
    metrics = stranger.http.get("/metrics").text
    assert not any(secret in metrics for secret in (admin.tenant, "secret.txt", *ids))
    assert admin.client.report(job) == report


def test_a_missing_key_is_refused_before_the_body_is_read(place):
    with socket.create_connection(("127.0.0.1", httpx.URL(place[0]).port), timeout=5) as raw:
        raw.sendall(b"POST /v1/checks HTTP/1.1\r\nHost: x\r\nContent-Length: 99999\r\n\r\n")
        assert raw.recv(100).startswith(b"HTTP/1.1 401")


def test_an_oversize_body_is_refused_even_when_chunked(place):
    def chunks():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield from [b"a" * 2**20] * (MOST_REQUEST_BYTES // 2**20 + 1)

    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    answer = Caller(*place).http.post("/v1/checks", content=chunks(), headers=kind)
    assert (answer.status_code, answer.json()["code"]) == (413, "too_large")


def test_a_webhook_is_signed_and_says_how_the_job_ended(place, receiver):
    caller = Caller(*place)
    id_ = caller.send("checks", "too short", webhook_url=receiver.url)
    [(headers, body)] = eventually(lambda: receiver.received)
    event = Webhook(caller.key.webhook_secret).verify(body, headers)
    assert (event["type"], event["data"]["id"], event["data"]["error_code"]) == (
        "job.failed",
        id_,
        "too_short",
    )


def test_the_api_docs_load_nothing_from_outside(place):
    page = httpx.get(f"{place[0]}/docs").text
    assert "swagger" in page
    assert "https://" not in page


def test_the_commands_work_through_a_gateway(cli, place, source_folder, tmp_path):
    remote = {"CROSSTRACE_URL": place[0], "CROSSTRACE_API_KEY": Caller(*place).token}
    assert cli("add", source_folder, **remote).stdout == "Added 4 sources.\n"
    assert cli("remove", "sleep.txt", **remote).returncode == 0
    assert len(json.loads(cli("list", "--format", "json", **remote).stdout)) == 3
    files = write(tmp_path / "empty.txt", ""), write(tmp_path / "e.txt", essay("bees", "ru"))
    done = cli("check", *files, "--format", "json", **remote)
    assert (done.returncode, done.stderr.split(": ")[:2]) == (1, [str(files[0]), "empty"])
    assert json.loads(done.stdout)["matches"][0]["source"]["name"] == "bees.txt"
    assert "unauthorized" in cli("list", **remote | {"CROSSTRACE_API_KEY": "wrong"}).stderr


def test_served_jobs_and_their_client_survive_a_restart(cli, command, source_folder, tmp_path):
    Library(tmp_path).add(source_folder)
    made = json.loads(
        cli("keys", "create", "tests", "--library", tmp_path, "--format", "json").stdout
    )
    assert made["key"].encode() not in b"".join(p.read_bytes() for p in tmp_path.glob("*.sqlite*"))
    port = free_port()
    client = Client(f"http://127.0.0.1:{port}", made["key"])
    with serving(command, tmp_path, port):
        ids = [client.submit("checks", **upload(essay(topic, "de"))) for topic in TOPICS]
    with ThreadPoolExecutor(1) as pool:
        reports = pool.map(client.report, ids)
        with serving(command, tmp_path, port):
            assert [r.matches[0].source.name for r in reports] == [f"{t}.txt" for t in TOPICS]
            assert cli("keys", "revoke", made["id"], "--library", tmp_path).returncode == 0
            with pytest.raises(Unauthorized):
                client.job(ids[0])
