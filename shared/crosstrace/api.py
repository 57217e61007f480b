"""The names that `crosstrace` offers."""

from crosstrace.client import Client
from crosstrace.comparison import compare
from crosstrace.documents import Document, Failure, Label, Source
from crosstrace.errors import CrosstraceError
from crosstrace.importing import Added
from crosstrace.library import Library
from crosstrace.reports.decisions import Decision, decided
from crosstrace.reports.formats import FORMATS
from crosstrace.reports.report import Match, Report
from crosstrace.settings import Settings
from crosstrace.stages.extraction import extract

__all__ = [
    "FORMATS",
    "Added",
    "Client",
    "CrosstraceError",
    "Decision",
    "Document",
    "Failure",
    "Label",
    "Library",
    "Match",
    "Report",
    "Settings",
    "Source",
    "compare",
    "decided",
    "extract",
]
