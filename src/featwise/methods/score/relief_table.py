"""A table in the form in which Relief's kernels measure it."""

from collections.abc import Callable

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.relief_distances import GRID, add_nominal_distances, numeric_distances, pack_planes
from featwise.kernels.relief_sums import WIDE, add_maxima, add_mismatches, list_pairs
from featwise.kernels.threads import imap, map_blocks

BLOCK = 4 * simd.WIDTH
"""Rows that are scored together. The matrices are padded with rows of zeros to a multiple of it."""

_LEAST_ROUNDED_WIDTH, _LEAST_ROUNDED_ROWS = 32, 400
"""In a smaller table, distances are too small a part of the work for rounding to pay."""
_NO_ERROR = 1e-12
_TIE_MARGIN = 1e-9
_WORD = 64
_PAIRS_AT_ONCE = 1 << 15
_LEAST_THREADED_CELLS = 5_000_000
_CELLS_AT_ONCE = 1 << 16


class PackedTable:
    """The ``rows`` of ``values``, with numbers scaled to 0..1 and nominal codes packed into bit planes.

    ``levels`` counts each column's levels, and is 0 for a numeric one. A missing number is stored as 1/2 and adds
    1/2 to each difference that it takes part in, which gives max(v, 1 − v), and 1 if both are missing.

    A large table also has its numbers rounded to integers, which gives distances twice as fast. ``error`` is the
    most by which those are off.
    """

    def __init__(self, values: Array, levels: Array, rows: Array, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs if values.size >= _LEAST_THREADED_CELLS else 1
        self.n_rows, self.n_columns = len(rows), len(levels)
        self.height = _round_up(len(rows), BLOCK)
        known = values if len(rows) == len(values) else values[rows]
        extremes = imap(lambda extreme: extreme.reduce(known), (np.fmin, np.maximum), self.n_jobs)
        low, high = np.array(list(extremes), float)
        if (gappy := np.isnan(high)).any():
            high = np.fmax.reduce(known).astype(float)
        useful = (low < high) | (gappy & (low == high))
        self.numeric = np.flatnonzero(useful & (levels == 0))
        self._scale(values, rows, low[self.numeric], high[self.numeric], gappy[self.numeric])
        self._round()
        # Columns share a word only if a missing cell counts the same in them, and best if their codes are as long.
        nominal = np.flatnonzero(useful & (levels > 1))
        gaps = gappy[nominal] * (1 - 1 / levels[nominal])
        order = np.lexsort((high[nominal], gaps))
        self.nominal = nominal[order]
        self._pack(values, rows, high[self.nominal], gaps[order])

    def _scale(self, values: Array, rows: Array, low: Array, high: Array, gappy: Array) -> None:
        width = len(self.numeric)
        self.numbers = _padded(self.height, width, np.float64)
        self.offsets = np.zeros(self.height)
        self.gappy = np.flatnonzero(gappy)
        self.missing = np.empty((len(rows), len(self.gappy)), bool)
        span = np.where(low < high, high / 2 - low / 2, 1)  # Halves, since a whole range may overflow.

        def scale(part: slice) -> None:
            cells = np.multiply(_cells(values, rows[part], self.numeric), 0.5, dtype=float)
            cells -= low / 2
            cells /= span
            if len(self.gappy):
                self.missing[part] = np.isnan(cells[:, self.gappy])
                self.offsets[part] = self.missing[part].sum(axis=1) / 2
                np.copyto(cells, 0.5, where=np.isnan(cells))
            self.numbers[part, :width] = cells
            self.offsets[part] -= self.numbers[part].sum(axis=1)

        self._in_parts(scale, width)

    def _round(self) -> None:
        self.rounded, self.error = None, 0.0
        width = len(self.numeric)
        if width < _LEAST_ROUNDED_WIDTH or self.n_rows < _LEAST_ROUNDED_ROWS:
            return
        self.rounded = rounded = _padded(self.height, width, np.uint32)
        self.rounded_offsets, moved = np.zeros(self.height), np.empty(self.n_rows)

        def round_(part: slice) -> None:
            cells = self.numbers[part] * GRID
            rounded[part] = whole = np.rint(cells)
            self.rounded_offsets[part] = self.missing[part].sum(axis=1) / 2 - whole.sum(axis=1) / GRID
            cells -= whole
            moved[part] = np.abs(cells, out=cells).sum(axis=1) / GRID

        self._in_parts(round_, width)
        error = 2 * float(moved.max())
        self.error = 0.0 if error < _NO_ERROR else error + _TIE_MARGIN

    def _pack(self, values: Array, rows: Array, high: Array, gaps: Array) -> None:
        width = len(self.nominal)
        self.bits = (np.arange(width) - np.searchsorted(gaps, gaps)) % _WORD
        starts = np.flatnonzero(self.bits == 0)
        digits = np.frexp(np.maximum.reduceat(high, starts))[1]
        self.gaps, self.columns = gaps[starts], np.append(starts, width)
        self.bounds = np.append(0, np.cumsum(digits + 1, dtype=np.int64))
        self.planes = np.zeros((self.height, self.bounds[-1]), np.int64)

        def pack(part: slice) -> None:
            cells = _cells(values, rows[part], self.nominal)
            codes = (np.fmax(cells, -1) if gaps[-1] else cells).astype(np.int32, order="C")
            pack_planes(codes, self.columns, self.bounds, self.planes[part])

        self._in_parts(pack, width)

    def _in_parts(self, work: Callable[[slice], None], width: int) -> None:
        """Work through the rows in runs whose temporary copies fit the cache."""
        if width:
            step = max(simd.WIDTH, _CELLS_AT_ONCE // width)
            map_blocks(lambda start, stop: work(slice(start, stop)), self.n_rows, step, self.n_jobs)

    @property
    def effort(self) -> int:
        """The work of one distance, counted in numeric columns."""
        return len(self.numeric) + 4 * int(self.planes.shape[1])

    def distances(self, block: Array, first: int, out: Array, exact: bool) -> None:
        """Write the distances from the rows ``block`` (across) to the rows from ``first`` on (down)."""
        if exact or self.rounded is None:
            numeric_distances(self.numbers, len(self.numeric), self.offsets, 2.0, block, first, out)
        else:
            numeric_distances(self.rounded, len(self.numeric), self.rounded_offsets, 2 / GRID, block, first, out)
        if len(self.nominal):
            add_nominal_distances(self.planes, self.bounds, self.gaps, block, first, out)

    def new_sums(self) -> Array:
        """Return zeros for :meth:`add` to add to."""
        return np.zeros(self.numbers.shape[1] + len(self.gaps) * _WORD + self.n_rows)

    def _split(self, sums: Array) -> tuple[Array, Array, Array]:
        """Return views of the numeric columns' maxima, the nominal ones' differences and each row's total weight."""
        width = self.numbers.shape[1]
        return sums[:width].reshape(1, width), sums[width : -self.n_rows].reshape(-1, _WORD), sums[-self.n_rows :]

    def add(self, block: Array, table: Array, chosen: Array, sums: Array, *, many: bool) -> None:
        """Add the pairs of the rows ``block`` with their chosen neighbours, whose weights are in ``table``.

        ``many`` says that a row is usually a neighbour of several in the block.
        """
        twins = many and self.numbers.shape[1] >= WIDE
        maxima, mismatches, uses = self._split(sums)
        pairs, weights, row = np.empty((_PAIRS_AT_ONCE, 2), np.int64), np.empty(_PAIRS_AT_ONCE), 0
        while row < self.n_rows:
            count, row = list_pairs(block, table, chosen, row, twins, pairs, weights, uses)
            if len(self.numeric):
                add_maxima(self.numbers, pairs, weights[:count], twins, maxima)
            if len(self.nominal):
                add_mismatches(
                    self.planes, self.columns, self.bounds, self.gaps, pairs[:count], weights[:count], mismatches
                )

    def by_column(self, sums: Array) -> Array:
        """Return the summed differences in the table's own columns. Constant and empty ones get 0."""
        maxima, mismatches, uses = self._split(sums)
        totals = np.zeros(self.n_columns)
        numeric = 2 * maxima[0] - np.einsum("i,ij->j", uses, self.numbers[: self.n_rows])
        totals[self.numeric] = numeric[: len(self.numeric)]
        totals[self.numeric[self.gappy]] += np.einsum("i,ij->j", uses, self.missing) / 2
        totals[self.nominal] = mismatches[np.cumsum(self.bits == 0) - 1, self.bits]
        return totals

    def fingerprints(self, rng: np.random.Generator) -> Array:
        """Return a number for each row that depends on its cells, and not on its position."""
        parts = (matrix[: self.n_rows] for matrix in (self.numbers, self.planes.view(np.uint16), self.missing))
        return np.asarray(sum(np.einsum("ij,j->i", part, rng.random(part.shape[1])) for part in parts))


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


def aligned(height: int, width: int, dtype: type = np.float64, *, zeros: bool = False) -> Array:
    """Return a matrix that begins where a line of the processor's cache does."""
    cells: Array = (np.zeros if zeros else np.empty)(height * width + simd.LINE, dtype)
    start = -cells.ctypes.data % simd.LINE // cells.itemsize
    return cells[start : start + height * width].reshape(height, width)


def _padded(height: int, width: int, dtype: type) -> Array:
    """Return zeros whose rows are whole, aligned vectors."""
    width = _round_up(width, simd.WIDTH)
    if width and width % 128 == 0:  # Rows a large power of two apart would compete for the same few lines.
        width += simd.WIDTH
    return aligned(height, width, dtype, zeros=True)


def _cells(values: Array, rows: Array, columns: Array) -> Array:
    cells = values[rows]
    return cells if np.array_equal(columns, np.arange(values.shape[1])) else cells.take(columns, axis=1)
