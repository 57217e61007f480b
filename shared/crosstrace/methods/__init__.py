"""A method is a choice of parts for the stages."""

from importlib import import_module
from threading import Lock
from typing import cast

from crosstrace.errors import InvalidInput
from crosstrace.methods.default import DefaultMethod
from crosstrace.methods.protocol import Method
from crosstrace.models.loader import Models

OWN_INDEX = ("translate-first", "simulated-embeddings", "fingerprints")
#: Each is the function `choose` of the module of its name, which is imported when it is wanted.
NAMES = ("default", "thorough", *OWN_INDEX)


def require_method(name: str) -> None:
    if name not in NAMES:
        raise InvalidInput(f"there is no method {name!r}; the methods are: {', '.join(NAMES)}")


class Methods:
    """They share one set of models, each of which is loaded on its first use."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self._chosen: dict[str, Method] = {}
        self._lock = Lock()

    def __getitem__(self, name: str) -> Method:
        require_method(name)
        with self._lock:
            if name not in self._chosen:
                module = import_module(f"{__name__}.{name.replace('-', '_')}")
                self._chosen[name] = module.choose(self.models)
            return self._chosen[name]

    @property
    def default(self) -> DefaultMethod:
        """Every source is analysed by this one, whichever a check then uses."""
        return cast(DefaultMethod, self["default"])


__all__ = ["NAMES", "OWN_INDEX", "Method", "Methods", "require_method"]
