"""The routes that show and change the library, and state the service's limits."""

from typing import Annotated

from fastapi import APIRouter, Query

from crosstrace.documents import Role as DocumentRole
from crosstrace.documents import Source
from crosstrace.errors import NotFound
from crosstrace.formats.kinds import Kind
from crosstrace.formats.limits import FEWEST_WORDS, MOST_BYTES, MOST_CHARACTERS, MOST_PAGES
from crosstrace.jobs.access import require
from crosstrace.jobs.keys import Key, Role
from crosstrace.text.languages import MATCHABLE, MEASURED
from crosstrace_services.gateway.guard import MOST_REQUEST_BYTES
from crosstrace_services.gateway.parameters import (
    STORABLE,
    Caller,
    Controls,
    Id,
    Limit,
    OptionalId,
    Parts,
)
from crosstrace_services.gateway.shapes import KeyView, Limits, Page
from crosstrace_services.gateway.submissions import MOST_BATCH_FILES

router = APIRouter(tags=["Library"])


@router.get("/sources")
def list_sources(
    backend: Parts,
    key: Caller,
    name: Annotated[str | None, Query(pattern=STORABLE)] = None,
    role: DocumentRole | None = None,
    after: OptionalId = None,
    limit: Limit = 100,
) -> Page[Source]:
    """Reference sources, templates and kept submissions. Needs the role review."""
    roles = [each for each in _listed_for(key) if role in (None, each)]
    sources = backend.catalogue.store.page_of_sources(
        key.tenant, roles, name, after or "", limit + 1
    )
    return Page(items=sources[:limit], next=sources[limit - 1].id if len(sources) > limit else None)


@router.get("/sources/{id}")
def get_source(id: Id, backend: Parts, key: Caller) -> Source:
    """Needs the role review."""
    roles, source = (
        _listed_for(key),
        backend.catalogue.store.sources(key.tenant).describe([id]).get(id),
    )
    if source and source.role in roles:
        return source
    raise NotFound("there is no such source")


@router.delete("/sources/{id}", status_code=204)
def remove_source(id: Id, privacy: Controls) -> None:
    """Remove a source or a kept submission, or stop an import. Needs the role admin."""
    privacy.remove([id])


@router.get("/me")
def get_key(key: Caller) -> KeyView:
    """What this key may do."""
    return KeyView.model_validate(key, from_attributes=True)


@router.get("/limits")
def get_limits(backend: Parts) -> Limits:
    """What this gateway accepts, and the languages that it matches across."""
    return Limits(
        file_bytes=MOST_BYTES,
        request_bytes=MOST_REQUEST_BYTES,
        characters=MOST_CHARACTERS,
        fewest_words=FEWEST_WORDS,
        batch_files=MOST_BATCH_FILES,
        requests_per_minute=backend.settings.requests_per_minute,
        queued_jobs=backend.settings.most_queued_jobs,
        pages=MOST_PAGES,
        formats=list(Kind),
        languages=sorted(MATCHABLE),
        measured_languages=list(MEASURED),
    )


def _listed_for(key: Key) -> list[DocumentRole]:
    """A blind or limited key sees submissions through its checks alone."""
    require(key, Role.review)
    return (
        ["reference", "template"]
        if key.is_blind or key.assignments
        else ["reference", "template", "submission"]
    )
