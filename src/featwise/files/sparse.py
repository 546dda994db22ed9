"""Rows written as pairs of a column and a value."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from featwise.arrays import Array, Matrix
from featwise.cells.arrow import Cells, side_by_side
from featwise.cells.source import Block
from featwise.errors import InputError

_BATCH_ROWS = 2000


@dataclass
class SparseBlock(Block):
    """A CSR matrix. The columns in ``levels`` hold positions among those texts."""

    matrix: Matrix
    levels: Mapping[int, Sequence[str | None]]
    weights: Array | None = None

    @classmethod
    def of(
        cls, counts: Array, columns: Array, values: Array, width: int, levels: Mapping[int, Sequence[str | None]]
    ) -> "SparseBlock":
        """Build from the number of pairs in each row, and all the pairs."""
        from scipy import sparse  # SciPy is slow to import, and a dense file needs none.

        index = np.int32 if len(values) < 2**31 else np.int64
        starts = np.r_[0, np.cumsum(counts)].astype(index)
        matrix = sparse.csr_array((values, columns.astype(index), starts), shape=(len(counts), width))
        matrix.sum_duplicates()
        if len(repeats := np.flatnonzero(np.diff(matrix.indptr) != counts)):
            raise InputError(f"Example {repeats[0] + 1:,} gives a column twice. Correct that row.")
        matrix.eliminate_zeros()
        return cls(matrix, levels)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def numbers(self, columns: Array) -> Matrix:
        return self.matrix[:, columns]

    def cells(self, columns: Array) -> Cells:
        texts = []
        for j, values in zip(columns.tolist(), self.matrix[:, columns].toarray().T, strict=True):
            cells = pa.array(values, from_pandas=True)
            if j in self.levels:
                cells = pa.array(self.levels[j], pa.string()).take(cells.cast(pa.int64()))
            texts.append(cells.cast(pa.string()))
        return side_by_side(texts, len(self))

    def batches(self) -> Iterator["SparseBlock"]:
        for start in range(0, len(self), _BATCH_ROWS):
            yield SparseBlock(self.matrix[start : start + _BATCH_ROWS], self.levels)
