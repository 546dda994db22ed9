"""What the classifiers that split columns at thresholds share: only the order of a column's values matters to them."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.methods.base import estimator
from featwise.methods.learn.encoded import EncodedClassifier
from featwise.operations.encode import NUMBER, Encode
from featwise.table import Table

_LARGEST = float(np.finfo(np.float32).max) / 2**32
"""A sum of values up to this size does not overflow in float32."""
_SMALLEST_GAP = 1e-7
"""scikit-learn's trees do not split between values that are closer than this."""
_SAMPLE_ROWS = 2048
_LOST_SHARE = 0.005


@estimator
class SplittingClassifier(EncodedClassifier):
    """Gets a table's own numbers. In z-scores, one huge cell would squeeze all the others into a point."""

    takes_missing: ClassVar[bool] = True
    keeps_sparse = True

    def encoding(self, table: Table) -> Encode:
        """Return an encoding that loses no digit.

        It counts a column from its value nearest to 0, scales a tiny one up by a power of two, and drops a constant.
        """
        with np.errstate(over="ignore", invalid="ignore"):
            plain = super().encoding(table)
        if plain.sparse:
            return replace(plain, gain=_lifting(1 / plain.gain))
        values = table.dense()
        low, high = (end.reduce(values)[plain.origins].astype(np.float64) for end in (np.fmin, np.fmax))
        number = plain.levels == NUMBER
        # One value or none is two states, between which a tree can split.
        gaps = (
            np.take(np.isnan(values).any(axis=0), plain.origins) if table.has_missing and self.takes_missing else False
        )
        varies = np.where(number, (low < high) | (gaps & ~np.isnan(low)), plain.gain > 0)
        center = np.where(number & varies, np.clip(0, low, high), 0)
        size = np.where(number, np.fmax(center - low, high - center), 1)
        return replace(plain, center=center, gain=varies * _lifting(size))


def _lifting(sizes: Array) -> Array:
    """Return the powers of two that bring sizes below a half to between a half and 1."""
    return np.asarray(np.ldexp(1.0, np.clip(-np.frexp(np.nan_to_num(sizes))[1], 0, 1000)))


@dataclass(frozen=True)
class SinglePrecision:
    """Numbers in float32 for a tree grower, with ranks in the columns whose values float32 would merge.

    ``ranked`` holds the sorted distinct values of each such column.
    """

    ranked: dict[int, Array]

    @classmethod
    def of(cls, matrix: Matrix) -> "SinglePrecision":
        if not isinstance(matrix, np.ndarray):
            return cls({})
        sample = np.sort(matrix[:: 1 + len(matrix) // _SAMPLE_ROWS], axis=0)
        apart = sample[1:] > sample[:-1]
        lost = apart & (np.diff(_single(sample), axis=0) <= _SMALLEST_GAP)
        crowded = lost.sum(axis=0) > _LOST_SHARE * apart.sum(axis=0)
        return cls({j: np.unique(matrix[~np.isnan(matrix[:, j]), j]) for j in np.flatnonzero(crowded).tolist()})

    def values(self, matrix: Matrix) -> Matrix:
        if not isinstance(matrix, np.ndarray):
            # scikit-learn's trees take only 32-bit indices.
            parts = _single(matrix.data), matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
            return type(matrix)(parts, matrix.shape)
        single = _single(matrix)
        for j, known in self.ranked.items():
            single[:, j] = np.interp(matrix[:, j], known, np.arange(len(known)))
        return single

    def thresholds(self, columns: Array, thresholds: Array) -> Array:
        """Return the thresholds that part the original numbers as these part their float32 form."""
        below = thresholds.astype(np.float32)
        below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
        original = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
        for j, known in self.ranked.items():
            # An infinite threshold parts the missing cells from the rest.
            nodes = (columns == j) & np.isfinite(thresholds)
            rank = np.minimum(thresholds[nodes].astype(np.intp), len(known) - 2)
            middle = known[rank] / 2 + known[rank + 1] / 2
            original[nodes] = np.where(middle < known[rank + 1], middle, known[rank])
        return np.asarray(original)


def _single(values: Array) -> Array:
    return np.asarray(np.clip(values, -_LARGEST, _LARGEST).astype(np.float32))
