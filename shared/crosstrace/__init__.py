"""Crosstrace finds passages that were copied, paraphrased or translated from known sources."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crosstrace.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # A parser's process imports this package too, and must not wait for numba and the rest.
        if name in ("__all__", "compare", "decided", "extract") or name[:1].isupper():
            return getattr(import_module("crosstrace.api"), name)
        raise AttributeError(f"module 'crosstrace' has no attribute {name!r}")
