"""A report in the annotation format of the PAN competitions."""

from crosstrace.evaluation.annotations import Annotation, render_annotations
from crosstrace.reports.report import Report


def detections(report: Report) -> list[Annotation]:
    """Every match, excluded or not."""
    return [
        Annotation(
            submission=_file_name(report),
            span=match.submission.span,
            source=match.source.name,
            source_span=match.source.span,
            language=match.submission.language,
            source_language=match.source.language,
        )
        for match in report.matches
    ]


def _file_name(report: Report) -> str:
    return report.name.rpartition("/")[2]


def render_pan(report: Report) -> str:
    about = {"sha256": report.sha256, "complete": str(report.complete).lower()}
    return render_annotations(_file_name(report), "detected-plagiarism", detections(report), about)
