"""Prepares the documents of a large import or rebuild in other processes.

Language ID and sentence splitting hold the GIL, so threads would leave all cores but one idle.
"""

import os
import signal
from collections.abc import Mapping
from threading import Lock, Thread
from typing import TYPE_CHECKING

from crosstrace import pipeline
from crosstrace.documents import Document, File
from crosstrace.errors import InternalError
from crosstrace.formats.limits import USUAL, Allowance
from crosstrace.formats.parser import wait_for_end_of
from crosstrace.methods.default import ByLexicon
from crosstrace.models.loader import Models
from crosstrace.pipeline import Prepared
from crosstrace.settings import Settings
from crosstrace.stages.extraction import extract_file

if TYPE_CHECKING:
    from concurrent.futures import Executor

# This process prepares so many characters in about the time that it takes to start the others.
_WORTH_PROCESSES = 8_000_000

_method: ByLexicon


class Analysts:
    """Call `prepare` from a thread for each core."""

    def __init__(self, method: ByLexicon, allowance: Allowance = USUAL) -> None:
        self._method, self._allowance = method, allowance
        self._characters, self._lock = 0, Lock()
        self._pool: Executor | None = None

    def prepare(self, given: File | Document, templates: Mapping[str, str]) -> Prepared:
        if self._characters < _WORTH_PROCESSES or self._method.models.settings.threads == 1:
            document = _extracted(given, self._allowance)
            self._characters += len(document.text)
            return pipeline.prepare(document, self._method, templates)
        from loky import BrokenProcessPool

        try:
            return self._started().submit(_prepare, given, self._allowance, templates).result()
        except BrokenProcessPool as error:
            raise InternalError(
                "a helper process was ended, perhaps for lack of memory; run this again to go on"
            ) from error

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()

    def _started(self) -> "Executor":
        # Unlike the standard library's, loky's processes do not run the caller's script again.
        from loky import ProcessPoolExecutor

        settings = self._method.models.settings
        with self._lock:
            self._pool = self._pool or ProcessPoolExecutor(
                settings.threads,
                initializer=_start,
                initargs=(settings, os.getpid()),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )
            return self._pool


def _start(settings: Settings, parent: int) -> None:
    global _method
    _method = ByLexicon(Models(settings))
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        wait_for_end_of(parent)
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()


def _prepare(
    given: File | Document, allowance: Allowance, templates: Mapping[str, str]
) -> Prepared:
    return pipeline.prepare(_extracted(given, allowance), _method, templates)


def _extracted(given: File | Document, allowance: Allowance) -> Document:
    return given if isinstance(given, Document) else extract_file(given, allowance)
