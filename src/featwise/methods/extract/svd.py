"""Truncated singular value decomposition."""

from dataclasses import KW_ONLY
from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from featwise.arrays import Array, Matrix
from featwise.errors import InputError, warn
from featwise.methods.base import estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.extract.base import Extractor, Reconstruction
from featwise.methods.extract.eigen import (
    NEGLIGIBLE,
    SingularAxes,
    check_cells,
    check_order,
    count_for_share,
    iterates,
    singular_axes,
)
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.table import Labelled, Table

_LARGE_ORDER = 2_000
_GROWING_COUNTS = (50, 200)
_HUGE_CELLS, _HUGE_ORDER = 3_000_000, 8_000
"""With more stored cells, rows and columns than these, exact axes of a sparse table are too slow to find."""
_WELL_RESOLVED = 1e-8
"""Inner products blur the squared singular values below this share of the largest."""


class Truncation(NamedTuple):
    """The kept right singular vectors as rows, the squared singular values that were found, and the sum of all."""

    components: Array
    squares: Array
    total: float


def truncated_svd(matrix: Matrix, count: int | None, share: float) -> Truncation:
    """Keep ``count`` axes, or as many as there are; without a count, the fewest that hold ``share`` of Σσ²."""
    dense, order = isinstance(matrix, np.ndarray), min(matrix.shape)
    with np.errstate(over="ignore"):
        total = float(np.einsum("ij,ij->", matrix, matrix) if dense else matrix.data @ matrix.data)
    if not np.isfinite(total):
        raise InputError("The values are too large to square. Rescale the columns.")
    growing = count is None and not dense and order > _LARGE_ORDER
    axes = _axes_for_share(matrix, share, total) if growing else _leading_axes(matrix, count)
    wanted = min(count or (order if share >= 1 else count_for_share(axes.squares, share, total)), order)
    if dense and total and np.count_nonzero(axes.squares > _WELL_RESOLVED * axes.squares[0]) < wanted:
        axes = _precise_axes(matrix)
    return Truncation(axes.components(int(min(wanted, len(axes.squares)))), axes.squares, total)


def _is_huge(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray) and matrix.nnz > _HUGE_CELLS and min(matrix.shape) > _HUGE_ORDER


def _leading_axes(matrix: Matrix, count: int | None) -> SingularAxes:
    if count is None or not _is_huge(matrix) or not iterates(min(matrix.shape), count):
        return singular_axes(matrix, count)
    check_cells(count, max(matrix.shape), "loadings")
    warn("The axes of this large sparse table come from a randomised SVD, so the weaker ones are approximate.")
    _, roots, vectors = randomized_svd(matrix, count, n_iter=4, random_state=0)
    rank = np.count_nonzero(roots**2 > NEGLIGIBLE * roots[0] ** 2)
    return SingularAxes(matrix, roots[:rank] ** 2, vectors[:rank].T, wide=False)


def _axes_for_share(matrix: Matrix, share: float, total: float) -> SingularAxes:
    for count in _GROWING_COUNTS[-1:] if _is_huge(matrix) else _GROWING_COUNTS:
        axes = _leading_axes(matrix, count)
        if (held := axes.squares.sum()) >= share * total * (1 - 1e-9):
            return axes
    warn(
        f"The leading {count} axes of this large sparse table hold {held / total:.0%} of it, not {share:.0%}. "
        "Give n_components to have more."
    )
    return axes


def _precise_axes(matrix: Array) -> SingularAxes:
    """Slower, but it finds small axes beside a huge one, as a large offset makes."""
    check_order(min(matrix.shape))
    _, roots, vectors = np.linalg.svd(matrix, full_matrices=False)
    rank = np.count_nonzero(roots > 1e-14 * roots[0])
    return SingularAxes(matrix, roots[:rank] ** 2, vectors[:rank].T, wide=False)


@estimator
class SVDExtractor(Reconstruction, Extractor):
    """The best approximation X ≈ UΣVᵀ of low rank, with no centring or scaling. A row's features are its row of UΣ.

    A sparse table stays sparse, and its missing cells count as 0. In a dense one a missing number counts as the
    mean, and a nominal column as one indicator per level.

    Parameters
    ----------
    n_components : int, optional
        The rank. It overrides ``threshold``.
    threshold : float
        Keep the fewest axes that hold this share of the sum of squares, Σσ². For a sparse table of more than 2,000
        rows and columns the search stops at 200 axes, with a warning.

    Attributes
    ----------
    components_ : the kept rows of Vᵀ; ``loadings_`` names them
    singular_values_ : σ of the kept axes
    eigenvalues_ : σ² of every axis that was computed, descending
    share_ : the kept axes' share of Σσ²

    Examples
    --------
    >>> from featwise import SVDExtractor
    >>> SVDExtractor().fit_transform([[3, 4], [6, 8], [0, 0]]).round(6).ravel()
    array([ 5., 10.,  0.])
    """

    _: KW_ONLY
    threshold: float = 0.99

    prefix: ClassVar[str] = "svd"
    keeps_sparse = True

    def cost(self, size: Size) -> float:
        return super().cost(size) + 5e-9 * size.cells

    def _learn(self, data: Labelled) -> Operation:
        return self._decompose(data.table, self.n_components)

    def _decompose(self, table: Table, count: int | None) -> Operation:
        if table.is_sparse:
            encoding = Encode.scaling(np.arange(table.schema.width), sparse=True)
        else:
            encoding = learn_encoding(table, scale=False)
            check_cells(len(table), len(encoding.origins), "numbers")
        found = truncated_svd(encoding.compute(table), count, self.threshold)
        kept = found.squares[: len(found.components)]
        self._note_shortfall(len(kept))
        self.eigenvalues_, self.singular_values_ = found.squares, np.sqrt(kept)
        self.share_ = float(kept.sum() / found.total) if found.total else 1.0
        return self._project(encoding, found.components, self.prefix)
