"""Checks a collection against its own sources, and again once the library has grown.

    python benchmarks/growth.py COLLECTION MORE_SOURCES [--cluster .run]

With `--cluster`, and CROSSTRACE_URL set, it goes through that cluster, whose tenant should be
empty, and also prints each process's work.
"""

import tempfile
from pathlib import Path

import baseline
import typer
from run import size
from running import run
from stages import costs_printed

from crosstrace import Settings
from crosstrace.evaluation.annotations import read_annotations
from crosstrace.evaluation.measures import evaluate
from crosstrace.models.loader import Models
from crosstrace.stages.extraction import read_document
from crosstrace.text.span import covered


def main(
    collection: Path, more: Path, cluster: Path | None = None, keep: Path | None = None
) -> None:
    submissions, cases = collection / "susp", read_annotations(collection)
    guilty = {case.submission for case in cases}
    innocent = [read_document(path) for path in submissions.iterdir() if path.name not in guilty]
    models, held = Models(Settings()), []

    def timed(command: str, folder: Path, *options: str | Path) -> None:
        where: tuple[str | Path, ...] = () if cluster else ("--library", library)
        with costs_printed(cluster, megabytes := size([folder]) / 1e6, "s a MB"):
            seconds, mebibytes = run(command, folder, *options, *where)
        encodes = baseline.speed(submissions, models) / 1e6
        print(
            f"{command} {megabytes:.1f} MB: {seconds:.1f} s, {mebibytes:.0f} MiB, "
            f"{megabytes / seconds / encodes:.1f}x the baseline's {1000 * encodes:.1f} KB/s"
        )

    with tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch, "library")
        for sources in collection / "src", more:
            timed("add", sources)
            held.append(sources)
            if not cluster:
                print(f"the library is {size([library]) / size(held):.1f} times its text")
            out = Path(keep or scratch, str(len(held)))
            timed("check", submissions, "--format", "pan", "--out", out)
            found = read_annotations(out)
            accused = sum(
                covered(f.span for f in found if f.submission == d.name) for d in innocent
            )
            print(
                f"plagdet {evaluate(cases, found).overall.plagdet:.3f}; in matches: "
                f"{accused / sum(len(d.text) for d in innocent):.2%} of the innocent documents\n",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
