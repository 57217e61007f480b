"""Serves the web page: static files, which call the same API as any client."""

from importlib.resources import files

from fastapi import APIRouter, Response

from crosstrace.errors import NotFound

router = APIRouter(include_in_schema=False)

_FILES = {each.name: each for each in files(__package__).joinpath("web").iterdir()} | {
    "report.css": files("crosstrace.reports").joinpath("templates/report.css")
}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/")
def page() -> Response:
    return page_file("index.html")


@router.get("/web/{name}")
def page_file(name: str) -> Response:
    if name not in _FILES:
        raise NotFound("there is no such file")
    return Response(
        _FILES[name].read_bytes(), media_type=_TYPES[name.rpartition(".")[2]], headers=_HEADERS
    )
