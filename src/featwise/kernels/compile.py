"""The one way in which kernels are compiled."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher

from featwise.interrupts import raise_if_interrupt, unwrapping_interrupts

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: object) -> Callable[[Function], Function]:
    """Compile a serial function that releases the GIL, cached on disk where a folder is writable.

    Kernels that call each other share a file, because Numba's cache watches only the caller's file.
    """

    def compile_(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        compiled = _Kernel(function, {}, {"nopython": True, "nogil": True, "error_model": "numpy", **options})
        with suppress(RuntimeError, OSError):  # Numba found no folder for its cache.
            compiled.enable_caching()
        return cast(Function, compiled)

    return compile_


class _Kernel(CPUDispatcher):
    """What ``numba.njit`` returns, but Ctrl-C leaves it as ``KeyboardInterrupt``, and its cache cannot fail it."""

    def __call__(self, *arguments: object, **keywords: object) -> object:
        earlier = sys.exception()
        try:  # A context manager would cost more than a short kernel does.
            return super().__call__(*arguments, **keywords)
        except Exception as error:
            raise_if_interrupt(error, earlier)
            raise

    def enable_caching(self) -> None:
        self._cache = _Cache(self.py_func)


class _Cache(FunctionCache):
    """A cache whose damaged files, or a full disk, cost only a compile. Unpickling damage can raise any error."""

    def load_overload(self, signature: object, context: object) -> object:
        with suppress(Exception), unwrapping_interrupts():
            return super().load_overload(signature, context)
        self.flush()  # Saving reads the index too, so a damaged one must go.
        return None

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            with unwrapping_interrupts():
                super().save_overload(signature, compiled)
        except Exception:
            # The index is written first, and may now point to a file left by an older version of the kernel.
            self.flush()

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()


class _Announcer(event.Listener):
    """Logs, once, why a run is slow. Numba sends this event only for what its cache lacks."""

    told = False

    def on_start(self, event: event.Event) -> None:
        if not self.told and isinstance(event.data["dispatcher"], _Kernel):
            self.told = True
            logging.getLogger("featwise").info("Compiling for this machine, which takes some seconds the first time.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
