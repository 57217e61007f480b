"""The routes for erasure, retention and the audit log."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from crosstrace.review.audit import Entry
from crosstrace_services.gateway.parameters import STORABLE, Controls, Limit
from crosstrace_services.gateway.shapes import Page

router = APIRouter(tags=["Privacy"])


class Erasure(BaseModel):
    author: Annotated[str, Field(pattern=STORABLE, max_length=500)]


class Erased(BaseModel):
    erased: list[str] = Field(description="The ids of the checks and sources that have gone.")


class Retention(BaseModel):
    days: float | None = Field(
        description="Null for the default, under which kept submissions stay."
    )


@router.post("/erasures")
def erase(erasure: Erasure, privacy: Controls) -> Erased:
    """Erase all that has this author. 409 if a hold keeps some of it. Needs the role admin."""
    return Erased(erased=privacy.erase(erasure.author))


@router.get("/retention")
def get_retention(privacy: Controls) -> Retention:
    """The days from the end of a check until it is deleted."""
    return Retention(days=privacy.retention())


@router.put("/retention")
def set_retention(retention: Retention, privacy: Controls) -> Retention:
    """Needs the role admin."""
    privacy.set_retention(retention.days)
    return Retention(days=privacy.retention())


@router.get("/audit")
def get_audit_log(
    privacy: Controls,
    subject: Annotated[str | None, Query(pattern=STORABLE)] = None,
    after: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    limit: Limit = 100,
) -> Page[Entry]:
    """Newest first. Needs the role admin."""
    entries = privacy.audit_log(subject, after, limit + 1)
    return Page(
        items=entries[:limit], next=str(entries[limit - 1].serial) if len(entries) > limit else None
    )
