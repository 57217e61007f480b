"""The commands that produce reports: check and compare."""

from pathlib import Path
from typing import Annotated

import typer

from crosstrace import Decision, Failure, Label, decided
from crosstrace.evaluation.pairs import read_pairs
from crosstrace_services.cli.options import (
    AssignmentId,
    LibraryOption,
    MethodName,
    Out,
    Paths,
    ReportFormat,
    RuleName,
    Translate,
    opened,
)
from crosstrace_services.cli.output import Output

app = typer.Typer()


Include = Annotated[
    list[RuleName] | None, typer.Option(help="Count what this rule would exclude. May be repeated.")
]
SmallWords = Annotated[
    int | None, typer.Option(min=0, max=10_000, help="Exclude matches of fewer words. Default: 8.")
]
File = Annotated[Path | None, typer.Argument(readable=False)]


@app.command()
def check(
    paths: Paths,
    library: LibraryOption = None,
    format: ReportFormat = ReportFormat.text,
    out: Out = None,
    method: MethodName = "default",
    author: Annotated[str | None, typer.Option(metavar="ID", help="Whose work this is.")] = None,
    assignment: AssignmentId = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Store each, as a source for other submissions.")
    ] = False,
    include: Include = None,
    small_words: SmallWords = None,
    translate: Translate = False,
) -> None:
    """Check submissions against a library. Nothing is stored in it without --keep.

    \b
    Examples:
      crosstrace check essay.docx --format html --out reports/
      crosstrace check hand-ins.zip --keep --assignment essay-1 --format csv
    """
    output = Output(format, out, several=len(paths) > 1 or paths[0].is_dir())
    label, decisions = Label(author=author, assignment=assignment), _decisions(include, small_words)
    with opened(library, method) as target:
        for outcome in target.check_each(paths, label, keep):
            if isinstance(outcome, Failure):
                output.fail(outcome)
            else:
                path, report = outcome
                report = target.translated(report) if translate else report
                output.write(path, decided(report, decisions))
    output.finish()


@app.command()
def compare(
    submission: File = None,
    source: File = None,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compare many: a submission and a source on each line."),
    ] = None,
    susp: Annotated[Path, typer.Option(metavar="DIR", help="The submissions of --pairs.")] = Path(),
    src: Annotated[Path, typer.Option(metavar="DIR", help="The sources of --pairs.")] = Path(),
    format: ReportFormat = ReportFormat.text,
    out: Out = None,
    method: MethodName = "default",
    include: Include = None,
    small_words: SmallWords = None,
    translate: Translate = False,
) -> None:
    """Compare a submission with one source. No library is needed.

    \b
    Examples:
      crosstrace compare essay.docx article.pdf
      crosstrace compare --pairs pairs --susp susp/ --src src/ --format pan --out found/
    """
    if pairs and not submission:
        listed = read_pairs(pairs, susp, src)
    elif submission and source and not pairs:
        listed = [(submission, source)]
    else:
        raise typer.BadParameter("give either SUBMISSION and SOURCE, or --pairs")
    output, decisions = Output(format, out, len(listed) > 1), _decisions(include, small_words)
    with opened(None, method) as target:
        for outcome in target.compare_each(listed):
            if isinstance(outcome, Failure):
                output.fail(outcome)
            else:
                ours, theirs, report = outcome
                report = target.translated(report) if translate else report
                output.write(ours, decided(report, decisions), f"{ours.stem}-{theirs.stem}")
    output.finish()


def _decisions(include: list[RuleName] | None, small_words: int | None) -> list[Decision]:
    smaller = [] if small_words is None else [Decision(rule="small", words=small_words)]
    return smaller + [
        Decision.model_validate({"rule": rule.value, "excluded": False}) for rule in include or ()
    ]
