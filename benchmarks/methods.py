"""Compares the methods on twin collections, and repeats the papers' experiments.

    python benchmarks/methods.py TWO_LANGUAGES ONE_LANGUAGE

`training/build_paper_collections.sh` makes the twins. A method's own index is built by the check
of one file, and the check of all is timed after that. A collection is translated only once, so
`fingerprints` is charged none of that time.
"""

import os
import tempfile
from pathlib import Path

import baseline
import typer
from run import size
from running import run

from crosstrace import Settings
from crosstrace.evaluation.annotations import Annotation, read_annotations
from crosstrace.evaluation.measures import Scores, evaluate, meet
from crosstrace.methods import NAMES, OWN_INDEX
from crosstrace.models.loader import Models
from crosstrace_services.cli.terminal import print_table

SCORES = ("PRECISION", "RECALL", "GRANULARITY", "PLAGDET")
#: Pereira's short, medium and large cases.
LENGTHS = (range(1501), range(1501, 5001), range(5001, 10**9))
WORDS = "CROSSTRACE_SIMULATED_EMBEDDINGS__WORDS"


def main(two_languages: Path, one_language: Path) -> None:
    encodes = baseline.speed(two_languages / "susp", Models(Settings()))
    print(f"The baseline encodes {encodes / 1000:.1f} KB/s.\n")
    run("neighbours", "friend")
    rows: list[tuple[str, ...]] = [
        ("METHOD", "COLLECTION", *SCORES, "SHORT", "MEDIUM", "LARGE", "INDEX", "CHECK")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for folder in two_languages, one_language:
            library, cases = Path(scratch, folder.name), read_annotations(folder)
            adding = run("add", folder / "src", "--library", library).seconds
            for method in NAMES:
                found, indexing, speed = measure(folder, library, method)
                speeds = size([folder / "src"]) / (adding + indexing), speed
                ratios = (f"{each / encodes:.2f}x" for each in speeds)
                scores = figures(evaluate(cases, found).overall)
                rows.append((method, folder.name, *scores, *detected(cases, found), *ratios))
        print_table(rows)
        print()
        rows = [("WORDS", *SCORES, "CHECK")]
        for words in "5000", "15000", "25000":
            os.environ[WORDS] = words
            library = Path(scratch, two_languages.name)
            found, _, speed = measure(two_languages, library, "simulated-embeddings")
            scores = figures(evaluate(read_annotations(two_languages), found).overall)
            rows.append((words, *scores, f"{speed / encodes:.2f}x"))
    print_table(rows)


def measure(folder: Path, library: Path, method: str) -> tuple[list[Annotation], float, float]:
    """The detections, the seconds for the method's own index, and the bytes checked a second."""
    with tempfile.TemporaryDirectory() as found:
        options = ("--library", library, "--method", method, "--format", "pan", "--out", found)
        first = min((folder / "susp").iterdir())
        indexing = run("check", first, *options).seconds if method in OWN_INDEX else 0
        checking = run("check", folder / "susp", *options).seconds
        return read_annotations(Path(found)), indexing, size([folder / "susp"]) / checking


def figures(scores: Scores) -> list[str]:
    return [f"{getattr(scores, name.lower()):.3f}" for name in SCORES]


def detected(cases: list[Annotation], found: list[Annotation]) -> list[str]:
    met = meet(cases, found)
    groups = ([bool(hits) for case, hits in met if case.span.length in each] for each in LENGTHS)
    return [f"{sum(group)}/{len(group)}" for group in groups]


if __name__ == "__main__":
    typer.run(main)
