"""The `crosstrace` command."""

import gc
import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

from crosstrace.errors import CrosstraceError
from crosstrace_services.cli import (
    checking,
    doctor,
    keys,
    methods,
    models,
    papers,
    privacy,
    research,
    reviewing,
    services,
    sources,
)
from crosstrace_services.cli.terminal import complain

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for commands in (sources, checking, reviewing, privacy, models, doctor, services, research, papers):
    app.add_typer(commands.app)
app.add_typer(keys.app, name="keys")
app.add_typer(methods.app, name="methods")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"crosstrace {version('crosstrace')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Find passages that were copied, paraphrased or translated from a library of sources.

    \b
    Start with:
      crosstrace add sources/
      crosstrace check essay.docx --format html --out reports/
      crosstrace doctor
    """


def main() -> None:
    # Reports are UTF-8 wherever they are sent, as the JSON and XML in them declare.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # What the imports have made lives to the end, and the collector would walk it again and again.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The stages have threads of their own, which BLAS's would only fight.
    with threadpool_limits(1, "blas"):
        try:
            app()
        except CrosstraceError as error:
            complain("crosstrace", error.code, str(error))
            sys.exit(1)
