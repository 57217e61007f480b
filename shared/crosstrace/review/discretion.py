"""Takes out of a report what its reader may not, or does not want to, see."""

from collections.abc import Callable
from dataclasses import replace

from crosstrace.reports.report import ERASED_SOURCE, Match, Report, SourcePassage


def pseudonym(id_: str | None) -> str:
    return f"Submission {(id_ or '')[:6]}".strip()


def blinded(report: Report) -> Report:
    """Without the names of authors and of their files. Names inside the text remain."""
    matches = _with_submissions(report, _nameless)
    return replace(report, name=pseudonym(report.id), author=None, matches=matches)


def withheld(report: Report, may_see: Callable[[SourcePassage], bool]) -> Report:
    """Without the text and names of the other submissions that the reader may not see."""

    def shown(source: SourcePassage) -> SourcePassage:
        return source if may_see(source) else replace(_nameless(source), text="", assignment=None)

    return replace(report, matches=_with_submissions(report, shown))


def without_notes(report: Report) -> Report:
    return replace(report, matches=tuple(replace(match, note=None) for match in report.matches))


def _with_submissions(
    report: Report, change: Callable[[SourcePassage], SourcePassage]
) -> tuple[Match, ...]:
    """In an order that owes nothing to the hidden names."""
    matches = (
        match
        if match.source.relation in ("reference", "template")
        else replace(match, source=change(match.source))
        for match in report.matches
    )
    return tuple(sorted(matches, key=lambda match: (match.submission.span, match.source.name)))


def _nameless(source: SourcePassage) -> SourcePassage:
    name = source.name if source.name == ERASED_SOURCE else pseudonym(source.id)
    return replace(source, name=name, title=None, author=None, url=None)
