"""An assignment's checks as CSV."""

from crosstrace.reports.csv_format import csv_table
from crosstrace.review.overview import Assignment

_CHECK_COLUMNS = (
    *("id", "submission", "author", "received_at", "status", "error", "similarity", "complete"),
    *("flags", "language", "versions", "shares_text_with"),
)


def render_assignment_csv(assignment: Assignment) -> str:
    names = {check.id: check.name for check in assignment.checks}
    others: dict[str, list[str]] = {id_: [] for id_ in names}
    for link in assignment.links:
        for own, other in link.checks, link.checks[::-1]:
            others[own].append(names[other])
    rows = (
        (
            *(check.id, check.name, check.author, check.received_at.isoformat(timespec="seconds")),
            *(check.status, check.error),
            *(dict(check.figures).values() if check.figures else [None] * 5),
            "; ".join(others[check.id]),
        )
        for check in assignment.checks
    )
    return csv_table(_CHECK_COLUMNS, rows)
