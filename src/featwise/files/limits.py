"""Sizes past which a file is refused."""

import os
from contextlib import suppress
from pathlib import Path

import pyarrow.compute as pc

from featwise.cells.arrow import Cells
from featwise.errors import InputError

MAX_COLUMNS = 2_000_000
MAX_SPARSE_INDEX = 10_000_000
MAX_CELL_LENGTH = 1_000_000
MAX_LINE_LENGTH = 64_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_PACKING_RATIO = 100
ALWAYS_UNPACKED = 256_000_000
"""An archive may unpack to this many bytes, however small it is."""


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"The table has {count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Check the separator, or use the svmlight format for a sparse table."
        )


def check_cells(cells: Cells) -> None:
    if (pc.max(pc.binary_length(cells)).as_py() or 0) > MAX_CELL_LENGTH:
        raise long_cell_error()


def long_cell_error() -> InputError:
    return InputError(f"A cell is over {MAX_CELL_LENGTH:,} characters long. Shorten it, or close its quotes.")


def check_unpacked(size: int, packed: int) -> None:
    most = max(ALWAYS_UNPACKED, MAX_PACKING_RATIO * packed)
    if size > most:
        raise InputError(
            f"The file unpacks to over {most / 1e6:,.0f} MB, the limit for its size. "
            "If you trust it, unpack it or save it as plain CSV first."
        )


def check_memory(rows: int, columns: int, cell_size: int = 8) -> None:
    """Refuse a table that would take over half of the memory, since any work on it needs a copy."""
    need, have = rows * columns * cell_size, memory()
    if have and need > have / 2:
        raise InputError(
            f"About {rows:,} rows × {columns:,} columns need {need / 1e9:,.1f} GB, too much for {have / 1e9:,.1f} GB "
            "of memory. Use a sample of the rows, --ignore some columns, or give `rank` a folder of Parquet files."
        )


def memory() -> int | None:
    """Return the bytes of memory of this machine or container, where the system tells."""
    sizes = []
    with suppress(AttributeError, ValueError, OSError):
        sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(ValueError, OSError):
        sizes.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(sizes, default=None)
