"""The routes that show reports and assignments, and take reviewers' decisions."""

from functools import cache, partial
from typing import Annotated, Any, Literal

import anyio
from fastapi import APIRouter, Query, Response

from crosstrace.jobs.errands import request_translation
from crosstrace.reports.decisions import Decision
from crosstrace.reports.formats import FORMATS
from crosstrace.reports.json_format import render_json
from crosstrace.review.overview import Assignment, Check
from crosstrace.review.spreadsheet import render_assignment_csv
from crosstrace.review.translating import with_known_translations
from crosstrace_services.gateway.parameters import (
    Caller,
    Id,
    Limit,
    OptionalId,
    Parts,
    Reviews,
    Text,
)
from crosstrace_services.gateway.shapes import AssignmentName, Page, ReportView, TranslationState

router = APIRouter(tags=["Review"])

FormatName = Literal["json", "html", "pdf", "csv", "text", "pan"]
Blind = Annotated[bool, Query(description="Hide the names of authors and of their files.")]
Export = Annotated[
    FormatName | None,
    Query(description="The format in which the caller will save it, for the audit log."),
]
_OTHER_FORMATS: dict[int | str, dict[str, Any]] = {
    200: {"content": {each.media_type: {} for name, each in FORMATS.items() if name != "json"}}
}
# Should a report be opened from the gateway's own address, nothing in it can run there.
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'"


@router.get("/checks")
def list_checks(
    cases: Reviews, after: OptionalId = None, limit: Limit = 100, blind: Blind = False
) -> Page[Check]:
    """Checks and comparisons with their figures, newest first."""
    checks = cases.checks(after, limit + 1, blind)
    return Page(items=checks[:limit], next=checks[limit - 1].id if len(checks) > limit else None)


@router.get("/checks/{id}/report", response_model=ReportView, responses=_OTHER_FORMATS)
@router.get(
    "/comparisons/{id}/report",
    response_model=ReportView,
    responses=_OTHER_FORMATS,
    name="get_comparison_report",
)
async def get_report(
    id: Id,
    cases: Reviews,
    backend: Parts,
    key: Caller,
    format: FormatName = "json",
    version: Annotated[int | None, Query(ge=1, description="The latest by default.")] = None,
    blind: Blind = False,
    export: Export = None,
    translate: Annotated[
        bool, Query(description="Show what `POST …/translation` has made.")
    ] = False,
) -> Response:
    """The report of a job that has succeeded; 409 for any other."""
    chosen, export = FORMATS[format], export or (None if format in ("json", "html") else format)
    report = await anyio.to_thread.run_sync(cases.report, id, version, blind, export)
    if translate:
        store, model = backend.catalogue.store, backend.settings.translation_model
        known = partial(store.translations, key.tenant, model=model)
        report = await anyio.to_thread.run_sync(with_known_translations, report, model, known)
    body = await anyio.to_thread.run_sync(
        chosen.encode, report, limiter=_typesetting() if format == "pdf" else None
    )
    return _file(body, chosen.media_type, f"{id}{chosen.suffix}" if export else None)


@router.post("/checks/{id}/decisions", response_model=ReportView)
def decide(id: Id, decision: Decision, cases: Reviews) -> Response:
    """Exclude a match, a source or what a rule covers, or count it again. Needs the role review."""
    return Response(render_json(cases.decide(id, decision)), media_type="application/json")


@router.post("/checks/{id}/translation")
def translate(id: Id, backend: Parts, key: Caller) -> TranslationState:
    """Have the matched passages translated. Repeat it until `is_ready`. Needs the role review."""
    store = backend.catalogue.store
    return TranslationState(
        is_ready=request_translation(store, backend.queue, backend.methods, key, id)
    )


@router.put("/checks/{id}/hold", status_code=204)
def hold(id: Id, cases: Reviews) -> None:
    """Keep the submission, and all that its report cites, from deletion. Needs the role review."""
    cases.hold(id)


@router.delete("/checks/{id}/hold", status_code=204)
def release(id: Id, cases: Reviews) -> None:
    """Needs the role review."""
    cases.hold(id, is_held=False)


@router.get("/assignments")
def list_assignments(cases: Reviews) -> Page[AssignmentName]:
    """Needs the role review."""
    named = [AssignmentName(name=name, checks=count) for name, count in cases.assignments().items()]
    return Page(items=named, next=None)


@router.get(
    "/assignments/{id:path}",
    response_model=Assignment,
    responses={200: {"content": {"text/csv": {}}}},
)
def get_assignment(
    id: Text,
    cases: Reviews,
    format: Literal["json", "csv"] = "json",
    blind: Blind = False,
    export: Export = None,
) -> Response:
    """Its checks, and which of them share text. Needs the role review."""
    found = cases.assignment(id, blind, "csv" if format == "csv" else export)
    if format == "csv":
        return _file(render_assignment_csv(found).encode(), "text/csv", "assignment.csv")
    return Response(found.model_dump_json(), media_type="application/json")


def _file(body: bytes, media_type: str, name: str | None) -> Response:
    """`name` is never a user's."""
    saved = {"Content-Disposition": f'attachment; filename="{name}"'} if name else {}
    return Response(
        body, media_type=media_type, headers={"Content-Security-Policy": _INERT, **saved}
    )


@cache
def _typesetting() -> anyio.CapacityLimiter:
    """A thesis takes seconds, and much memory."""
    return anyio.CapacityLimiter(2)
