"""The process in which files are read. `sandbox` is the other end of its two pipes."""

import json
import os
import resource
import signal
import sys
import threading
import time
from dataclasses import asdict
from importlib import import_module
from typing import Any

from crosstrace.errors import Damaged, FileError, TooLarge
from crosstrace.formats.limits import Allowance
from crosstrace.formats.writer import Writer

# Of nested elements. libxml2 stops at 2,048.
_DEEPEST = 5000


def serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    # Whatever a library prints must not be taken for an answer.
    os.dup2(2, 1)
    sys.setrecursionlimit(_DEEPEST)
    # A core dump would leave the document on the disk.
    _limit(resource.RLIMIT_CORE, 0)
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    while request := sys.stdin.buffer.readline():
        kind, size, fields = json.loads(request)
        answer = _answer(kind, sys.stdin.buffer.read(size), Allowance(**fields))
        print(json.dumps(answer), file=answers, flush=True)


def _answer(kind: str, data: bytes, allowance: Allowance) -> dict[str, Any]:
    reader, writer = import_module(f"crosstrace.formats.{kind}"), Writer(allowance)
    _limit(resource.RLIMIT_CPU, int(time.process_time()) + 1 + allowance.parser_seconds)
    _limit(resource.RLIMIT_AS, allowance.parser_mebibytes * 2**20)
    failure: FileError
    try:
        reader.read(data, writer)
        if writer.pictures:
            import_module("crosstrace.formats.embedded").read_pictures(writer)
        text, layout = writer.finish()
        return {"text": text, "layout": asdict(layout)}
    except FileError as error:
        failure = error
    except MemoryError:
        failure = TooLarge(
            f"reading the file takes more than {allowance.parser_mebibytes} MiB of memory"
        )
    except RecursionError:
        failure = TooLarge("the file's elements are nested too deeply to be read; save it as PDF")
    except Exception as error:
        failure = Damaged(f"the file is not valid ({type(error).__name__}); save it again")
    return {"code": failure.code, "detail": str(failure)}


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (value if hard == resource.RLIM_INFINITY else min(value, hard), hard))


def wait_for_end_of(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)


def _end_with(parent: int) -> None:
    """OCR could otherwise go on for many minutes after its caller was killed."""
    wait_for_end_of(parent)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    serve()
