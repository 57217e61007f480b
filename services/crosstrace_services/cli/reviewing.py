"""The commands for stored reports: report, exclude, include, hold and assignment."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from crosstrace import Decision
from crosstrace.errors import InvalidInput
from crosstrace.reports.text_format import printable
from crosstrace.reports.wording import percent, tally
from crosstrace.review.spreadsheet import render_assignment_csv
from crosstrace_services.cli.options import (
    LibraryOption,
    Out,
    ReportFormat,
    RuleName,
    Translate,
    opened,
)
from crosstrace_services.cli.output import Output
from crosstrace_services.cli.terminal import print_table

app = typer.Typer()

CheckId = Annotated[str, typer.Argument(metavar="ID", help="As the report or `list` shows it.")]
Blind = Annotated[
    bool, typer.Option("--blind", help="Hide the names of authors and of their files.")
]
MatchId = Annotated[str | None, typer.Option(metavar="ID", help="One match.")]
SourceId = Annotated[str | None, typer.Option(metavar="ID", help="All matches of one source.")]
OneRule = Annotated[RuleName | None, typer.Option(help="All that a rule covers.")]
Note = Annotated[str | None, typer.Option(help="Why. Reports show it.")]


class AssignmentFormat(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"


@app.command()
def report(
    id: CheckId,
    library: LibraryOption = None,
    format: ReportFormat = ReportFormat.text,
    out: Out = None,
    version: Annotated[int | None, typer.Option(min=1, help="The latest by default.")] = None,
    blind: Blind = False,
    translate: Translate = False,
) -> None:
    """Show a stored report again, with what later submissions and reviewers have changed.

    \b
    Example:
      crosstrace report ID --format pdf --out hearing/
    """
    output = Output(format, out)
    with opened(library) as target:
        is_export = out or format != ReportFormat.text
        found = target.cases.report(id, version, blind, format.value if is_export else None)
        found = target.translated(found) if translate else found
    output.write(Path(id), found)
    output.finish()


@app.command()
def exclude(
    id: CheckId,
    match: MatchId = None,
    source: SourceId = None,
    rule: OneRule = None,
    note: Note = None,
    words: Annotated[int | None, typer.Option(help="With --rule small: under how many.")] = None,
    library: LibraryOption = None,
) -> None:
    """Set matches of a stored report aside.

    \b
    Example:
      crosstrace exclude ID --match MATCH --note "Cited in footnote 3"
    """
    _decide(id, library, match=match, source=source, rule=rule, note=note, words=words)


@app.command()
def include(
    id: CheckId,
    match: MatchId = None,
    source: SourceId = None,
    rule: OneRule = None,
    note: Note = None,
    library: LibraryOption = None,
) -> None:
    """Count matches of a stored report that are excluded."""
    _decide(id, library, match=match, source=source, rule=rule, note=note, excluded=False)


@app.command()
def hold(
    id: CheckId,
    release: Annotated[bool, typer.Option("--release", help="End the hold.")] = False,
    library: LibraryOption = None,
) -> None:
    """Keep a submission, and every source that its report cites, from being deleted."""
    with opened(library) as target:
        target.cases.hold(id, not release)
    print(f"{'Released' if release else 'Held'} {printable(id)}.")


@app.command()
def assignment(
    name: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, list them.")
    ] = None,
    format: AssignmentFormat = AssignmentFormat.text,
    blind: Blind = False,
    library: LibraryOption = None,
) -> None:
    """Show an assignment's checks, and which of them share text.

    \b
    Example:
      crosstrace assignment essay-1 --format csv
    """
    with opened(library) as target:
        if name is None:
            counts = target.cases.assignments()
            print_table([("ASSIGNMENT", "CHECKS"), *((each, str(counts[each])) for each in counts)])
            return
        found = target.cases.assignment(name, blind, None if format == "text" else format.value)
    if format != AssignmentFormat.text:
        sys.stdout.write(
            render_assignment_csv(found) if format == "csv" else found.model_dump_json() + "\n"
        )
        return
    rows = [("ID", "SIMILARITY", "AUTHOR", "NAME")]
    for check in sorted(
        found.checks, key=lambda each: -(each.figures.similarity if each.figures else 2)
    ):
        figures = check.figures
        shown = (
            percent(figures.similarity) + " INCOMPLETE" * (not figures.complete)
            if figures
            else check.status
        )
        rows.append((check.id, shown, check.author or "", check.name))
    print_table(rows)
    names = {check.id: check.name for check in found.checks}
    for link in found.links:
        one, other = (
            f"{names[id_]} ({percent(share)})"
            for id_, share in zip(link.checks, link.shares, strict=True)
        )
        print(
            printable(f"{one} and {other} share text{', across languages' * link.is_translated}.")
        )


def _decide(id_: str, library: Path | None, rule: RuleName | None, **fields: object) -> None:
    try:
        decision = Decision.model_validate({"rule": rule and rule.value, **fields})
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(": ".join([*map(str, first["loc"]), first["msg"]])) from error
    with opened(library) as target:
        changed = target.cases.decide(id_, decision)
    print(f"{printable(changed.name)}: {percent(changed.similarity)} similarity, {tally(changed)}")
