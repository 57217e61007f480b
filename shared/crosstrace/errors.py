"""Errors that a user can act on. `code` is stable; the message is for people."""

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


class Ambiguous(CrosstraceError):
    code = "ambiguous"


class InvalidInput(CrosstraceError):
    code = "invalid_input"


class EmptyLibrary(CrosstraceError):
    code = "empty_library"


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
