"""Sends reports to standard output or into a folder, and keeps the run's exit status."""

import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from crosstrace import FORMATS, Failure, Report
from crosstrace.errors import Unwritable
from crosstrace_services.cli.terminal import complain, complain_of, complain_of_unchecked

# Leaves room for a number and a suffix in a file name of 255 bytes.
_STEM_BYTES = 230


class Output:
    def __init__(self, format: str, folder: Path | None) -> None:
        self._format = FORMATS[format]
        self._separator = "\n" if format == "text" else ""
        self._folder = folder
        self._taken: set[str] = set()
        self.written = 0
        self.is_complete = True
        if folder:
            with _writing(folder):
                folder.mkdir(parents=True, exist_ok=True)

    def fail(self, failure: Failure) -> None:
        self.is_complete = False
        complain_of(failure)

    def write(self, path: Path, stem: str, report: Report) -> None:
        rendered = self._format.render(report)
        if self._folder:
            with _writing(self._folder):
                self._free_path(self._folder, stem, report).write_bytes(rendered.encode())
        else:
            sys.stdout.write(self._separator * bool(self.written) + rendered)
            sys.stdout.flush()
        self.written += 1
        if not report.searched.sources:
            complain(path, "note", "the library has no sources, so nothing could match")
        self.is_complete &= report.complete
        complain_of_unchecked(path, "the check is incomplete", report.unchecked)

    def _free_path(self, folder: Path, stem: str, report: Report) -> Path:
        """The only file ever replaced is an earlier run's report of this very submission."""
        stem = stem.encode(errors="replace")[:_STEM_BYTES].decode(errors="ignore")
        for number in count(1):
            name = (stem if number == 1 else f"{stem}-{number}") + self._format.suffix
            # Some file systems take names that differ in case or composition for one.
            key, path = unicodedata.normalize("NFC", name).casefold(), folder / name
            if key not in self._taken and (
                not path.exists()
                or (path.is_file() and report.sha256.encode() in path.read_bytes())
            ):
                break
        self._taken.add(key)
        return path


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(f"cannot write into {folder}: {error.strerror}") from error
