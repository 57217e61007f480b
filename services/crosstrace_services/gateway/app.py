"""Puts the gateway together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest

from crosstrace.catalogue import Catalogue
from crosstrace.jobs.job import Queue
from crosstrace.jobs.keys import Keys
from crosstrace.jobs.ledger import Ledger
from crosstrace.methods import Methods
from crosstrace.models.loader import Models
from crosstrace.settings import Settings
from crosstrace_services.gateway import choices, jobs, library, page, privacy, reviews, submissions
from crosstrace_services.gateway.addresses import Resolver, resolve
from crosstrace_services.gateway.chores import doing_chores
from crosstrace_services.gateway.guard import Guard
from crosstrace_services.gateway.parameters import Backend, Parts
from crosstrace_services.gateway.problems import MEDIA_TYPE, Problem, answer_with_problems
from crosstrace_services.gateway.webhooks import Webhooks
from crosstrace_services.metrics import Backlog

_PROBLEM = {"content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is refused; `code` says why.", **_PROBLEM},
    "503": {"description": "A server is away. Try again after `Retry-After`.", **_PROBLEM},
}

operations = APIRouter(tags=["Operations"])


@operations.get("/healthz")
async def health() -> dict[str, str]:
    """Whether this process is alive."""
    return {"status": "ok"}


@operations.get("/readyz", responses={"503": _PROBLEMS["503"]})
def readiness(backend: Parts) -> dict[str, str]:
    """Whether the database, the index and the queue all answer."""
    backend.catalogue.probe()
    backend.queue.depths()
    return {"status": "ok"}


@operations.get("/metrics", response_class=Response)
def metrics(backend: Parts) -> Response:
    """For Prometheus."""
    backlog = CollectorRegistry()
    backlog.register(Backlog(backend.catalogue.store.database))
    body = generate_latest(REGISTRY) + generate_latest(backlog)
    return Response(body, media_type=CONTENT_TYPE_LATEST)


def create_app(
    settings: Settings, catalogue: Catalogue, queue: Queue, resolver: Resolver = resolve
) -> FastAPI:
    database = catalogue.store.database
    methods = Methods(Models(settings))
    ledger = Ledger(catalogue.store, queue, settings.most_queued_jobs, methods)
    webhooks = Webhooks(database, settings.webhook_networks, resolver)
    backend = Backend(settings, catalogue, queue, ledger, webhooks, methods)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with doing_chores(backend):
            yield

    app: FastAPI = FastAPIOffline(
        title="Crosstrace",
        version=version("crosstrace"),
        summary="Finds passages that were copied, paraphrased or translated from a library.",
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    # The guard checks the key. This only has the OpenAPI document say so.
    documented = [Depends(HTTPBearer(auto_error=False))]
    for routes in jobs, submissions, reviews, library, choices, privacy:
        app.include_router(
            routes.router, prefix="/v1", dependencies=documented, responses=_PROBLEMS
        )
    app.include_router(operations)
    app.include_router(page.router)
    answer_with_problems(app)
    app.add_middleware(Guard, keys=Keys(database), requests_per_minute=settings.requests_per_minute)
    return app
