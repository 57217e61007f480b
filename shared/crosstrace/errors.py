"""Errors that a user can act on. `code` is stable; the message is for people."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar


class CrosstraceError(Exception):
    code: ClassVar[str]


class FileError(CrosstraceError):
    """A fault of one input, which says nothing about the others."""


class NotFound(FileError):
    code = "not_found"


class Unreadable(FileError):
    code = "unreadable"


class Unwritable(CrosstraceError):
    code = "unwritable"


class Empty(FileError):
    code = "empty"


class TooShort(FileError):
    code = "too_short"


class TooLarge(FileError):
    code = "too_large"


class Unsupported(FileError):
    code = "unsupported"


class Damaged(FileError):
    code = "damaged"


class PasswordProtected(FileError):
    code = "password_protected"


class NoReadableText(FileError):
    code = "no_readable_text"


class Ambiguous(CrosstraceError):
    code = "ambiguous"


class InvalidInput(CrosstraceError):
    code = "invalid_input"


class DamagedLibrary(CrosstraceError):
    code = "damaged_library"


class OutdatedIndex(CrosstraceError):
    code = "outdated_index"


class NewerLibrary(CrosstraceError):
    code = "newer_library"


class ModelUnavailable(CrosstraceError):
    code = "model_unavailable"


class SourceRemoved(FileError):
    code = "source_removed"

    def __str__(self) -> str:
        return "a source was removed during the check; run it again"


class Unavailable(CrosstraceError):
    """A server cannot answer now. The same call may succeed later."""

    code = "unavailable"


class Unauthorized(CrosstraceError):
    code = "unauthorized"


class Forbidden(CrosstraceError):
    code = "forbidden"


class Conflict(CrosstraceError):
    """The job is not in a state that allows the request."""

    code = "conflict"


class Held(CrosstraceError):
    """An open case needs what was to be deleted."""

    code = "held"


class RateLimited(CrosstraceError):
    code = "rate_limited"

    def __init__(self, detail: str, seconds: float = 1) -> None:
        super().__init__(detail)
        #: Until a request would be accepted.
        self.seconds = seconds


class QueueFull(CrosstraceError):
    code = "queue_full"


class Cancelled(FileError):
    code = "cancelled"


class WorkerLost(FileError):
    code = "worker_lost"


class InternalError(FileError):
    code = "internal_error"


class MissingExtra(CrosstraceError):
    code = "missing_extra"


class NotReady(CrosstraceError):
    """A check is waiting for its method's index."""

    code = "not_ready"


@contextmanager
def needing(extra: str, condition: str = "") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error.name} is missing; install Crosstrace with the extra [{extra}]{condition}"
        ) from error


def error_for(code: str, detail: str) -> CrosstraceError:
    """The error that a gateway's answer stands for."""
    kinds = [*CrosstraceError.__subclasses__(), *FileError.__subclasses__()]
    return next((k for k in kinds if getattr(k, "code", None) == code), InternalError)(detail)
