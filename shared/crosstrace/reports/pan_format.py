"""A report in the annotation format of the PAN competitions."""

from dataclasses import replace

from crosstrace.evaluation.annotations import Annotation, render_annotations
from crosstrace.reports.report import Report


def detections(report: Report) -> list[Annotation]:
    """Every match, excluded or not. One that an exclusion has cut in pieces is whole again."""
    found: list[Annotation] = []
    by_end: dict[tuple[str, int], int] = {}
    for match in report.matches:
        ours, theirs = match.submission, match.source
        at = by_end.pop((theirs.id, ours.start), len(found))
        if at < len(found):
            before = found[at].source_span
            found[at] = replace(
                found[at], span=found[at].span.hull(ours.span), source_span=before.hull(theirs.span)
            )
        else:
            found.append(
                Annotation(
                    submission=_file_name(report),
                    span=ours.span,
                    source=theirs.name,
                    source_span=theirs.span,
                    language=ours.language,
                    source_language=theirs.language,
                    confidence=match.confidence,
                )
            )
        by_end[theirs.id, ours.end] = at
    return found


def _file_name(report: Report) -> str:
    return report.name.rpartition("/")[2]


def render_pan(report: Report) -> str:
    about = {"sha256": report.sha256, "complete": str(report.complete).lower()}
    return render_annotations(_file_name(report), "detected-plagiarism", detections(report), about)
