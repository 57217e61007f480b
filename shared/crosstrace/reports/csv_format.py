"""Reports, and any other table, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from crosstrace.reports.report import Passage, Report

_SIDE = ("start", "end", "pages", "language", "text")
_MATCH_COLUMNS = (
    *("submission", "similarity", "complete", "unchecked", "flags", "author", "assignment"),
    *("received_at", "sha256", "match", "kind", "confidence", "excluded", "note", *_SIDE),
    *("source", "relation", "source_share", "source_title", "source_author", "source_url"),
    *(f"source_{name}" for name in _SIDE),
)
# A spreadsheet runs a cell that begins with one of these, in either width.
# Where the list separator is a semicolon, it may also take one inside the quotes for a cell's end.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[ \"]*[=+\-@＝＋－＠])")
# Excel holds 32,767 characters in a cell, and spills the rest into the next row.
_LONGEST_CELL = 30_000


def render_csv(report: Report) -> str:
    """A row for each match, or one row where there is none."""
    return csv_table(_MATCH_COLUMNS, _match_rows(report))


def _match_rows(report: Report) -> Iterator[Sequence[object]]:
    about = (
        *(report.name, report.similarity, report.complete),
        "; ".join(dict.fromkeys(each.detail for each in report.unchecked)),
        "; ".join(dict.fromkeys(flag.kind for flag in report.flags)),
        *(report.author, report.assignment, report.received_at.isoformat(), report.sha256),
    )
    shares = {source.id: source.share for source in report.sources}
    if not report.matches:
        yield (*about, *[None] * (len(_MATCH_COLUMNS) - len(about)))
    for match in report.matches:
        source = match.source
        yield (
            *(*about, match.id, match.kind, match.confidence, match.excluded, match.note),
            *_side(match.submission),
            *(source.name, source.relation, shares[source.id], source.title, source.author),
            *(source.url, *_side(source)),
        )


def _side(passage: Passage) -> tuple[object, ...]:
    pages = " ".join(map(str, passage.pages))
    return passage.start, passage.end, pages, passage.language, passage.text


def csv_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """With the byte-order mark by which Excel knows UTF-8."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return "\ufeff" + table.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = " ".join(value.replace("\0", "").split())
    text = text[:_LONGEST_CELL] + " […]" * (len(text) > _LONGEST_CELL)
    return _FORMULA.sub("'", text)
