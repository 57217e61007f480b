"""From what a check found, and the texts as they are now, to its report."""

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
    described = sources.describe({run.source for run in found.runs})
    layout, layout_of = submission.layout, cache(sources.layout)

    def source_passage(run: Run, span: Span) -> SourcePassage:
        # The match still counts: erasing a source does not make a submission more original.
        passage = SourcePassage(
            *span, run.source_language, "", (), run.source, ERASED_SOURCE, run.relation
        )
        if about := described.get(run.source):
            with suppress(SourceRemoved):
                text, pages = sources.text(run.source, span), layout_of(run.source).pages(span)
                credit = about.title, about.author, about.url, about.assignment
                return SourcePassage(
                    *span,
                    run.source_language,
                    text,
                    pages,
                    about.id,
                    about.name,
                    run.relation,
                    *credit,
                )
        return passage

    matches = []
    zones, stock = Zones(submission, found.runs), stock_runs(found.runs, submission.text)
    for run in found.runs:
        whole = source_passage(run, run.extent.source)
        language_kind: Kind = (
            "paraphrase" if same_language(run.language, run.source_language) else "translation"
        )
        of_source: list[Rule] = ["own_draft"] if run.relation == "draft" else []
        of_source += ["stock"] if run in stock else []
        for (ours, theirs), pairs, rules in zones.cut(run, whole.text):
            matches.append(
                Match(
                    id=f"{run.source}-{ours.start}",
                    kind="verbatim" if run.is_verbatim else language_kind,
                    confidence=round(run.confidence, 3),
                    excluded=None,
                    submission=Passage(
                        *ours, run.language, submission.read(ours), layout.pages(ours)
                    ),
                    source=whole if theirs == whole.span else source_passage(run, theirs),
                    pairs=pairs,
                    rules=(*rules, *of_source),
                )
            )
    return Report(
        name=submission.name,
        sha256=submission.sha256,
        received_at=received_at.replace(microsecond=0),
        text=submission.text,
        language=found.language,
        matches=tuple(
            sorted(
                (ruled(m, SMALL_WORDS) for m in matches),
                key=lambda m: (m.submission.span, m.source.name),
            )
        ),
        unchecked=tuple(
            replace(each, pages=layout.pages(each.span)) if each.span.length else each
            for each in found.unchecked
        ),
        flags=tuple(find_disguises(submission.text, layout)),
        searched=found.searched,
        author=submission.label.author,
        assignment=submission.label.assignment,
    )
