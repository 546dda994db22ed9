"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a serial function that releases the GIL, cached on disk where a folder is writable.

    Kernels that call each other share a file, because Numba's cache watches only the caller's file.
    """

    def compile_(function: Function) -> Function:
        try:
            compiled = numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function)
        except RuntimeError:  # Numba found no folder for its cache.
            compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        return cast(Function, compiled)

    return compile_
