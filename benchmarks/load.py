"""Deadline night: thousands of essays at once, through a running cluster and then embedded.

    make up && . .run/env && python benchmarks/load.py COLLECTION [--essays 3000] [--words 300]

The essays are cut from the collection's innocent text, and a third get one of its cases. In
mid-run a second classification worker is started, and another tenant sends a single check.
"""

import json
import random
import secrets
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import typer
from running import CROSSTRACE, run
from stages import costs_printed

from crosstrace import Client, Settings
from crosstrace.evaluation.annotations import read_annotations
from crosstrace.jobs.keys import Keys, Role
from crosstrace.stages.extraction import read_document
from crosstrace.stages.language_id import identify_languages
from crosstrace.text.span import Span
from crosstrace_services.wiring import cluster_database

SENDERS = 16
POLLS_PER_SECOND = 10


def main(
    collection: Path, essays: int = 3000, words: int = 300, cluster: Path = Path(".run")
) -> None:
    settings = Settings()
    keys = Keys(cluster_database(settings))
    flood, other = (
        Client(api_key=keys.create(f"load-{secrets.token_hex(4)}", "load", Role.admin)[1])
        for _ in range(2)
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder, library = Path(scratch, "essays"), Path(scratch, "library")
        paths = write_essays(collection, folder, essays, words)
        flood.add(collection / "src")
        with costs_printed(cluster, essays / 1000, "ms an essay, less the second worker's"):
            cluster_seconds = run_cluster(flood, other, paths, Path(scratch, "worker.log"))
        paths[-1].unlink()
        run("add", collection / "src", "--library", library)
        embedded_seconds = run("check", folder, "--library", library, "--format", "json").seconds
    for name, taken in ("cluster", cluster_seconds), ("embedded", embedded_seconds):
        print(f"{name}: {taken:.0f} s, {essays / taken:.1f} essays a second")
    print(f"the cluster's throughput is {embedded_seconds / cluster_seconds:.0%} of the embedded")


def write_essays(collection: Path, folder: Path, count: int, words: int) -> list[Path]:
    """All distinct. The last file is corrupt."""
    chance, cases = random.Random(0), read_annotations(collection)
    innocent: list[str] = []
    passages: list[list[str]] = []
    for path in sorted((collection / "susp").iterdir()):
        text = read_document(path).text
        spans = [Span(*row) for row in identify_languages(text).spans.tolist()]
        own = [case.span for case in cases if case.submission == path.name]
        innocent += [s.cut(text) for s in spans if not any(s.overlap(case) for case in own)]
        passages += [[s.cut(text) for s in spans if s.overlap(case)][:4] for case in own]
    essays: dict[str, None] = {}
    while len(essays) < count:
        stretches = [chance.choice(passages)] if len(essays) % 3 == 0 else []
        while sum(len(sentence.split()) for each in stretches for sentence in each) < words - 30:
            start = chance.randrange(len(innocent))
            stretches.append(innocent[start : start + 3])
        chance.shuffle(stretches)
        essays["\n\n".join(map(" ".join, stretches))] = None
    folder.mkdir()
    paths = [folder / f"essay-{number:05}.txt" for number in range(count + 1)]
    for path, data in zip(paths, [*map(str.encode, essays), chance.randbytes(2000)], strict=True):
        path.write_bytes(data)
    return paths


def run_cluster(flood: Client, other: Client, paths: list[Path], log: Path) -> float:
    ids: list[str] = []
    polls: list[float] = []
    done = threading.Event()

    def poll() -> None:
        while not done.wait(1 / POLLS_PER_SECOND):
            if ids:
                asked = time.perf_counter()
                flood.job(random.choice(ids))
                polls.append(time.perf_counter() - asked)

    threading.Thread(target=poll, daemon=True).start()
    start = time.time()
    with ThreadPoolExecutor(SENDERS) as pool:
        list(
            pool.map(
                lambda p: ids.append(flood.submit("checks", file=(p.name, p.read_bytes()))), paths
            )
        )
    print(f"all accepted after {time.time() - start:.0f} s")
    asked = time.time()
    other.check(paths[0])
    print(f"another tenant's check took {time.time() - asked:.1f} s")

    joined = time.time()
    with log.open("w") as file:
        worker = subprocess.Popen(
            ["nice", "-n5", CROSSTRACE, "worker", "classification"], stderr=file
        )
    try:
        for id_ in reversed(ids[-50:]):
            while not flood.job(id_, wait=25)["finished_at"]:
                pass
        while not all(job["finished_at"] for job in flood.jobs()):
            time.sleep(2)
        jobs = flood.jobs()
    finally:
        done.set()
        worker.terminate()
        worker.wait()

    entries = (json.loads(line) for line in log.read_text().splitlines() if line.startswith("{"))
    tasks = [entry for entry in entries if entry["message"] == "task done"]
    if tasks:
        first = datetime.fromisoformat(tasks[0]["time"]).timestamp()
        print(f"the second worker did {len(tasks)} tasks, the first after {first - joined:.0f} s")
    print("failed:", [(job["name"], job["error"]["code"]) for job in jobs if job["error"]])
    median, p95 = np.percentile(polls, [50, 95]) * 1000
    print(f"{len(polls)} polls: median {median:.0f} ms, p95 {p95:.0f} ms")
    return max(datetime.fromisoformat(job["finished_at"]).timestamp() for job in jobs) - start


if __name__ == "__main__":
    typer.run(main)
