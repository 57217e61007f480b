"""Runs the readers in processes of their own, which a hostile file can only make end.

A process serves one file after another, since starting it costs more than most files do.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue

from crosstrace.errors import Damaged, InternalError, TooLarge, error_for
from crosstrace.formats.kinds import Kind
from crosstrace.formats.limits import Allowance
from crosstrace.layout import Layout, layout_adapter

# Every thread reserves address space, which the memory cap counts.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "MALLOC_ARENA_MAX": "2"}

_idle: SimpleQueue["_Process"] = SimpleQueue()


def read_apart(kind: Kind, data: bytes, allowance: Allowance) -> tuple[str, Layout]:
    process = _take()
    try:
        answer = process.ask(kind, data, allowance)
    except BaseException:
        process.end()
        raise
    if "code" in answer:
        # It may be short of memory, or have left LibreOffice running.
        process.end()
        raise error_for(answer["code"], answer["detail"])
    _idle.put(process)
    return answer["text"], layout_adapter().validate_python(answer["layout"])


class _Process:
    def __init__(self) -> None:
        self.environment = _environment()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crosstrace.formats.parser"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A parser's complaints quote the document, and would end up in a log.
            stderr=subprocess.DEVNULL,
            env=self.environment,
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, kind: Kind, data: bytes, allowance: Allowance) -> dict[str, str]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests
        assert answers
        with suppress(BrokenPipeError):
            requests.write(json.dumps([kind, len(data), asdict(allowance)]).encode() + b"\n")
            requests.write(data)
            requests.flush()
        if (line := answers.readline()).endswith(b"\n"):
            return dict(json.loads(line))
        match -self._process.wait():
            case signal.SIGXCPU:
                raise TooLarge(
                    f"reading the file takes more than the limit of {allowance.parser_seconds} s"
                )
            # PDFium ends its process when it is refused memory.
            case signal.SIGABRT | signal.SIGTRAP | signal.SIGILL:
                raise TooLarge(
                    f"reading the file takes more than {allowance.parser_mebibytes} MiB of memory"
                )
            case signal.SIGSEGV | signal.SIGBUS | signal.SIGFPE:
                raise Damaged("the file crashes its parser; save it again")
        raise InternalError(f"the parser ended with the status {self._process.returncode}")

    def end(self) -> None:
        """With whatever it has started."""
        if self.is_alive:
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(BrokenPipeError), self._process:
            pass


def _take() -> _Process:
    while True:
        try:
            process = _idle.get_nowait()
        except Empty:
            return _Process()
        if process.is_alive and process.environment == _environment():
            return process
        process.end()


def _environment() -> dict[str, str]:
    """The settings hold the servers' passwords, of which a parser has no need."""
    return {k: v for k, v in os.environ.items() if not k.startswith("CROSSTRACE_")} | _FRUGAL


@atexit.register
def end_parsers() -> None:
    while not _idle.empty():
        _idle.get().end()


def _forget_all() -> None:
    """A forked child must not share its parent's pipes."""
    global _idle
    _idle = SimpleQueue()


os.register_at_fork(after_in_child=_forget_all)
