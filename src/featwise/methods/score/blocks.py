"""Going through a table a block of columns at a time, so that memory stays small and threads can share the work."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.kernels.threads import imap
from featwise.table import Table

Result = TypeVar("Result")

SORTED_CELLS = 1 << 16
"""The size of a block that is copied and sorted: it stays in the processor's cache."""
STREAMED_CELLS = 1 << 25
"""The size of a block that is read once, where it lies."""
_MOST_COLUMNS = 1 << 15
_MOST_COUNTS = 1 << 20


def map_columns(
    table: Table,
    n_classes: int,
    numeric: Callable[[Matrix], Result],
    nominal: Callable[[Array, Array], Result],
    n_jobs: int | None,
    numeric_cells: int = SORTED_CELLS,
) -> list[tuple[Array, Result]]:
    """Return each block's column positions with ``numeric(values)``, or with ``nominal(codes, numbers of levels)``.

    A sparse table comes in compressed columns, and its empty columns are skipped.
    """
    schema, width = table.schema, table.schema.width
    values = table.values.tocsc() if table.is_sparse else table.values
    cells = np.diff(values.indptr) if table.is_sparse else np.full(width, len(table))
    tables = (schema.levels + 2) * ((n_classes + 1) / _MOST_COUNTS)
    blocks = _split(~schema.nominal & (cells > 0), np.maximum(cells / numeric_cells, tables))
    if schema.categories:
        blocks += _split(schema.nominal, np.maximum(cells / STREAMED_CELLS, tables))

    def work(block: Array) -> tuple[Array, Result]:
        part = _take(values, block)
        return block, nominal(part, schema.levels[block]) if schema.nominal[block[0]] else numeric(part)

    return list(imap(work, blocks, n_jobs if cells.sum() > 4 * SORTED_CELLS else 1))


def assemble(parts: Sequence[tuple[Array, Sequence[Array]]], n_figures: int, width: int) -> Array:
    """Return the blocks' figures as one array of figures by columns, with zeros for the columns that were skipped."""
    out = np.zeros((n_figures, width))
    for positions, rows in parts:
        columns = _run(positions)
        for whole, row in zip(out, rows, strict=True):
            whole[columns] = row
    return out


def laid_out(values: Array) -> tuple[Array, bool]:
    """Return the values in C order, or else their transpose, and whether it is the former. This seldom copies.

    The result is always read-only, because Numba would compile a kernel again for an array that is not.
    """
    by_row = values.strides[0] > values.strides[1] and values.shape[1] > 1
    view = np.ascontiguousarray(values if by_row else values.T).view()
    view.flags.writeable = False
    return view, by_row


def _split(mask: Array, shares: Array) -> list[Array]:
    """Split the columns in the mask into blocks, given the share of a block that each column fills."""
    positions = mask.nonzero()[0]
    shares = np.maximum(shares[positions], 1 / _MOST_COLUMNS)
    if shares.sum() <= 1:
        return [positions] if len(positions) else []
    return np.split(positions, np.flatnonzero(np.diff((shares.cumsum() - shares).astype(np.intp))) + 1)


def _run(columns: Array) -> Array | slice:
    """Return neighbouring columns as a slice, which copies nothing."""
    return slice(columns[0], columns[-1] + 1) if columns[-1] - columns[0] + 1 == len(columns) else columns


def _take(values: Matrix, columns: Array) -> Matrix:
    if isinstance(values, np.ndarray):
        return values[:, _run(columns)]
    # The columns in between are empty, so the block's cells lie in one run.
    starts = np.append(values.indptr[columns], values.indptr[columns[-1] + 1])
    run = slice(starts[0], starts[-1])
    return type(values)((values.data[run], values.indices[run], starts - starts[0]), (values.shape[0], len(columns)))
