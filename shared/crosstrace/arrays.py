"""Names for the array types that the stages pass around, and the one way kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a numeric loop. It releases the GIL, so threads can run it side by side."""
    return cast(_Function, numba.njit(cache=True, nogil=True, fastmath=True)(function))


def unit_rows(vectors: Floats) -> Floats:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return cast(Floats, vectors / np.maximum(lengths, 1e-9)[:, None])
