"""What each format has stored opens whole. `frozen.py` makes the files."""

import json
import shutil
import subprocess

import psycopg
import pytest
from pydantic import SecretStr

from crosstrace import Client, Label, pipeline
from crosstrace.folder import TENANT
from crosstrace.shelf import shelve
from crosstrace.store.schema import FORMAT_VERSION
from crosstrace_services.wiring import cluster_catalogue
from frozen import FORMATS, everything
from servers import free_port, new_database, serving
from topics import document, innocent, source, write

EACH_FORMAT = pytest.mark.parametrize("format", [str(n + 1) for n in range(FORMAT_VERSION)])
SUBMISSION = f"{source('sleep', 'en')}\n\n{innocent('bees', 'de')}"
SOURCES = {"Schlaf 睡眠.txt", "1.txt", "2.docx"}


def as_then(now, then):
    """Without the fields that later versions have added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_then(now[name], then[name]) for name in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def assert_whole(port, expected):
    frozen = json.loads(expected.read_bytes())
    now, then = everything(Client(f"http://127.0.0.1:{port}", frozen["key"])), frozen["answers"]
    now["audit"] = now["audit"][: len(then["audit"])]
    assert as_then(now, then) == then


def restored(cluster, format):
    """The variables of a cluster that has this dump."""
    url, dump = new_database(cluster), FORMATS / format / "postgresql.dump"
    program = cluster.prefix / "bin" / "pg_restore"
    subprocess.run([program, "--no-owner", f"--dbname={url}", dump], check=True)
    queue = cluster.variables["CROSSTRACE_REDIS_URL"].removesuffix("0") + "1"
    return cluster.variables | {"CROSSTRACE_DATABASE_URL": url, "CROSSTRACE_REDIS_URL": queue}


@EACH_FORMAT
def test_an_embedded_library_opens_whole(cli, command, tmp_path, format):
    library, port = tmp_path / "library", free_port()
    shutil.unpack_archive(FORMATS / format / "embedded.zip", library)
    check = "check", write(tmp_path / "new.txt", SUBMISSION), "--library", library
    if "outdated_index" in cli(*check).stderr:
        assert cli("reindex", "--library", library).returncode == 0
    report = json.loads(cli(*check, "--format", "json").stdout)
    assert {each["name"] for each in report["sources"]} == SOURCES
    with serving(command, library, port):
        assert_whole(port, FORMATS / format / "embedded.json")


@EACH_FORMAT
def test_a_dump_of_postgresql_opens_whole(cli, command, cluster, method, format):
    variables, port = restored(cluster, format), free_port()
    assert [cli(step, **variables).returncode for step in ("migrate", "reindex")] == [0, 0]
    with serving(command, None, port, **variables):
        assert_whole(port, FORMATS / format / "postgresql.json")
    url = SecretStr(variables["CROSSTRACE_DATABASE_URL"])
    catalogue = cluster_catalogue(cluster.settings.model_copy(update={"database_url": url}))
    shelf = shelve(catalogue.store, *catalogue.searching(TENANT), TENANT, Label(), None, method)
    found = pipeline.check(pipeline.prepare(document(SUBMISSION), method), shelf, method)
    assert {shelf.sources.about(run.source).name for run in found.runs} == SOURCES


def test_a_database_from_a_newer_version_is_refused_by_every_service(cli, cluster):
    variables = restored(cluster, "1")
    with psycopg.connect(variables["CROSSTRACE_DATABASE_URL"]) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
    port = str(free_port())
    for arguments in (
        ["migrate"],
        ["reindex"],
        ["keys", "list"],
        ["gateway", "--port", port],
        ["worker", "merge"],
    ):
        done = cli(*arguments, **variables)
        assert (done.returncode, "newer_library" in done.stderr) == (1, True), arguments
