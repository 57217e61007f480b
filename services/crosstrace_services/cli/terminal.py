"""What the commands print beside their results: errors, progress and tables."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from crosstrace import Failure
from crosstrace.layout import Unchecked, name_pages
from crosstrace.progress import Progress
from crosstrace.reports.text_format import printable

if TYPE_CHECKING:
    from rich.progress import TaskID

# Away from a terminal only these are announced: each can take minutes, and would look like a hang.
_ANNOUNCED = {
    "Converting": " (first use only)",
    "Preparing": " (first use only)",
    "Building": "",
    "Waiting": "",
}


def complain(subject: object, code: str, cause: str) -> None:
    print(printable(f"{subject}: {code}: {cause}"), file=sys.stderr)


def complain_of(failure: Failure) -> None:
    complain(failure.path, failure.error.code, str(failure.error))


def complain_of_unchecked(subject: object, what: str, unchecked: Iterable[Unchecked]) -> None:
    pages: dict[tuple[str, str], list[int]] = defaultdict(list)
    for each in unchecked:
        pages[each.reason, each.detail] += each.pages
    for (reason, detail), numbers in pages.items():
        where = f" ({name_pages(tuple(sorted(set(numbers))))})" if numbers else ""
        complain(subject, reason, f"{what}{where}: {detail}")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(printable("  ".join(cells).rstrip()))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _announce
        return
    from rich import progress as rich
    from rich.console import Console
    from rich.markup import escape

    bars = rich.Progress(
        *rich.Progress.get_default_columns(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    tasks: dict[str, TaskID] = {}

    def show(task: str, done: int, total: int) -> None:
        if task not in tasks:
            tasks[task] = bars.add_task(escape(printable(task)))
        bars.update(tasks[task], completed=done, total=total, visible=done < total)

    with bars:
        yield show


def _announce(task: str, done: int, total: int) -> None:
    if done == 0 and task.split()[0] in _ANNOUNCED:
        _say_once(task + _ANNOUNCED[task.split()[0]])


@cache
def _say_once(line: str) -> None:
    print(line, file=sys.stderr)
