"""What every request passes before its body is read: the key, the rate limit and the size limit.

FastAPI reads a body before it runs any dependency, so this has to be middleware.
"""

import logging
import time

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crosstrace.errors import CrosstraceError, RateLimited, TooLarge, Unauthorized
from crosstrace.formats.limits import MOST_BYTES
from crosstrace.jobs.keys import Key, Keys
from crosstrace_services import metrics
from crosstrace_services.gateway.problems import problem

log = logging.getLogger(__name__)

#: The largest file, and room for the form around it.
MOST_REQUEST_BYTES = MOST_BYTES + 2**20
_PRIVATE, _NO_SNIFFING = [(b"cache-control", b"no-store")], (b"x-content-type-options", b"nosniff")


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys, requests_per_minute: int) -> None:
        self._app = RequestBodyLimitMiddleware(app, MOST_REQUEST_BYTES)
        self._keys, self._per_minute = keys, requests_per_minute
        #: For each key, the time at which its allowance would be whole again.
        self._whole_at: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), 500

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if "status" in message:
                message["headers"] = [
                    *message["headers"],
                    *(_PRIVATE if "key" in scope else ()),
                    _NO_SNIFFING,
                ]
            # The size limit answers in plain text, which a problem replaces.
            if status != 413:
                await send(message)

        try:
            if scope["path"].removeprefix(scope.get("root_path", "")).startswith("/v1"):
                scope["key"] = await self._admit(Headers(scope=scope))
        except CrosstraceError as error:
            await problem(error)(scope, receive, watched)
        else:
            await self._app(scope, receive, watched)
            if status == 413:
                too_large = TooLarge(f"a request may carry {MOST_BYTES // 2**20} MiB of files")
                await problem(too_large)(scope, receive, send)
        finally:
            route = getattr(scope.get("route"), "name", "other")
            metrics.REQUESTS.labels(route, status).inc()
            metrics.REQUEST_SECONDS.labels(route).observe(time.perf_counter() - start)
            if status >= 400:
                log.info("request refused", extra={"route": route, "status": status})

    async def _admit(self, headers: Headers) -> Key:
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token:
            raise Unauthorized("send an API key, as Authorization: Bearer KEY")
        key = await run_in_threadpool(self._keys.authenticate, token.strip())
        now = time.monotonic()
        whole_at = max(self._whole_at.get(key.id, now), now) + 60 / self._per_minute
        if whole_at > now + 60.001:
            wait = whole_at - now - 60
            raise RateLimited(f"a key may make {self._per_minute:,} requests a minute", wait)
        self._whole_at[key.id] = whole_at
        return key
