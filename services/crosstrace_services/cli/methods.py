"""The commands that list, enable and disable methods."""

import sys
from typing import Annotated

import typer

from crosstrace.errors import InvalidInput
from crosstrace.methods import require_method
from crosstrace.reports.wording import counted
from crosstrace.review.choices import MethodState
from crosstrace_services.cli.options import LibraryOption, opened
from crosstrace_services.cli.terminal import print_table

app = typer.Typer(help="List, enable and disable the methods that have an index of their own.")


@app.callback(invoke_without_command=True)
def _by_default(context: typer.Context, library: LibraryOption = None) -> None:
    if not context.invoked_subcommand:
        list_methods(library)


@app.command("list")
def list_methods(library: LibraryOption = None) -> None:
    """Show which are enabled, and how long each would take to index what it lacks."""
    with opened(library) as target:
        states = target.methods.all()
    rows = [(s.name, "yes" if s.is_enabled else "no", s.error or _work_left(s)) for s in states]
    print_table([("METHOD", "ENABLED", "LEFT TO INDEX"), *rows])


@app.command()
def enable(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the estimate unasked.")] = False,
    library: LibraryOption = None,
) -> None:
    """Show an estimate of the time, and let a gateway build the method's index."""
    require_method(name)
    with opened(library) as target:
        [state] = (each for each in target.methods.all() if each.name == name)
    print(f"Left to index: {_work_left(state)}.")
    if not yes and not sys.stdin.isatty():
        raise InvalidInput("give --yes to accept the estimate")
    if yes or typer.confirm(f"Enable {name}?", abort=True):
        with opened(library) as target:
            target.methods.enable(name)
    print(f"Enabled {name}. Its checks wait until its index is whole.")


@app.command()
def disable(name: str, library: LibraryOption = None) -> None:
    """Delete the method's index, and cancel its unfinished checks."""
    require_method(name)
    with opened(library) as target:
        target.methods.disable(name)
    print(f"Disabled {name}.")


def _work_left(state: MethodState) -> str:
    if not state.sources_left:
        return "nothing"
    minutes = -(-state.estimated_seconds // 60)
    time = counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")
    return f"{counted(state.sources_left, 'source')}, about {time} of one core"
