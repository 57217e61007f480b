"""Freezes a small library in the current format, which every later version must open whole.

    .venv/bin/python tests/frozen.py

Run it once for each new format. A format's files are never made again.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import made
from crosstrace import Decision, Settings
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.models.loader import FINGERPRINT
from crosstrace.store.schema import FORMAT_VERSION
from crosstrace_services.local.cluster import LocalCluster
from crosstrace_services.wiring import cluster_database
from servers import Caller, free_port, serving, upload
from topics import essay, innocent, source

FORMATS = Path(__file__).parent / "data" / "formats"


def fill(admin):
    """Leaves rows in every table that outlives a job."""
    client, shared = admin.client, innocent("bees", "en")

    def sent(route, text, name, **fields):
        return admin.ended(admin.send(route, text, name, **fields))["id"]

    client.privacy.set_retention(36_500)
    admin.colleague("review", assignments=["A1"], is_blind=True)
    sent("sources", source("bees", "en"), "bees.txt", title="Bees", url="https://example.org/b")
    sent("sources", source("sleep", "de"), "Schlaf 睡眠.txt")
    sent("sources", source("glaciers", "en"), "erased.txt", author="s-0")
    sent("sources", innocent("printing", "en"), "task.txt", template="true", assignment="A1")
    kept = {"keep": "true", "assignment": "A1"}
    first = sent("checks", f"{shared}\n\n{source('bees', 'es')}", "1.txt", author="s-1", **kept)
    paragraphs = shared, source("glaciers", "en"), innocent("printing", "en")
    hidden = made.paragraph(made.run("Words that nobody sees.", "<w:vanish/>"))
    docx = made.docx("".join(map(made.paragraph, paragraphs)) + hidden)
    client.wait(client.submit("checks", file=("2.docx", docx), author="s-2", **kept))
    sent("checks", "Too short.", "failed.txt")
    pair = upload(essay("sleep", "ru")) | {"source": ("s.txt", source("sleep", "zh").encode())}
    client.wait(client.submit("comparisons", **pair))
    client.methods.enable("fingerprints")
    sent("checks", essay("bees", "en"), "unkept.txt", method="fingerprints")
    client.privacy.erase("s-0")
    report = client.translated(client.report(first))
    client.cases.decide(first, Decision(match=report.matches[-1].id, note="Cited"))
    client.cases.hold(first)


def everything(client):
    """All that an admin can read, by its path. The audit log comes last, and is oldest first."""
    lists = "sources", "jobs", "checks", "assignments"
    found = {name: list(client.every(f"/v1/{name}")) for name in lists}
    paths = ["me", "retention", "assignments/A1"] + [
        f"checks/{check['id']}/report?version={version}&translate=true"
        for check in found["checks"]
        if check["figures"]
        for version in range(1, check["figures"]["versions"] + 1)
    ]
    found |= {path: client.request("GET", f"/v1/{path}") for path in paths}
    return found | {"audit": list(client.every("/v1/audit"))[::-1]}


def freeze(url, database, target):
    fill(admin := Caller(url, database, tenant=TENANT))
    shown = {"key": admin.token, "answers": everything(admin.client)}
    target.write_text(json.dumps(shown, ensure_ascii=False) + "\n", "utf-8")


def main(scratch, target):
    os.environ["CROSSTRACE_TRANSLATION_MODEL"] = "google/flan-t5-base"
    target.mkdir(parents=True)
    folder, port = LibraryFolder(scratch / "library", True, FINGERPRINT), free_port()
    with serving(Path(sys.executable).with_name("crosstrace"), scratch / "library", port):
        freeze(f"http://127.0.0.1:{port}", folder.store.database, target / "embedded.json")
    folder.close()
    shutil.make_archive(target / "embedded", "zip", scratch / "library")
    cluster = LocalCluster(scratch / "cluster", Settings())
    try:
        cluster.up()
        freeze(cluster.url, cluster_database(cluster.settings), target / "postgresql.json")
        dump = cluster.prefix / "bin" / "pg_dump", "--format=custom", "--file=postgresql.dump"
        url = cluster.variables["CROSSTRACE_DATABASE_URL"]
        subprocess.run([*dump, url], cwd=target, check=True)
    finally:
        cluster.down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), FORMATS / str(FORMAT_VERSION))
