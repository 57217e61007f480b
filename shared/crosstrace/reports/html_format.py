"""A report as one HTML file, which needs no script and makes no request."""

from functools import cache
from typing import TYPE_CHECKING

from crosstrace.reports.presentation import present
from crosstrace.reports.report import Report

if TYPE_CHECKING:
    from jinja2 import Template


def render_html(report: Report) -> str:
    return _template().render(present(report))


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("crosstrace.reports")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")
