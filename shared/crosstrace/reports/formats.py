"""The formats in which a report can be written."""

from collections.abc import Callable
from typing import NamedTuple

from crosstrace.reports.csv_format import render_csv
from crosstrace.reports.html_format import render_html
from crosstrace.reports.json_format import render_json
from crosstrace.reports.pan_format import render_pan
from crosstrace.reports.pdf_format import render_pdf
from crosstrace.reports.report import Report
from crosstrace.reports.text_format import render_text


class Format(NamedTuple):
    suffix: str
    media_type: str
    #: Text, but for PDF.
    render: Callable[[Report], str | bytes]

    def encode(self, report: Report) -> bytes:
        rendered = self.render(report)
        return rendered.encode() if isinstance(rendered, str) else rendered


FORMATS = {
    "text": Format(".report.txt", "text/plain", render_text),
    "json": Format(".json", "application/json", render_json),
    "html": Format(".report.html", "text/html", render_html),
    "pdf": Format(".report.pdf", "application/pdf", render_pdf),
    "csv": Format(".csv", "text/csv", render_csv),
    "pan": Format(".xml", "application/xml", render_pan),
}
