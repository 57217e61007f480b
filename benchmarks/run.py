"""Prints Crosstrace's quality and speed on collections, beside the dense baseline's.

    python benchmarks/run.py COLLECTION... [--baseline-quality] [--method NAME]

A collection is a folder with `src`, `susp` and PAN annotations. `add` and `check` are timed as
whole commands. With CROSSTRACE_URL set they go through that gateway, whose tenant should be empty.
Run `crosstrace prepare` first, or the word tables' first use is timed too.
"""

import tempfile
from pathlib import Path
from typing import Annotated

import baseline
import typer
from running import run

from crosstrace import Settings
from crosstrace.evaluation.annotations import read_annotations
from crosstrace.evaluation.measures import evaluate
from crosstrace.models.loader import Models
from crosstrace_services.cli.terminal import print_table

HEADING = (
    *("COLLECTION", "PRECISION", "RECALL", "GRANULARITY", "PLAGDET"),
    *("BASELINE KB/s", "ADD KB/s", "CHECK KB/s", "CHECK s", "ADD MiB", "CHECK MiB", "DISK"),
    "BASELINE PLAGDET",
)


def main(
    collections: list[Path],
    baseline_quality: Annotated[
        bool, typer.Option(help="Also score the baseline, which encodes every sentence.")
    ] = False,
    method: str = "default",
    keep: Annotated[Path | None, typer.Option(help="A new folder for the detections.")] = None,
) -> None:
    models = Models(Settings())
    rows = [measure(folder, models, baseline_quality, method, keep) for folder in collections]
    print_table([row if baseline_quality else row[:-1] for row in (HEADING, *rows)])


def measure(
    folder: Path,
    models: Models,
    with_quality: bool,
    method: str,
    keep: Path | None,
) -> tuple[str, ...]:
    sources, submissions = [folder / "src"], folder / "susp"
    cases = read_annotations(folder)
    with tempfile.TemporaryDirectory() as scratch:
        library, found = Path(scratch, "library"), Path(keep or scratch, folder.name)
        where: tuple[str | Path, ...] = () if models.settings.url else ("--library", library)
        add = run("add", *sources, *where)
        disk = size([library]) / size(sources)
        options = (*where, "--method", method, "--format", "pan", "--out", found)
        check = run("check", submissions, *options)
        scores = evaluate(cases, read_annotations(found)).overall
    encodes = baseline.speed(submissions, models)
    theirs = (
        evaluate(cases, baseline.detect(folder, models.encode)).overall.plagdet
        if with_quality
        else 0
    )
    speeds = size(sources) / add.seconds, size([submissions]) / check.seconds
    return (
        folder.name,
        *(
            f"{x:.3f}"
            for x in (scores.precision, scores.recall, scores.granularity, scores.plagdet)
        ),
        f"{encodes / 1000:.1f}",
        *(f"{speed / 1000:.0f} ({speed / encodes:.1f}x)" for speed in speeds),
        *(f"{x:.0f}" for x in (check.seconds, add.mebibytes, check.mebibytes)),
        f"{disk:.1f}x",
        f"{theirs:.3f}",
    )


def size(folders: list[Path]) -> int:
    return sum(path.stat().st_size for f in folders for path in f.rglob("*") if path.is_file())


if __name__ == "__main__":
    typer.run(main)
