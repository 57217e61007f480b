"""The formats in which a report can be written."""

from collections.abc import Callable
from typing import NamedTuple

from crosstrace.reports.json_format import render_json
from crosstrace.reports.pan_format import render_pan
from crosstrace.reports.report import Report
from crosstrace.reports.text_format import render_text


class Format(NamedTuple):
    suffix: str
    render: Callable[[Report], str]


FORMATS = {
    "text": Format(".report.txt", render_text),
    "json": Format(".json", render_json),
    "pan": Format(".xml", render_pan),
}
