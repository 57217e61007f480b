"""The commands that keep a library: add, list, remove and reindex."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from crosstrace import Added, Failure, Label, Library
from crosstrace.errors import needing
from crosstrace.methods import Methods
from crosstrace.models.loader import Models
from crosstrace.reports.text_format import printable
from crosstrace.reports.wording import counted
from crosstrace_services.cli.options import (
    AssignmentId,
    LibraryOption,
    Paths,
    TableFormat,
    opened,
    read_settings,
    uses_cluster,
)
from crosstrace_services.cli.terminal import (
    complain,
    complain_of,
    complain_of_unchecked,
    print_table,
    progress_bars,
)
from crosstrace_services.wiring import cluster_catalogue

app = typer.Typer()


@app.command()
def add(
    paths: Paths,
    library: LibraryOption = None,
    title: Annotated[str | None, typer.Option(help="For reports to show.")] = None,
    author: Annotated[str | None, typer.Option(help="For reports to show.")] = None,
    url: Annotated[
        str | None, typer.Option(help="For reports to show. It is never fetched.")
    ] = None,
    template: Annotated[
        bool,
        typer.Option("--template", help="Text that every submission to --assignment may have."),
    ] = False,
    assignment: AssignmentId = None,
) -> None:
    """Add sources to a library, which is made if need be.

    \b
    Examples:
      crosstrace add theses/ articles.zip
      crosstrace add task.docx --template --assignment essay-1
    """
    with opened(library) as target:
        outcomes = target.add_each(paths, Label(title, author, url, assignment), template)
    is_partial = False
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            complain_of(outcome)
        elif unread := [each for each in outcome.unchecked if not each.span.length]:
            is_partial = True
            complain_of_unchecked(outcome.path, "added in part; remove it to add it anew", unread)
        elif outcome.unchecked:
            complain(outcome.path, "note", f"added, but {outcome.unchecked[0].detail}")
    added = [outcome.is_new for outcome in outcomes if isinstance(outcome, Added)]
    known, failed = added.count(False), len(outcomes) - len(added)
    summary = [f"Added {counted(sum(added), 'source')}"]
    summary += [f"{known:,} already in the library"] * bool(known)
    summary += [f"{failed:,} failed"] * bool(failed)
    print("; ".join(summary) + ".")
    raise typer.Exit(bool(failed) or is_partial)


@app.command("list")
def list_sources(library: LibraryOption = None, format: TableFormat = TableFormat.text) -> None:
    """List a library's sources, templates and kept submissions."""
    with opened(library) as target:
        sources = target.sources()
    if format == TableFormat.json:
        print(json.dumps([asdict(source) for source in sources], ensure_ascii=False))
    else:
        rows = [
            (each.id, each.role, each.language, str(each.characters), each.name) for each in sources
        ]
        print_table([("ID", "ROLE", "LANGUAGE", "CHARACTERS", "NAME"), *rows])


@app.command()
def remove(
    names: Annotated[list[str], typer.Argument(help="Names or ids, as `list` shows them.")],
    library: LibraryOption = None,
) -> None:
    """Remove sources from a library.

    \b
    Example:
      crosstrace remove thesis.pdf
    """
    with opened(library) as target:
        for source in target.remove(*names):
            print(f"Removed {printable(source.name)} ({source.id}).")


@app.command()
def reindex(library: LibraryOption = None) -> None:
    """Rebuild the index from the stored texts. In a cluster, checks go on meanwhile."""
    settings = read_settings()
    with progress_bars() as bars:
        if uses_cluster(library, settings):
            with needing("cluster"):
                catalogue = cluster_catalogue(settings)
            catalogue.store.database.require_current()
            method = Methods(Models(settings, bars)).default
            count = catalogue.rebuild(method, bars)
        else:
            with Library(library, settings=settings, progress=bars) as local:
                count = local.reindex()
    print(f"Indexed {counted(count, 'source')}.")
