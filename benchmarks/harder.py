"""Builds collections with harder cases, and scores Crosstrace beside the dense baseline.

    python benchmarks/harder.py PARALLEL_FILE [--languages de,es,fr] [--seed 0]

The sources are English. All kinds share their text, so the baseline encodes most of it once.
"""

import tempfile
from pathlib import Path

import baseline
import typer

from crosstrace import Failure, Library, Settings
from crosstrace.evaluation.annotations import read_annotations
from crosstrace.evaluation.corpus import Recipe, build_corpus
from crosstrace.evaluation.measures import evaluate
from crosstrace.evaluation.obfuscation import Obfuscation, lexicon_synonyms
from crosstrace.models.loader import Models
from crosstrace.reports.pan_format import detections
from crosstrace.training.train import remembering
from crosstrace_services.cli.terminal import print_table

KINDS = (None, *(kind for kind in Obfuscation if kind != Obfuscation.reparagraphed))
METHODS = ("default", "thorough")


def main(parallel: Path, languages: str = "de,es,fr", seed: int = 0) -> None:
    models, rows = Models(Settings()), []
    encode, synonyms = remembering(models.encode), lexicon_synonyms(models)
    for kind in KINDS:
        lengths = ((100, 300, 1),) if kind == Obfuscation.single else ((300, 900, 1),)
        recipe = Recipe(tuple(languages.split(",")), ("en",), False, 24, 50, lengths, seed, kind)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "collection")
            build_corpus([parallel], folder, recipe, synonyms)
            cases, found = read_annotations(folder), []
            for method in METHODS:
                with Library(Path(scratch, "library"), method=method) as library:
                    library.add(folder / "src")
                    reports = [
                        e[1]
                        for e in library.check_each([folder / "susp"])
                        if not isinstance(e, Failure)
                    ]
                found.append([each for report in reports for each in detections(report)])
            found.append(baseline.detect(folder, encode))
        scores = (f"{evaluate(cases, each).overall.plagdet:.3f}" for each in found)
        rows.append((kind or "plain", str(len(cases)), *scores))
    print_table([("KIND", "CASES", *map(str.upper, METHODS), "BASELINE"), *rows])


if __name__ == "__main__":
    typer.run(main)
