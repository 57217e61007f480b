"""Options that several commands share, and the settings behind them."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from crosstrace import Settings
from crosstrace.errors import InvalidInput

# A file that cannot be read is that file's error, and must not stop the run as a usage error.
Paths = Annotated[list[Path], typer.Argument(help="Files or folders.", readable=False)]
LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: CROSSTRACE_LIBRARY, or one in your data folder.",
    ),
]


class TableFormat(StrEnum):
    text = "text"
    json = "json"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(f"CROSSTRACE_{str(first['loc'][0]).upper()}: {first['msg']}") from error
