"""Keeps an assignment of 250 to 2,000 submissions, and prints time and memory for each size.

    python benchmarks/assignment.py COLLECTION

Each has about 300 words: the same template, and as much again that no other has, from the
collection's suspicious texts. With CROSSTRACE_URL set, only the largest size runs, at that gateway.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from running import CROSSTRACE

from crosstrace import Settings

_WORDS = 150


def passages(collection: Path) -> list[str]:
    paths = sorted(collection.glob("susp/*.txt"))
    sentences = dict.fromkeys(
        s for p in paths for s in " ".join(p.read_text("utf-8").split()).split(". ")
    )
    found, passage = [], ""
    for sentence in sentences:
        passage += f"{sentence}. "
        if passage.count(" ") >= _WORDS - 10:
            found.append(passage.strip())
            passage = ""
    return found


def measure(template: str, answers: list[str], folder: Path) -> str:
    (folder / "in").mkdir(parents=True)
    (folder / "template.txt").write_text(template, "utf-8")
    for number, answer in enumerate(answers):
        (folder / "in" / f"{number}.txt").write_text(f"{template}\n\n{answer}", "utf-8")
    where = ["--assignment", "A1", *([] if Settings().url else ["--library", "library"])]
    subprocess.run(
        [CROSSTRACE, "add", "template.txt", "--template", *where],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    start = time.perf_counter()
    with (folder / "reports").open("w") as out:
        run = subprocess.Popen(
            [CROSSTRACE, "check", "in", "--keep", "--format", "json", *where],
            cwd=folder,
            stdout=out,
        )
        _, _, usage = os.wait4(run.pid, 0)
    seconds = time.perf_counter() - start
    reports = list(map(json.loads, (folder / "reports").read_text("utf-8").splitlines()))
    counted = [[m for m in report["matches"] if not m["excluded"]] for report in reports]
    scored = sum(any(m["submission"]["start"] < len(template) for m in each) for each in counted)
    return (
        f"{len(reports):7} {seconds:8.1f} {1000 * seconds / len(reports):8.0f} "
        f"{usage.ru_maxrss / 1024:5.0f} {scored:16} {sum(map(bool, counted)):13}"
    )


def main(collection: Path) -> None:
    template, *answers = passages(collection)
    print("reports  seconds  ms each   MiB  template scores  with a match")
    with tempfile.TemporaryDirectory() as name:
        for size in (2000,) if Settings().url else (250, 500, 1000, 2000):
            print(measure(template, list(islice(answers, size)), Path(name, str(size))), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
