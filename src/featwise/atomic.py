"""Writing a file so that it is either whole or untouched."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from featwise.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` if the block ends without an error."""
    final = Path(path).resolve()
    if final.exists() and not final.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file. Give another name.")
    final.parent.mkdir(parents=True, exist_ok=True)
    draft = final.with_name(f".{uuid.uuid4().hex[:8]}.{final.name}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if final.exists():
            draft.chmod(final.stat().st_mode)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
