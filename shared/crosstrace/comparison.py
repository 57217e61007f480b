"""The Python API for comparing two files, with no library."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from crosstrace import pipeline
from crosstrace.documents import Document, Failure
from crosstrace.files import StrPath, attempt_path
from crosstrace.memory import SourcesInMemory
from crosstrace.methods import Method, Methods
from crosstrace.models.loader import Models
from crosstrace.pipeline import Prepared
from crosstrace.progress import Progress, silent, tracked
from crosstrace.reports.building import build_report
from crosstrace.reports.report import Report
from crosstrace.result import Searched
from crosstrace.settings import Settings
from crosstrace.shelf import Shelf
from crosstrace.stages.extraction import extract_file, read_document
from crosstrace.threads import map_in_order

# Files that stay prepared while a list of pairs is compared.
_REMEMBERED = 4096


def compare(
    submission: StrPath | Document,
    source: StrPath | Document,
    *,
    method: str = "default",
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Report:
    settings = settings or Settings()
    documents = [
        each if isinstance(each, Document) else read_document(each, settings.allowance())
        for each in (submission, source)
    ]
    chosen = Methods(Models(settings, progress))[method]
    ours, theirs = (pipeline.prepare(document, chosen) for document in documents)
    return _compare(ours, theirs, chosen, settings.threads)


def compare_pairs(
    pairs: Sequence[tuple[Path, Path]], method: Method, settings: Settings, progress: Progress
) -> Iterator[tuple[Path, Path, Report] | Failure]:
    """Compare each (submission, source), on all cores. A failure names the file at fault."""
    allowance = settings.allowance(len(pairs))

    @lru_cache(_REMEMBERED)
    def prepared(path: Path) -> Prepared | Failure:
        return attempt_path(lambda f: pipeline.prepare(extract_file(f, allowance), method), path)

    def compare_pair(pair: tuple[Path, Path]) -> list[tuple[Path, Path, Report] | Failure]:
        ours, theirs = map(prepared, pair)
        if isinstance(ours, Failure) or isinstance(theirs, Failure):
            return [side for side in (ours, theirs) if isinstance(side, Failure)]
        return [(*pair, _compare(ours, theirs, method, allowance.threads))]

    results = map_in_order(compare_pair, pairs, settings.threads)
    for outcomes in tracked(results, len(pairs), "Comparing", progress):
        yield from outcomes


def _compare(submission: Prepared, source: Prepared, method: Method, threads: int) -> Report:
    sources = SourcesInMemory([source], method.index_entries)
    shelf = Shelf([sources.search], sources, Searched(1, method.name, method.model_names))
    now, found = datetime.now(UTC), pipeline.check(submission, shelf, method, threads)
    report = build_report(submission.document, found, sources, now)
    doubts = pipeline.doubts_from_source(report.characters, source.unchecked)
    return replace(report, unchecked=report.unchecked + doubts)
