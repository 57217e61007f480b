"""The commands that look inside the papers' methods: export and neighbours."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from crosstrace import Failure
from crosstrace.files import attempt, read_files
from crosstrace.models.loader import Models
from crosstrace.stages.extraction import extract_file
from crosstrace_services.cli.options import read_settings
from crosstrace_services.cli.terminal import complain_of, print_table, progress_bars

app = typer.Typer()


class Export(StrEnum):
    trec = "trec"
    arff = "arff"


@app.command()
def export(
    format: Export,
    paths: Annotated[list[Path], typer.Argument(help="Documents for trec; collections for arff.")],
) -> None:
    """Print the subdocuments or the labelled instances of translate-first."""
    from crosstrace.evaluation.exports import arff_lines, trec_lines
    from crosstrace.methods.translate_first import choose
    from crosstrace.training.examples import read_examples
    from crosstrace.training.published import labelled_instances, retrieve_all

    settings, has_failed = read_settings(), False
    with progress_bars() as bars:
        method = choose(Models(settings, bars))
        if format == Export.arff:
            examples = (
                e
                for path in paths
                for e in read_examples(path, method, sys.maxsize, 0, settings.threads)
            )
            sys.stdout.writelines(arff_lines(*labelled_instances(retrieve_all(method, examples))))
            return
        for file in read_files(paths, "Exporting", bars):
            document = attempt(lambda each: extract_file(each, settings.allowance()), file)
            if isinstance(document, Failure):
                has_failed = True
                complain_of(document)
            else:
                sys.stdout.writelines(trec_lines(document, method))
    raise typer.Exit(has_failed)


@app.command()
def neighbours(word: str, count: Annotated[int, typer.Option(min=1, max=96)] = 8) -> None:
    """Show the words nearest to one in the model of simulated-embeddings."""
    from crosstrace.methods.simulated_embeddings import choose

    with progress_bars() as bars:
        nearest = choose(Models(read_settings(), bars)).embeddings.neighbours(word)
    print_table([("COSINE", "WORD"), *((f"{c:.3f}", other) for other, c in nearest[:count])])
