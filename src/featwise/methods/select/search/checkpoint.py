"""A search's scores on disk, so that it can go on after an interrupt."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from featwise.arrays import Array
from featwise.atomic import replacing
from featwise.errors import InputError, listed

_FORMAT = "featwise search 1"
_PAUSE = 2.0


class Checkpoint:
    """A JSON file that belongs to one table and one set of settings. Any other file is refused and left as it is."""

    def __init__(self, path: object, arrays: Iterable[Array | None], settings: Mapping[str, object]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"checkpoint must be the name of a file, not {path!r}.")
        self.path, self._due = Path(path), 0.0
        self._data = _digest(arrays)
        self._settings = {name: _spelled(value) for name, value in settings.items()}

    def load(self) -> dict[int, float]:
        """Return the stored scores by subset code; none if there is no file yet."""
        if not self.path.exists():
            return {}
        if not self.path.is_file():
            raise self.refusal("is not a regular file")
        try:
            content = json.loads(self.path.read_bytes())
            kind, data, settings = content["format"], content["data"], dict(content["settings"])
            scores = {int(code, 16): -np.inf if s is None else float(s) for code, s in content["scores"].items()}
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            raise self.refusal("is not a readable checkpoint") from error
        if kind != _FORMAT or not all(score < np.inf for score in scores.values()):
            raise self.refusal("is not a checkpoint of this version of featwise")
        if changed := [name for name in self._settings | settings if self._settings.get(name) != settings.get(name)]:
            raise self.refusal(f"belongs to other settings ({listed(changed)})")
        if data != self._data:
            raise self.refusal("belongs to other data or other folds")
        return scores

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, scores: Mapping[int, float], best: Mapping[str, object]) -> None:
        """Replace the file in one step. ``best`` is there for a person to read."""
        start = time.monotonic()
        content = {
            "format": _FORMAT,
            "best": best,
            "data": self._data,
            "settings": self._settings,
            "scores": {f"{code:x}": score if score > -np.inf else None for code, score in scores.items()},
        }
        try:
            with replacing(self.path) as draft:
                draft.write_text(json.dumps(content), "utf-8")
        except OSError as error:
            raise InputError(f"Cannot write the checkpoint {self.path}: {error.strerror}.") from error
        self._due = start + max(_PAUSE, 20 * (time.monotonic() - start))

    def refusal(self, reason: str) -> InputError:
        return InputError(f"{self.path} {reason}. Delete it to start afresh, or give checkpoint another name.")


def _digest(arrays: Iterable[Array | None]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        values = np.ascontiguousarray([] if array is None else array, np.float64)
        digest.update(repr(values.shape).encode())
        digest.update(values.tobytes())
    return digest.hexdigest()


def _spelled(value: object) -> str:
    """Return a setting as text that is the same in another process. An estimator's parameters are listed apart."""
    if hasattr(value, "get_params"):
        return type(value).__qualname__
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
