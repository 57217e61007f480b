"""From what a check found, and the texts as they are now, to its report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache

from crosstrace.documents import Document, Run
from crosstrace.errors import SourceRemoved
from crosstrace.reports.decisions import ruled
from crosstrace.reports.exclusions import Zones, stock_runs
from crosstrace.reports.report import (
    ERASED_SOURCE,
    SMALL_WORDS,
    Kind,
    Match,
    Passage,
    Report,
    Rule,
    SourcePassage,
)
from crosstrace.result import Result
from crosstrace.sources import Sources
from crosstrace.text.disguises import find_disguises
from crosstrace.text.languages import same_language
from crosstrace.text.span import Span


def build_report(
    submission: Document, found: Result, sources: Sources, received_at: datetime
) -> Report:
    assert found.searched
    layout, matches = submission.layout, _matches(submission, found.runs, sources)
    return Report(
        name=submission.name,
        sha256=submission.sha256,
        received_at=received_at.replace(microsecond=0),
        text=submission.text,
        language=found.language,
        matches=tuple(sorted(matches, key=lambda m: (m.submission.span, m.source.name))),
        unchecked=tuple(
            replace(each, pages=layout.pages(each.span)) if each.span.length else each
            for each in found.unchecked
        ),
        flags=tuple(find_disguises(submission.text, layout)),
        searched=found.searched,
        author=submission.label.author,
        assignment=submission.label.assignment,
    )


def _matches(submission: Document, runs: Sequence[Run], sources: Sources) -> Iterator[Match]:
    if not runs:
        return
    described, layout_of = sources.describe({run.source for run in runs}), cache(sources.layout)

    def source_passage(run: Run, span: Span) -> SourcePassage:
        # The match still counts: erasing a source does not make a submission more original.
        erased = SourcePassage(
            *span, run.source_language, "", (), run.source, ERASED_SOURCE, run.relation
        )
        if about := described.get(run.source):
            with suppress(SourceRemoved):
                return replace(
                    erased,
                    text=sources.text(run.source, span),
                    pages=layout_of(run.source).pages(span),
                    name=about.name,
                    title=about.title,
                    author=about.author,
                    url=about.url,
                    assignment=about.assignment,
                )
        return erased

    zones, stock = Zones(submission, runs), stock_runs(runs, submission.text)
    for run in runs:
        of_source: list[Rule] = ["own_draft"] if run.relation == "draft" else []
        of_source += ["stock"] if run in stock else []
        for (ours, theirs), pairs, rules in zones.cut(run):
            pages = submission.layout.pages(ours)
            match = Match(
                id=f"{run.source}-{ours.start}",
                kind=_kind(run),
                confidence=round(run.confidence, 3),
                excluded=None,
                submission=Passage(*ours, run.language, submission.read(ours), pages),
                source=source_passage(run, theirs),
                pairs=pairs,
                rules=(*rules, *of_source),
            )
            yield ruled(match, SMALL_WORDS)


def _kind(run: Run) -> Kind:
    if run.is_verbatim:
        return "verbatim"
    return "paraphrase" if same_language(run.language, run.source_language) else "translation"
