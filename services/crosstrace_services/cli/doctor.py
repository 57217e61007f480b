"""The command that says what this machine has, and how to get what it lacks."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import typer

from crosstrace import Client, Settings
from crosstrace.errors import CrosstraceError, NotFound, needing
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.formats.doc import libreoffice
from crosstrace.formats.tesseract import installed_languages
from crosstrace.methods import Methods
from crosstrace.models.engine import require_device
from crosstrace.models.loader import Models
from crosstrace.reports.wording import counted
from crosstrace.text.languages import MEASURED, WORD_LISTS
from crosstrace_services.cli.options import LibraryOption, read_settings, uses_gateway
from crosstrace_services.cli.terminal import print_table
from crosstrace_services.wiring import cluster_catalogue, cluster_queue

app = typer.Typer()

_EXTRAS = (
    ("server", "fastapi", "`serve`"),
    ("cluster", "celery", "`gateway` and `worker`"),
    ("methods", "sentencepiece", "the papers' methods and --translate"),
)


class Finding(NamedTuple):
    #: Only some uses need what is missing. What is broken has been set up, and does not work.
    state: Literal["ok", "missing", "broken"]
    subject: str
    detail: str


@app.command()
def doctor(library: LibraryOption = None) -> None:
    """Say what is present, missing or broken, and how to fix it. Nothing is downloaded."""
    settings = read_settings()
    versions = f"Crosstrace {version('crosstrace')}, Python {platform.python_version()}"
    findings = [
        Finding("ok", "versions", f"{versions}, CTranslate2 {version('ctranslate2')}"),
        *_models(Models(settings)),
        *_programs(),
        *_places(library, settings),
    ]
    print_table([("STATE", "WHAT", "DETAIL"), *findings])
    raise typer.Exit(any(finding.state == "broken" for finding in findings))


def _models(models: Models) -> Iterator[Finding]:
    settings = models.settings
    nearest = next(
        folder for folder in (settings.cache / "x").absolute().parents if folder.exists()
    )
    fix = "is read-only, so no model can be added; set CROSSTRACE_CACHE to another folder"
    yield _has(os.access(nearest, os.W_OK), "cache", str(settings.cache), fix)

    def run_encoder() -> str:
        require_device(settings.device)
        models.encode(["The encoder loads and runs."])
        return f"LaBSE runs on {settings.device}"

    if models.has_encoder():
        yield _tried("encoder", run_encoder)
    else:
        yield Finding("missing", "encoder", "`crosstrace prepare` downloads it (1.9 GB)")
    lacking = [name for name in MEASURED if not models.has_table(WORD_LISTS[name])]
    fix = f"built on first use, or by `crosstrace prepare {' '.join(lacking)}`"
    yield _has(not lacking, "word tables", f"all {len(MEASURED)} measured languages", fix)
    yield _tried("classifier", lambda: ", ".join(Methods(models).default.model_names[2:]))
    fix = "for --translate and the papers' methods: `crosstrace prepare --all`"
    yield _has(models.has_translator(), "translator", settings.translation_model, fix)


def _programs() -> Iterator[Finding]:
    import typst

    languages = sorted(installed_languages() - {"osd"}) if shutil.which("tesseract") else []
    fix = "for scans: apt install tesseract-ocr-all"
    yield _has(languages, "OCR", f"Tesseract with {counted(len(languages), 'language')}", fix)
    program = libreoffice()
    yield _has(
        program, "LibreOffice", str(program), "for DOC files: apt install libreoffice-writer"
    )
    families = typst.Fonts().families()
    has_fonts = all(any(part in name for name in families) for part in ("CJK", "Arabic"))
    fix = "for PDF reports in every script: apt install fonts-noto-core fonts-noto-cjk"
    yield _has(has_fonts, "fonts", f"{len(families)} families", fix)
    for extra, module, use in _EXTRAS:
        fix = f"for {use}: install Crosstrace with the extra [{extra}]"
        yield _has(find_spec(module), f"[{extra}]", "installed", fix)


def _places(library: Path | None, settings: Settings) -> Iterator[Finding]:
    def gateway() -> str:
        with Client(settings=settings.model_copy(update={"patience_seconds": 0})) as client:
            client.request("GET", "/readyz")
            return f"ready, and the key has the role {client.request('GET', '/v1/me')['role']}"

    def folder() -> str:
        path = library or settings.library
        opened = LibraryFolder(path, False, Models(settings).fingerprint)
        count = sum(opened.searching(TENANT)[1].values())
        return (
            f"{path}: {counted(count, 'source')}, format {opened.store.database.format_version()}"
        )

    def stores() -> str:
        with needing("cluster"):
            cluster_catalogue(settings).probe()
        return "both answer, and are up to date"

    def queue() -> str:
        with needing("cluster"):
            return f"{counted(sum(cluster_queue(settings).depths().values()), 'message')} waiting"

    if uses_gateway(library, settings):
        yield _tried("gateway", gateway)
    elif library or not settings.database_url:
        yield _tried("library", folder)
    if settings.database_url:
        yield _tried("PostgreSQL, OpenSearch", stores)
        yield _tried("Redis", queue)


def _has(thing: object, subject: str, detail: str, fix: str) -> Finding:
    return Finding("ok", subject, detail) if thing else Finding("missing", subject, fix)


def _tried(subject: str, probe: Callable[[], str]) -> Finding:
    try:
        return Finding("ok", subject, probe())
    except CrosstraceError as error:
        return Finding("missing" if isinstance(error, NotFound) else "broken", subject, str(error))
