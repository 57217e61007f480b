"""Options that several commands share, and the settings behind them."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from crosstrace import Client, Library, Settings
from crosstrace.errors import InvalidInput
from crosstrace.methods import NAMES
from crosstrace_services.cli.terminal import progress_bars

# A file that cannot be read is that file's error, and must not stop the run as a usage error.
Paths = Annotated[
    list[Path], typer.Argument(help="Files, folders, ZIP archives or JSON Lines.", readable=False)
]
LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: the gateway at CROSSTRACE_URL if that is set, else "
        "CROSSTRACE_LIBRARY, else one in your data folder.",
    ),
]


Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write a file for each report here.")]
MethodName = Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(NAMES)}.")]
Translate = Annotated[
    bool, typer.Option("--translate", help="Also show a machine translation of each passage.")
]
AssignmentId = Annotated[str | None, typer.Option(metavar="ID")]


class ReportFormat(StrEnum):
    text = "text"
    json = "json"
    html = "html"
    pdf = "pdf"
    csv = "csv"
    pan = "pan"


class RuleName(StrEnum):
    template = "template"
    quotation = "quotation"
    bibliography = "bibliography"
    own_draft = "own_draft"
    stock = "stock"
    small = "small"


class TableFormat(StrEnum):
    text = "text"
    json = "json"


def uses_gateway(library: Path | None, settings: Settings) -> bool:
    return library is None and settings.url is not None


def uses_cluster(library: Path | None, settings: Settings) -> bool:
    """For the commands that work on a database directly."""
    if uses_gateway(library, settings) and settings.database_url is None:
        raise InvalidInput(
            "this cannot be done through a gateway; give --library, or set CROSSTRACE_DATABASE_URL"
        )
    return library is None and settings.database_url is not None


@contextmanager
def opened(library: Path | None, method: str = "default") -> Iterator[Library | Client]:
    """The gateway if one is set and no library is named. It shows progress while it is open."""
    settings = read_settings()
    with progress_bars() as bars:
        if uses_gateway(library, settings):
            with Client(method=method, settings=settings, progress=bars) as client:
                yield client
        else:
            with Library(library, method=method, settings=settings, progress=bars) as local:
                yield local


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = "__".join(step for step in first["loc"][:2] if isinstance(step, str)).upper()
        raise InvalidInput(f"CROSSTRACE_{name}: {first['msg']}") from error
