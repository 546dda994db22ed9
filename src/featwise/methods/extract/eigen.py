"""Leading eigenvectors and singular vectors, by the cheapest exact route for the shape."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.linalg.blas import dsymv
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.table.table import MAX_DENSE_CELLS

NEGLIGIBLE = 1e-10
"""An eigenvalue up to this share of the largest counts as zero."""
MAX_ORDER = 8_000
"""The largest square matrix whose every eigenvector is computed."""


@dataclass(frozen=True, eq=False)
class SingularAxes:
    """The right singular vectors of ``matrix``, with the squared singular values in descending order.

    For a wide matrix ``vectors`` holds the left ones, and the long right ones are formed only on demand.
    """

    matrix: Matrix
    squares: Array
    vectors: Array
    wide: bool

    def components(self, axes: Array | int) -> Array:
        """Return one row of loadings for each column of ``axes``, a mix of the vectors, or for so many leading ones."""
        vectors = self.vectors / np.sqrt(self.squares) if self.wide else self.vectors
        mixed = (vectors[:, :axes] if isinstance(axes, int) else vectors @ axes).T
        check_cells(len(mixed), self.matrix.shape[1] if self.wide else len(vectors), "loadings")
        return np.ascontiguousarray(mixed @ self.matrix if self.wide else mixed)


def singular_axes(matrix: Matrix, count: int | None = None) -> SingularAxes:
    """Decompose a dense or sparse matrix through the inner products of its shorter side."""
    wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T if wide else matrix
    order = tall.shape[1]
    if count is not None and iterates(order, count):
        gram = LinearOperator((order, order), _gram_product(tall, count), dtype=np.float64)
    else:
        check_order(order)
        gram = tall.T @ tall if isinstance(tall, np.ndarray) else (tall.T @ tall).toarray()
    return SingularAxes(matrix, *eigenpairs(gram, count), wide)


def _gram_product(tall: Matrix, count: int) -> Callable[[Array], Array]:
    """Return the product of a vector with ``tall.T @ tall``.

    That matrix makes products cheap, but some spectra need few. So it is formed only once the products taken
    without it have cost as much, or at once if ``count`` eigenvectors are sure to.
    """
    order = tall.shape[1]
    if not isinstance(tall, np.ndarray):
        rows = tall.tocsr()
        columns = rows.T
        return lambda vector: columns @ (rows @ vector)
    break_even = 0 if 3 * count > order / 20 else order / 20
    spare = np.inf if order > MAX_ORDER else break_even
    formed = cache(lambda: _symmetric_product(tall.T @ tall))

    def product(vector: Array) -> Array:
        nonlocal spare
        spare -= 1
        return formed()(vector) if spare < 0 else np.asarray(tall.T @ (tall @ vector))

    return product


def _symmetric_product(symmetric: Array) -> Callable[[Array], Array]:
    """Reading one triangle halves the traffic to memory, which is all the cost."""
    return partial(dsymv, 1.0, symmetric.T)


def eigenpairs(symmetric: Array | LinearOperator, count: int | None = None) -> tuple[Array, Array]:
    """Return the eigenvalues that are not negligible, descending, and their vectors as columns.

    Where only a few are wanted of a large matrix, only those ``count`` are found, by Lanczos iteration.
    """
    order = symmetric.shape[0]
    if iterates(order, count):
        if isinstance(symmetric, np.ndarray):
            symmetric = LinearOperator(symmetric.shape, _symmetric_product(symmetric), dtype=np.float64)
        start = np.random.default_rng(0).normal(size=order)
        if not (symmetric @ start).any():
            return np.empty(0), np.empty((order, 0))
        try:
            values, vectors = eigsh(symmetric, count, which="LA", v0=start, tol=1e-10)
        except ArpackError as error:
            raise InputError(f"The leading {count} axes could not be told apart. Ask for another number.") from error
    else:
        values, vectors = np.linalg.eigh(symmetric)
    rank = np.count_nonzero(values > max(NEGLIGIBLE * values[-1], 0))
    return values[::-1][:rank], np.ascontiguousarray(vectors[:, ::-1][:, :rank])


def iterates(order: int, count: int | None) -> bool:
    return count is not None and order > 300 and count <= order / 10


def exceeds(symmetric: Array, share: float) -> bool:
    """Tell, at a fraction of the cost of finding them, whether all eigenvalues exceed a share of their sum."""
    try:
        np.linalg.cholesky(symmetric - share * symmetric.trace() * np.eye(len(symmetric)))
    except np.linalg.LinAlgError:
        return False
    return True


def signs(components: Array) -> Array:
    """Return the sign that makes each row's largest loading positive. Of two equally large, the earlier decides."""
    rows, high, low = np.arange(len(components)), components.argmax(axis=1), components.argmin(axis=1)
    up, down = components[rows, high], -components[rows, low]
    return np.where(np.where(np.abs(up - down) <= 1e-9 * np.abs(up), high <= low, up > down), 1.0, -1.0)


def count_for_share(strengths: Array, share: float, total: float | None = None) -> int:
    """Return how few of the descending ``strengths`` reach ``share`` of ``total``, which by default is their sum."""
    if share >= 1:
        return len(strengths)
    goal = share * (strengths.sum() if total is None else total) * (1 - 1e-12)
    return min(int(np.searchsorted(np.cumsum(strengths), goal)) + 1, len(strengths))


def check_order(order: int) -> None:
    if order > MAX_ORDER:
        raise InputError(
            f"The table has at least {order:,} rows and as many columns, counting each level of a nominal column; "
            f"the limit for finding all its axes is {MAX_ORDER:,}. Leave out identifiers, or reduce it first, "
            "as with anova(k=1000) or svd(k=100)."
        )


def check_cells(rows: int, columns: int, what: str) -> None:
    if rows * columns > MAX_DENSE_CELLS:
        raise InputError(
            f"This needs {rows:,} × {columns:,} {what}, and the limit is {MAX_DENSE_CELLS:,}. Leave out "
            "identifiers, ask for fewer components, or reduce the table first, as with anova(k=1000)."
        )
