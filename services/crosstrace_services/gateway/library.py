"""The routes that show and change the library, and state the service's limits."""

from typing import Annotated

from fastapi import APIRouter, Query

from crosstrace.documents import Source
from crosstrace.errors import NotFound
from crosstrace.formats.kinds import Kind
from crosstrace.formats.limits import FEWEST_WORDS, MOST_BYTES, MOST_CHARACTERS, MOST_PAGES
from crosstrace.jobs.keys import Role
from crosstrace.jobs.ledger import require
from crosstrace.text.languages import MATCHABLE, MEASURED
from crosstrace_services.gateway.guard import MOST_REQUEST_BYTES
from crosstrace_services.gateway.parameters import Caller, Id, Limit, OptionalId, Parts
from crosstrace_services.gateway.shapes import Limits, Page
from crosstrace_services.gateway.submissions import MOST_BATCH_FILES

router = APIRouter(tags=["Library"])


@router.get("/sources")
def list_sources(
    backend: Parts,
    key: Caller,
    name: Annotated[str | None, Query(pattern=r"^[^\x00]*$")] = None,
    after: OptionalId = None,
    limit: Limit = 100,
) -> Page[Source]:
    """The searchable sources. Needs the role review."""
    require(key, Role.review)
    sources = backend.catalogue.store.page_of_sources(key.tenant, name, after or "", limit + 1)
    return Page(items=sources[:limit], next=sources[limit - 1].id if len(sources) > limit else None)


@router.get("/sources/{id}")
def get_source(id: Id, backend: Parts, key: Caller) -> Source:
    """Needs the role review."""
    require(key, Role.review)
    if source := backend.catalogue.store.sources(key.tenant).describe([id]).get(id):
        return source
    raise NotFound("there is no such source")


@router.delete("/sources/{id}", status_code=204)
def remove_source(id: Id, backend: Parts, key: Caller) -> None:
    """Remove a source, or stop its import. Needs the role admin."""
    backend.ledger.remove_source(key, id)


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
        retention_days=backend.settings.retention_days,
        pages=MOST_PAGES,
        formats=list(Kind),
        languages=sorted(MATCHABLE),
        measured_languages=list(MEASURED),
    )
