"""Errors as RFC 9457 problem details, with the same codes as the command line."""

import math
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from crosstrace import errors

MEDIA_TYPE = "application/problem+json"

_STATUSES = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Held: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.RateLimited: 429,
    errors.QueueFull: 429,
    errors.InternalError: 500,
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str


def problem(error: errors.CrosstraceError, status: int | None = None) -> JSONResponse:
    """Any error without a status of its own is the service's, and may pass."""
    status = status or _STATUSES.get(type(error), 503)
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=str(error), code=error.code
    )
    response = JSONResponse(body.model_dump(), status, media_type=MEDIA_TYPE)
    if status in (429, 503):
        seconds = (
            error.seconds if isinstance(error, errors.RateLimited) else 10 if status == 429 else 2
        )
        response.headers["Retry-After"] = str(math.ceil(seconds))
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.CrosstraceError)
    async def known(_: Request, error: errors.CrosstraceError) -> JSONResponse:
        return problem(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        if first["loc"][0] == "path":
            return problem(errors.NotFound("there is nothing with this id"))
        return problem(errors.InvalidInput(f"{' '.join(map(str, first['loc']))}: {first['msg']}"))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        kind = errors.NotFound if error.status_code == 404 else errors.InvalidInput
        response = problem(kind(error.detail), error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return problem(errors.InternalError("the gateway failed; see its log"))
