"""Finding the Parquet files of a folder, and the columns that its subfolders' names give, as ``year=2024``."""

from collections import deque
from pathlib import Path
from urllib.parse import unquote

from featwise.errors import InputError

_SUFFIXES = (".parquet", ".parq", ".pq")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_LOGS = {"_delta_log": "a Delta", "metadata/*.metadata.json": "an Iceberg", ".hoodie": "a Hudi"}


def is_part(file: Path) -> bool:
    return file.suffix.lower() in _SUFFIXES


def parquet_files(root: Path) -> list[Path]:
    """Return each file once. Links are followed last, so that a file with two paths goes by its own."""
    inner = root
    while "=" in inner.name or inner.name == "data":  # The folder may be a part of a table.
        _refuse_versioned(inner := inner.parent)
    files, seen, waiting = [], set(root.parents), deque([root])
    while waiting:
        path = waiting.popleft()
        if not path.exists() and (is_part(path) or not path.suffix or "=" in path.name):
            raise InputError(f"{path} is a link to nothing, so rows may be missing. Repair or remove it.")
        wanted = path.is_dir() or (is_part(path) and path.is_file())
        if not wanted or (real := path.resolve()) in seen:
            continue
        seen.add(real)
        if path.is_file():
            files.append(path)
            continue
        _refuse_versioned(path)
        entries = sorted(entry for entry in path.iterdir() if entry.name[0] not in "._")
        waiting.extendleft(entry for entry in entries if not entry.is_symlink())
        waiting.extend(entry for entry in entries if entry.is_symlink())
    return sorted(files)


def partition_keys(root: Path, file: Path) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in file.relative_to(root).parts[:-1] if "=" in name)
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _refuse_versioned(folder: Path) -> None:
    for log, name in _LOGS.items():
        if any(folder.glob(log)):
            raise InputError(
                f"{folder} is {name} table, whose files may hold rows that have since been changed or deleted. "
                "Export its current rows as plain Parquet."
            )
