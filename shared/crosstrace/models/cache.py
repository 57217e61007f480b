"""Folders in the user's cache that are built once, and are either whole or absent."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from crosstrace.errors import Unwritable


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, after filling it with `build` if no process has done so yet."""
    if folder.exists():
        return folder
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.exists():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                build(draft)
                for path in draft.iterdir():
                    with path.open("rb+") as file:
                        os.fsync(file.fileno())
                draft.rename(folder)
    except OSError as error:
        raise Unwritable(f"cannot prepare {folder}: {error}") from error
    return folder
