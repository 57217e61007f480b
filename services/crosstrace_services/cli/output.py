"""Sends reports to standard output or into a folder, and keeps the run's exit status."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from crosstrace import FORMATS, Failure, Report
from crosstrace.errors import Unwritable
from crosstrace.reports.text_format import printable
from crosstrace.reports.wording import counted
from crosstrace_services.cli.terminal import complain, complain_of, complain_of_unchecked

# Leaves room for a number and a suffix in a file name of 255 bytes.
_STEM_BYTES = 230
_WHOLE_FILES = ("html", "pdf", "pan")


class Output:
    def __init__(self, format: str, folder: Path | None, several: bool = False) -> None:
        self._name, self._format, self._folder = format, FORMATS[format], folder
        self._tried: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._written, self._is_complete = 0, True
        if folder:
            with _writing(folder):
                folder.mkdir(parents=True, exist_ok=True)
        elif several or (format == "pdf" and sys.stdout.isatty()):
            self._refuse_stream()

    def fail(self, failure: Failure) -> None:
        self._is_complete = False
        complain_of(failure)

    def write(self, path: Path, report: Report, stem: str | None = None) -> None:
        rendered = self._format.encode(report)
        if self._folder:
            # The folders in a name tell whose submission it is.
            stem = stem or re.sub(r"\.\w{1,8}$", "", report.name).replace("/", "_")
            with _writing(self._folder):
                self._free_path(self._folder, stem, report).write_bytes(rendered)
        else:
            rendered = self._following(rendered) if self._written else rendered
            if self._name == "pdf":
                sys.stdout.buffer.write(rendered)
            else:
                # As text, which a progress bar can make room for.
                sys.stdout.write(rendered.decode())
            sys.stdout.flush()
        self._written += 1
        if not report.searched.sources:
            complain(path, "note", "the library has no sources, so nothing could match")
        self._is_complete &= report.complete
        complain_of_unchecked(path, "the check is incomplete", report.unchecked)

    def finish(self) -> None:
        if self._folder:
            print(printable(f"Wrote {counted(self._written, 'report')} to {self._folder}."))
        raise typer.Exit(not self._is_complete)

    def _following(self, rendered: bytes) -> bytes:
        """A report as it goes on from the one before it."""
        self._refuse_stream()
        if self._name == "csv":
            return rendered.partition(b"\n")[2]
        return b"\n" * (self._name == "text") + rendered

    def _refuse_stream(self) -> None:
        if self._name in _WHOLE_FILES:
            raise typer.BadParameter(
                f"--format {self._name} writes a file for each report, so give --out DIR"
            )

    def _free_path(self, folder: Path, stem: str, report: Report) -> Path:
        """The only file ever replaced is an earlier run's report of this very submission."""
        stem = stem.encode(errors="replace")[:_STEM_BYTES].decode(errors="ignore")
        while True:
            self._tried[stem] += 1
            name = (
                stem if self._tried[stem] == 1 else f"{stem}-{self._tried[stem]}"
            ) + self._format.suffix
            # Some file systems take names that differ in case or composition for one.
            key, path = unicodedata.normalize("NFC", name).casefold(), folder / name
            if key not in self._taken and (
                not path.exists()
                or (path.is_file() and report.sha256.encode() in path.read_bytes())
            ):
                self._taken.add(key)
                return path


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(f"cannot write into {folder}: {error.strerror}") from error
