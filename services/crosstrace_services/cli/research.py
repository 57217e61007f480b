"""The commands for measuring and training: evaluate, corpus and train."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from crosstrace.errors import Unwritable
from crosstrace.evaluation import measures
from crosstrace.evaluation.annotations import read_annotations
from crosstrace.evaluation.corpus import PEREIRA_LENGTHS, Distribution, Recipe, build_corpus
from crosstrace.evaluation.obfuscation import Obfuscation, lexicon_synonyms
from crosstrace.methods import OWN_INDEX, Methods, require_method
from crosstrace.models.loader import Models
from crosstrace.reports.wording import counted
from crosstrace_services.cli.options import MethodName, TableFormat, read_settings
from crosstrace_services.cli.terminal import print_table, progress_bars

app = typer.Typer()

Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


@app.command()
def evaluate(truth_dir: Path, found_dir: Path, format: TableFormat = TableFormat.text) -> None:
    """Score detections against the true cases, by PAN's measures."""
    result = measures.evaluate(read_annotations(truth_dir), read_annotations(found_dir))
    if format == TableFormat.json:
        print(json.dumps(asdict(result.overall) | _breakdowns(asdict(result))))
        return
    for name in ("precision", "recall", "granularity", "plagdet"):
        print(f"{name:<12} {getattr(result.overall, name):.4f}")
    if result.calibration:
        print()
        print_table(
            [
                ("CONFIDENCE", "FOUND", "MEAN", "TRUE"),
                *(
                    (name, str(b.detections), f"{b.confidence:.3f}", f"{b.true:.3f}")
                    for name, b in result.calibration.items()
                ),
            ]
        )
    print()
    _print_scores(
        {"all": result.overall}
        | {f"length {name}": scores for name, scores in result.by_length.items()}
        | {f"obfuscation {name}": scores for name, scores in result.by_obfuscation.items()}
        | {f"into {name}": scores for name, scores in result.by_language.items()}
        | {f"from {name}": scores for name, scores in result.by_source_language.items()}
    )


@app.command()
def corpus(
    files: Annotated[list[Path], typer.Argument(help="Parallel text, as JSON Lines.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="An empty or new folder.")],
    languages: Annotated[str, typer.Option(help="Of the suspicious documents, such as de,fr.")],
    source_languages: Annotated[str, typer.Option(help="Of the sources.")],
    verbatim: Annotated[
        bool, typer.Option("--verbatim", help="Insert copies, not translations.")
    ] = False,
    documents: Annotated[int, typer.Option(min=1, help="Suspicious documents.")] = Recipe.documents,
    sentences: Annotated[
        int, typer.Option(min=5, help="In a document, before cases are inserted.")
    ] = Recipe.sentences,
    lengths: Annotated[
        str, typer.Option(help="Of cases, in characters, as ranges with their shares.")
    ] = ",".join(f"{low}-{high}:{share}" for low, high, share in PEREIRA_LENGTHS),
    seed: Seed = 0,
    obfuscation: Annotated[Obfuscation | None, typer.Option(help="Makes the cases harder.")] = None,
) -> None:
    """Build a collection with known cases from parallel text."""
    ours, theirs = (tuple(re.findall(r"[^,\s]+", each)) for each in (languages, source_languages))
    if ours == theirs and len(ours) == 1:
        verbatim = True
    recipe = Recipe(
        ours, theirs, verbatim, documents, sentences, _distribution(lengths), seed, obfuscation
    )
    cases = build_corpus(files, out, recipe, lexicon_synonyms(Models(read_settings())))
    print(f"Wrote {counted(documents, 'document')} with {counted(cases, 'case')} to {out}.")


@app.command()
def train(
    collections: Annotated[list[Path], typer.Argument(help="Folders with src, susp and truth.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the result.")],
    pairs: Annotated[
        int, typer.Option(min=1, help="How many to take from a collection that lists pairs.")
    ] = 1000,
    seed: Seed = 0,
    method: MethodName = "default",
) -> None:
    """Fit a method's classifier and thresholds, and score it on a held-out fifth."""
    from crosstrace.training.published import train_published
    from crosstrace.training.train import train as fit

    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise Unwritable(f"cannot write {out}")
    with progress_bars() as bars:
        models = Models(read_settings(), bars)
        if method in OWN_INDEX:
            training = train_published(collections, Methods(models)[method], pairs, seed, bars)
            setting = f"{method.replace('-', '_').upper()}__TRAINED"
        else:
            require_method(method)
            training, setting = fit(collections, models, pairs, seed, bars), "CLASSIFIER"
    out.write_text(training.fitted.model_dump_json() + "\n", encoding="utf-8")
    _print_scores(training.held_out)
    print(f"\nSaved {out}. To use it, set CROSSTRACE_{setting} to that path.")


def _breakdowns(evaluation: dict[str, object]) -> dict[str, object]:
    return {name: groups for name, groups in evaluation.items() if name != "overall"}


def _distribution(text: str) -> Distribution:
    rows = []
    for item in text.split(","):
        found = re.fullmatch(r"\s*(\d+)-(\d+)(?::([1-9]\d*))?\s*", item)
        if not found or int(found[1]) > int(found[2]):
            raise typer.BadParameter(f"--lengths takes ranges such as 150-500:30, not {item!r}")
        rows.append((int(found[1]), int(found[2]), int(found[3] or 1)))
    return rows


def _print_scores(groups: Mapping[str, measures.Scores]) -> None:
    rows = [
        (
            name,
            str(each.cases),
            str(each.detections),
            *(f"{x:.4f}" for x in (each.precision, each.recall, each.granularity, each.plagdet)),
        )
        for name, each in groups.items()
    ]
    print_table([("", "CASES", "FOUND", "PRECISION", "RECALL", "GRANULARITY", "PLAGDET"), *rows])
