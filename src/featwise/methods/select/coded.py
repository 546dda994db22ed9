"""A table as small codes, from which the information between any two columns is counted when it is needed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.kernels.counts import N_MEASURES, measure_pairs
from featwise.kernels.threads import map_blocks
from featwise.methods.score.blocks import SORTED_CELLS, map_columns
from featwise.methods.score.cells import Cells
from featwise.methods.score.counts import MISSING, Association
from featwise.methods.score.luck import less_luck, with_rare_levels_pooled
from featwise.methods.score.target import Target
from featwise.table import Table

MAX_LEVELS = 255
"""A column's rarest levels are merged past this, so that a code is a byte and a pair's table stays small."""
MAX_CODES = 1_000_000_000
_MOST_PLANES = 16
_CELLS_PER_THREAD = 1 << 25


class Variable(NamedTuple):
    """One code per row, below ``size``. The last code means missing."""

    codes: Array
    size: int
    planes: Array | None = None

    def paired(self, other: "Variable") -> "Variable":
        """Return the variable that tells both, with missing as a value like any other."""
        pairs = self.codes.astype(np.intp) * other.size + other.codes
        places = np.cumsum(np.bincount(pairs) > 0) - 1
        return Variable(places[pairs], int(places[-1]) + 2)


@dataclass(frozen=True, eq=False)
class Coded:
    """The table's ``columns`` that vary once they are cut. Here they are numbered from 0, as rows of ``codes``."""

    columns: Array
    codes: Array
    sizes: Array
    planes: Array
    plane_starts: Array
    target: Target
    missing: str
    n_jobs: int | None
    adjusted: bool

    @classmethod
    def of(
        cls, table: Table, target: Target, bins: int | str, missing: str, n_jobs: int | None, adjusted: bool = False
    ) -> "Coded":
        spent: list[int] = []  # Threads append to it.

        def numeric(values: Matrix) -> tuple[Array, Array, Array]:
            cells = Cells.of(values, target)
            points, starts = cells.cuts(cells.marks(target, bins))
            varying = np.flatnonzero((np.diff(starts) > 0) | (cells.missing.any(axis=1) & (missing == "separate")))
            spent.append(len(varying) * len(table))
            if sum(spent) > MAX_CODES:
                raise InputError("Too many columns to compare in pairs. Reduce them first, as with infogain(k=5000).")
            return varying, *_bin(values, varying, points, starts)

        def nominal(codes: Array, levels: Array) -> tuple[Array, Array, Array]:
            return _shorten(with_rare_levels_pooled(codes, levels, target.weights) if adjusted else codes, levels)

        parts = map_columns(table, target.n_classes, numeric, nominal, n_jobs)
        columns = np.concatenate([np.empty(0, np.intp), *(block[part[0]] for block, part in parts)])
        codes = np.concatenate([np.empty((0, len(table)), np.uint8), *(part[1] for _, part in parts)])
        sizes = np.concatenate([np.empty(0, np.intp), *(part[2] for _, part in parts)])
        order = np.argsort(columns)
        order = order[(codes.min(axis=1) < codes.max(axis=1))[order]]
        if not np.array_equal(order, np.arange(len(columns))):
            columns, codes, sizes = columns[order], codes[order], sizes[order]
        return cls(columns, codes, sizes, *_planes(codes, target.weights), target, missing, n_jobs, adjusted)

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def classes(self) -> Variable:
        return Variable(self.target.y, self.target.n_classes + 1)

    def variable(self, i: int) -> Variable:
        return Variable(self.codes[i], int(self.sizes[i]), self.planes[self.plane_starts[i] : self.plane_starts[i + 1]])

    def against(self, other: Variable, among: Array | None = None) -> Association:
        """Measure the tables of all columns, or of those ``among``, against another variable."""
        among = np.arange(len(self)) if among is None else among
        weights, codes = self.target.weights, other.codes.astype(np.uint32)
        planes = _planes(other.codes[None], weights)[0] if other.planes is None else other.planes
        largest = int(self.sizes.max(initial=1))

        def measure(start: int, stop: int) -> Array:
            table, margins = np.empty((largest, other.size)), np.empty((2, max(largest, other.size)))
            out = np.zeros((N_MEASURES, stop - start))
            own = self.codes, self.sizes, self.planes, self.plane_starts, among[start:stop]
            measure_pairs(*own, codes, other.size, planes, weights, MISSING[self.missing], table, margins, out)
            return out

        block = max(1, _CELLS_PER_THREAD // len(weights))
        one_block = len(among) <= block
        found = measure(0, len(among)) if one_block else np.hstack(map_blocks(measure, len(among), block, self.n_jobs))
        return less_luck(Association(*found)) if self.adjusted else Association(*found)


def _bin(values: Matrix, varying: Array, points: Array, starts: Array) -> tuple[Array, Array]:
    codes, sizes = np.empty((len(varying), values.shape[0]), np.uint8), np.empty(len(varying), np.intp)
    for i, j in enumerate(varying.tolist()):
        column = values[:, j] if isinstance(values, np.ndarray) else values[:, j : j + 1].toarray()[:, 0]
        # NaN sorts last, so with infinity as one more cut it gets the last code.
        cuts = np.append(points[starts[j] : starts[j + 1]], np.inf)
        codes[i], sizes[i] = _merge_rare(np.searchsorted(cuts, column), len(cuts))
    return codes, sizes


def _shorten(values: Array, levels: Array) -> tuple[Array, Array, Array]:
    """Return nominal columns as bytes."""
    codes, sizes = np.empty(values.shape[::-1], np.uint8), levels + 1
    last = np.minimum(levels, MAX_LEVELS).astype(values.dtype)
    step = max(64, SORTED_CELLS // len(levels))
    for start in range(0, len(values), step):
        codes[:, start : start + step] = np.fmin(values[start : start + step], last).astype(np.uint8).T
    for j in np.flatnonzero(levels > MAX_LEVELS):
        codes[j], sizes[j] = _merge_rare(np.fmin(values[:, j], levels[j]).astype(np.intp), levels[j])
    return np.arange(len(levels)), codes, sizes


def _merge_rare(codes: Array, n_levels: int) -> tuple[Array, int]:
    if n_levels <= MAX_LEVELS:
        return codes, n_levels + 1
    frequent = np.argsort(-np.bincount(codes, minlength=n_levels)[:n_levels], kind="stable")[: MAX_LEVELS - 1]
    new = np.full(n_levels + 1, MAX_LEVELS - 1)
    new[frequent], new[n_levels] = np.arange(len(frequent)), MAX_LEVELS
    return new[codes], MAX_LEVELS + 1


def _planes(codes: Array, weights: Array) -> tuple[Array, Array]:
    """Return the rows, as bits, that hold each code of the variables with few, and where each variable's begin."""
    used = codes.max(axis=1).astype(np.intp) + 1
    used[(used > _MOST_PLANES) | (weights != 1).any()] = 0
    starts = np.append(0, np.cumsum(used))
    planes = np.zeros((starts[-1], -(-len(weights) // 64)), np.uint64)
    for code in range(used.max(initial=0)):
        has = used > code
        bits = np.packbits((codes if has.all() else codes[has]) == code, axis=1)
        planes.view(np.uint8)[starts[:-1][has] + code, : bits.shape[1]] = bits
    return planes, starts
