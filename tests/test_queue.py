"""The cluster's queue, against a Redis with TLS."""

import subprocess
from urllib.parse import quote

import pytest

from crosstrace import Settings
from crosstrace.errors import InvalidInput, Unavailable
from crosstrace.jobs.job import Task
from crosstrace_services.celery_queue import CeleryQueue
from crosstrace_services.local.programs import installed_servers
from servers import eventually, free_port

MESSAGE = [Task("0" * 16, "merge", 0, False)]


@pytest.fixture
def secure_redis(tmp_path):
    """Its URL, and the certificate that it has signed itself."""
    programs, port = installed_servers(Settings().cache) / "bin", free_port()
    signing = "req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=tests"
    names = "-addext subjectAltName=IP:127.0.0.1"
    subprocess.run([programs / "openssl", *f"{signing} {names}".split()], cwd=tmp_path, check=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --logfile log"
    files = "--tls-cert-file certificate --tls-key-file key"
    command = [programs / "redis-server", *f"{options} {files}".split()]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            log = tmp_path / "log"
            eventually(lambda: log.exists() and "Ready to accept" in log.read_text())
            yield f"rediss://127.0.0.1:{port}", tmp_path / "certificate"
        finally:
            server.kill()


def test_only_a_redis_with_a_trusted_certificate_is_sent_anything(secure_redis):
    url, certificate = secure_redis
    with pytest.raises(Unavailable):
        CeleryQueue(f"{url}/0").send(MESSAGE)
    # kombu would reuse the first connection for the same database.
    trusting = CeleryQueue(f"{url}/1?ssl_ca_certs={quote(str(certificate))}")
    trusting.send(MESSAGE)
    assert trusting.depths()["merge", False] == 1


def test_a_url_without_its_scheme_is_named():
    with pytest.raises(InvalidInput, match="CROSSTRACE_REDIS_URL"):
        CeleryQueue("127.0.0.1:6379")
