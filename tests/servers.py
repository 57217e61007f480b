"""What the tests of the gateway and the cluster share."""

import json
import os
import secrets
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psycopg

from crosstrace import Client
from crosstrace.jobs.keys import Keys, Role
from crosstrace_services.local.servers import answers


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, library, port, **variables):
    """With no library, a cluster's gateway."""
    arguments = ["serve", "--library", library] if library else ["gateway"]
    process = subprocess.Popen(
        [command, *arguments, "--port", str(port)], env=os.environ | variables
    )
    try:
        eventually(lambda: answers(f"http://127.0.0.1:{port}/readyz"))
        yield process
    finally:
        process.kill()
        process.wait()


def new_database(cluster, options=""):
    """The URL of an empty one."""
    url, name = cluster.variables["CROSSTRACE_DATABASE_URL"], f"test_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
    return f"{url.rpartition('/')[0]}/{name}"


def upload(text, name="essay.txt"):
    return {"file": (name, text.encode())}


class Caller:
    """A new key, by default of a new tenant, with plain HTTP and with the Python client."""

    def __init__(self, url, database, role="admin", tenant=None, **limits):
        self._place = url, database
        self.tenant = tenant or secrets.token_hex(4)
        self.key, self.token = Keys(database).create(self.tenant, "tests", Role(role), **limits)
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=url, headers=self.headers, timeout=90)
        self.client = Client(url, self.token)

    def colleague(self, role, **options):
        return Caller(*self._place, role, self.tenant, **options)

    def send(self, route, text, name="essay.txt", **fields):
        return self.client.submit(route, **fields, **upload(text, name))

    def ended(self, id_, seconds=120):
        return eventually(lambda: (job := self.client.job(id_, 5))["finished_at"] and job, seconds)


class Receiver(ThreadingHTTPServer):
    """Takes webhooks on loopback. It answers with each of `statuses` in turn, and then 204."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.statuses, self.received = [], []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def endings(self):
        """The job of each distinct message."""
        messages = {headers["webhook-id"]: body for headers, body in self.received}
        return sorted(json.loads(body)["data"]["id"] for body in messages.values())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((dict(self.headers), body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_GET(self):
        self.server.received.append((dict(self.headers), b""))
        self.send_error(404)

    do_HEAD = do_OPTIONS = do_PROPFIND = do_GET

    def log_message(self, *_):
        pass
