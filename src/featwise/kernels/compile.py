"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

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


class _Announcer(event.Listener):
    """Logs, once, why a run is slow. Numba sends this event only for what its cache lacks."""

    told = False

    def on_start(self, event: Any) -> None:
        if not self.told and event.data["dispatcher"].py_func.__module__.startswith("featwise."):
            self.told = True
            logging.getLogger("featwise").info("Compiling for this machine, which takes some seconds the first time.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
