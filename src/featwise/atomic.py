"""Writing a file so that it is either whole or untouched."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from featwise.errors import InputError

_DRAFT_ENDING = 50
"""A draft keeps this much of the name, so that its own is never too long."""


def located(path: str | os.PathLike[str]) -> Path:
    """Return the place for which a path stands, with ``~``, ``..`` and symbolic links worked out."""
    # Path's own methods raise for a name such as ~draft.csv, and for a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a path that :func:`replacing` could not write. It is tried in a scratch folder, which leaves nothing."""
    final = located(path)
    try:
        missing = _missing_folders(final, path)
        present = (missing[-1] if missing else final).parent
        with TemporaryDirectory(prefix=".", dir=present) as scratch:
            probe = scratch / final.relative_to(present)
            probe.parent.mkdir(parents=True, exist_ok=True)
            probe.write_bytes(b"\0")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Give another name.") from error


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` if the block ends without an error.

    After an error neither it nor the folders that were made for it remain.
    """
    final = located(path)
    made = _missing_folders(final, path)
    draft = final.with_name(f".{uuid.uuid4().hex[:8]}.{final.name[-_DRAFT_ENDING:]}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if final.exists():
            draft.chmod(final.stat().st_mode)
        draft.replace(final)
    except BaseException:
        for remove in (draft.unlink, *(folder.rmdir for folder in made)):
            with suppress(OSError):
                remove()
        raise


def _missing_folders(final: Path, given: str | os.PathLike[str]) -> list[Path]:
    """Return the folders that must be made for a file, the deepest first, and refuse what stands in its way."""
    if final.exists() and not final.is_file():
        raise InputError(f"Cannot write {given}: it is not a regular file. Give another name.")
    if final.exists() and not os.access(final, os.W_OK):
        raise InputError(f"Cannot write {given}: it is read-only. Give another name.")
    missing = list(takewhile(lambda folder: not folder.exists(), final.parents[:-1]))
    if not (present := final.parents[len(missing)]).is_dir():
        raise InputError(f"Cannot write {given}: {present} is not a folder. Give another name.")
    return missing
