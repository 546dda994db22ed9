"""LightGBM, which needs an OpenMP library that its wheel does not bring: ``from ... import lightgbm`` loads it."""

import re
import sys
import threading
from typing import Any

from featwise.errors import InputError

_REMEDIES = {
    "darwin": "Run `brew install libomp`.",
    "win32": "Install the Microsoft Visual C++ Redistributable.",
    "linux": "Run `apt install libgomp1`, `dnf install libgomp` or `apk add libgomp`.",
}
# Windows does not say which of a library's dependencies is missing.
_OPENMP = re.compile(r"lib[gi]?omp|vcomp|or one of its dependencies")
# A thread that waits for another's failing import would get half a module.
_IMPORTING = threading.Lock()


class MissingLibrary(InputError, ImportError):
    """A library cannot be loaded on this machine."""


def __getattr__(name: str) -> Any:
    if name != "lightgbm":
        raise AttributeError(name)
    try:
        with _IMPORTING:
            import lightgbm
    except OSError as error:
        raise MissingLibrary(_explained(str(error))) from error
    return lightgbm


def _explained(cause: str) -> str:
    if not _OPENMP.search(cause):
        return f"Boosting needs LightGBM, which cannot be loaded ({cause}). Reinstall lightgbm."
    system = "darwin" if ".dylib" in cause else "win32" if ".dll" in cause else sys.platform
    remedy = _REMEDIES.get(system, "Install libomp or libgomp.")
    return f"Boosting needs LightGBM, which cannot find the OpenMP library. {remedy}"
