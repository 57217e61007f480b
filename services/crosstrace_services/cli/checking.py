"""The commands that produce reports: check and compare."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from crosstrace import Failure
from crosstrace.evaluation.pairs import read_pairs
from crosstrace.reports.text_format import counted, printable
from crosstrace_services.cli.options import LibraryOption, Paths, opened
from crosstrace_services.cli.output import Output

app = typer.Typer()


class ReportFormat(StrEnum):
    text = "text"
    json = "json"
    pan = "pan"


Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write a file for each report here.")]
MethodName = Annotated[str, typer.Option(metavar="NAME", help="How to match.")]
File = Annotated[Path | None, typer.Argument(readable=False)]


@app.command()
def check(
    paths: Paths,
    library: LibraryOption = None,
    format: ReportFormat = ReportFormat.text,
    out: Out = None,
    method: MethodName = "default",
) -> None:
    """Check submissions against a library. None becomes a source."""
    _require_folder(format, out, several=len(paths) > 1 or paths[0].is_dir())
    output = Output(format, out)
    with opened(library, method) as target:
        for outcome in target.check_each(paths):
            if isinstance(outcome, Failure):
                output.fail(outcome)
            else:
                path, report = outcome
                output.write(path, _stem(report.name), report)
    _finish(output, out)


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
) -> None:
    """Compare a submission with one source. No library is needed."""
    if pairs and not submission:
        listed = read_pairs(pairs, susp, src)
    elif submission and source and not pairs:
        listed = [(submission, source)]
    else:
        raise typer.BadParameter("give either SUBMISSION and SOURCE, or --pairs")
    _require_folder(format, out, several=len(listed) > 1)
    output = Output(format, out)
    with opened(None, method) as target:
        for outcome in target.compare_each(listed):
            if isinstance(outcome, Failure):
                output.fail(outcome)
            else:
                ours, theirs, report = outcome
                output.write(ours, f"{ours.stem}-{theirs.stem}", report)
    _finish(output, out)


def _stem(name: str) -> str:
    """Of a name with folders in it, all of which tell whose submission it is."""
    return re.sub(r"\.\w{1,8}$", "", name).replace("/", "_")


def _require_folder(format: ReportFormat, out: Path | None, several: bool) -> None:
    if format == ReportFormat.pan and several and not out:
        raise typer.BadParameter("--format pan writes a file for each report, so give --out DIR")


def _finish(output: Output, out: Path | None) -> None:
    if out:
        print(printable(f"Wrote {counted(output.written, 'report')} to {out}."))
    raise typer.Exit(not output.is_complete)
