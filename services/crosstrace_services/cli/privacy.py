"""The commands erase, retention and audit."""

from typing import Annotated

import typer

from crosstrace.reports.wording import counted
from crosstrace.review.privacy import UNKEPT_DAYS
from crosstrace_services.cli.options import LibraryOption, TableFormat, opened
from crosstrace_services.cli.terminal import print_table

app = typer.Typer()


@app.command()
def erase(
    author: Annotated[str, typer.Option(metavar="ID", help="As it was given with their files.")],
    library: LibraryOption = None,
) -> None:
    """Erase an author's submissions, reports and sources, but for what a hold keeps.

    \b
    Example:
      crosstrace erase --author s1234
    """
    with opened(library) as target:
        erased = target.privacy.erase(author)
    print(f"Erased {counted(len(erased), 'document')}." if erased else "Nothing has this author.")


@app.command()
def retention(
    days: Annotated[float | None, typer.Argument(help="Without it, show the present one.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the default.")] = False,
    library: LibraryOption = None,
) -> None:
    """Show or set how long checks are stored, kept submissions included."""
    with opened(library) as target:
        if days is not None or reset:
            target.privacy.set_retention(days)
        present = target.privacy.retention()
    if present:
        print(f"Checks and kept submissions are deleted after {present:g} days.")
    else:
        print(f"Kept submissions stay. A gateway's other checks go after {UNKEPT_DAYS} days.")


@app.command()
def audit(
    subject: Annotated[str | None, typer.Argument(help="A check, source or assignment.")] = None,
    format: TableFormat = TableFormat.text,
    library: LibraryOption = None,
) -> None:
    """Show who viewed, excluded, exported or erased what, newest first."""
    with opened(library) as target:
        entries = target.privacy.audit_log(subject)
    if format == TableFormat.json:
        print(f"[{','.join(entry.model_dump_json() for entry in entries)}]")
        return
    rows = [(f"{e.at:%Y-%m-%d %H:%M:%S}", e.holder, e.action, e.subject, e.detail) for e in entries]
    print_table([("TIME (UTC)", "WHO", "ACTION", "SUBJECT", "DETAIL"), *rows])
