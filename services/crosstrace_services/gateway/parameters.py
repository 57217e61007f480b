"""What the routes take, and what they work with."""

from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, Path, Query, Request

from crosstrace.catalogue import Catalogue
from crosstrace.jobs.job import Queue
from crosstrace.jobs.keys import Key
from crosstrace.jobs.ledger import Ledger
from crosstrace.methods import Methods
from crosstrace.review.cases import Cases
from crosstrace.review.privacy import Privacy
from crosstrace.settings import Settings
from crosstrace_services.gateway.webhooks import Webhooks

STORABLE = r"^[^\x00]*$"
_ID = "^[0-9a-f]{16}$"


@dataclass(frozen=True)
class Backend:
    settings: Settings
    catalogue: Catalogue
    queue: Queue
    ledger: Ledger
    webhooks: Webhooks
    #: Only an erasure in an embedded library loads any of their models.
    methods: Methods


async def _backend(request: Request) -> Backend:
    return cast(Backend, request.app.state.backend)


async def _key(request: Request) -> Key:
    return cast(Key, request.scope["key"])


Parts = Annotated[Backend, Depends(_backend)]
Caller = Annotated[Key, Depends(_key)]


async def _cases(backend: Parts, key: Caller) -> Cases:
    return Cases(backend.catalogue.store, key)


async def _privacy(backend: Parts, key: Caller) -> Privacy:
    return Privacy(backend.catalogue, key, backend.methods.default, backend.settings.retention_days)


Reviews = Annotated[Cases, Depends(_cases)]
Controls = Annotated[Privacy, Depends(_privacy)]
Text = Annotated[str, Path(pattern=STORABLE)]
Id = Annotated[str, Path(pattern=_ID)]
OptionalId = Annotated[str | None, Query(pattern=_ID)]
Limit = Annotated[int, Query(ge=1, le=1000)]
