"""A report as PDF, typeset by Typst. The template gets its text as data, never as markup."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from crosstrace.reports.presentation import present
from crosstrace.reports.report import Report


def render_pdf(report: Report) -> bytes:
    """PDF/A, or with a warning on its first page where this machine has no font for some text."""
    import typst

    template = files(__package__).joinpath("templates/report.typ").read_bytes()
    shown = present(report)

    def typeset(lacks_fonts: bool) -> bytes:
        inputs = {"report": json.dumps(shown | {"lacks_fonts": lacks_fonts})}
        # PDF/A refuses a missing glyph, where plain PDF would print an empty box without a word.
        standards: Any = [] if lacks_fonts else ["a-2b"]
        done = typst.compile(
            template,
            format="pdf",
            font_paths=_fonts(),
            sys_inputs=inputs,
            pdf_standards=standards,
            pdf_tags=False,
        )
        assert isinstance(done, bytes)
        return done

    try:
        return typeset(lacks_fonts=False)
    except typst.TypstError:
        return typeset(lacks_fonts=True)


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()
