"""The preparation that eigenvector extractors share: z-scores, seen along their principal axes."""

from dataclasses import dataclass, replace

import numpy as np

from featwise.arrays import Array
from featwise.kernels.threads import imap
from featwise.methods.encoding import learn_encoding, reciprocal
from featwise.methods.extract.eigen import (
    NEGLIGIBLE,
    SingularAxes,
    check_cells,
    check_order,
    eigenpairs,
    exceeds,
    iterates,
    singular_axes,
)
from featwise.operations.encode import Encode
from featwise.table import Table

_BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """A table's z-scores along the r principal axes whose variance is not negligible.

    ``variances`` descend, with divisor n. ``means`` (c × r) and ``priors`` describe the classes that have rows.
    With ``unrotated``, their covariance, the axes are the varying columns themselves, in their own order.
    """

    table: Table
    encoding: Encode
    svd: SingularAxes
    means: Array
    priors: Array
    unrotated: Array | None = None

    @property
    def variances(self) -> Array:
        return self.svd.squares / len(self.table)

    @property
    def covariance(self) -> Array:
        return np.diag(self.variances) if self.unrotated is None else self.unrotated

    def coordinates(self, axes: Array | None = None) -> Array:
        """Return the rows along the principal axes, or along ``axes``, whose columns are mixes of those."""
        vectors = self.svd.vectors * np.sqrt(self.svd.squares) if self.svd.wide else self.svd.vectors
        mixed = vectors if axes is None else vectors @ axes
        if self.svd.wide:
            return mixed
        check_cells(len(self.table), mixed.shape[1], "coordinates")
        blocks = _blocks(len(self.table), len(mixed))
        return np.vstack([self.encoding.compute(self.table.rows(rows)) @ mixed for rows in blocks])


def principal_axes(
    table: Table, y: Array | None = None, count: int | None = None, n_jobs: int | None = None, *, rotate: bool = True
) -> PrincipalAxes:
    """Encode and z-score a table and find its principal axes, or at least the leading ``count``.

    A tall table is read in blocks and never copied whole. A wide one needs no columns × columns matrix.
    Without ``rotate`` any orthonormal axes will do, which saves the decomposition if no columns are collinear.
    """
    table = Table(table.dense(), table.schema) if table.is_sparse else table
    n = len(table)
    sizes = np.array([n]) if y is None else np.bincount(y)
    codes = None if y is None else (np.cumsum(sizes > 0) - 1)[y]
    sizes = sizes[sizes > 0]
    plain = not table.schema.categories and not table.has_missing
    encoding = None if plain else learn_encoding(table)
    width = table.schema.width if encoding is None else len(encoding.origins)
    if width > n or (iterates(width, count) and n < 20 * width):
        check_cells(n, width, "z-scores")
        encoding = encoding or learn_encoding(table)
        axes = singular_axes(z := encoding.compute(table), count)
        if axes.wide:
            sums = _class_sums(axes.vectors, codes, len(sizes)) * np.sqrt(axes.squares)
        else:
            sums = _class_sums(z, codes, len(sizes)) @ axes.vectors
    else:
        check_order(width)
        encoding, scatter, sums = _scatter(table, encoding, codes, sizes, n_jobs)
        varying = np.flatnonzero(encoding.gain)
        if not rotate and exceeds(inner := scatter[np.ix_(varying, varying)], NEGLIGIBLE):
            axes = SingularAxes(table.values[:0], inner.diagonal(), np.eye(width)[:, varying], wide=False)
            return PrincipalAxes(table, encoding, axes, sums[:, varying] / sizes[:, None], sizes / n, inner / n)
        axes = SingularAxes(table.values[:0], *eigenpairs(scatter, count), wide=False)
        sums = sums @ axes.vectors
    return PrincipalAxes(table, encoding, axes, sums / sizes[:, None], sizes / n)


def _scatter(
    table: Table, known: Encode | None, codes: Array | None, sizes: Array, n_jobs: int | None
) -> tuple[Encode, Array, Array]:
    """Return the encoding, and the z-scores' inner products and sums by class.

    Complete numbers need no ``known`` encoding: their means and spreads come from the same pass.
    """
    encoding = known or _rough_centring(table.values)
    n, width = len(table), len(encoding.origins)
    as_it_is = known is None and table.values.dtype == np.float64 and not encoding.center.any()

    def moments(rows: slice) -> tuple[Array, Array]:
        with np.errstate(over="ignore", invalid="ignore"):
            if known is not None:
                block = known.compute(table.rows(rows))
            else:
                block = table.values[rows] if as_it_is else table.values[rows] - encoding.center
            return block.T @ block, _class_sums(block, None if codes is None else codes[rows], len(sizes))

    products, sums = np.zeros((width, width)), np.zeros((len(sizes), width))
    for block_products, block_sums in imap(moments, _blocks(n, width), n_jobs):
        products += block_products
        sums += block_sums
    if known is not None:
        return known, products, sums
    if not np.isfinite(products.trace()):
        return _scatter(table, learn_encoding(table), codes, sizes, n_jobs)
    shift = sums.sum(axis=0) / n
    products -= np.outer(shift, n * shift)
    gain = reciprocal(np.sqrt(np.maximum(products.diagonal(), 0) / n))
    products *= gain
    products *= gain[:, None]
    mean = encoding.center + shift
    return replace(encoding, center=mean, gain=gain, fill=mean), products, (sums - np.outer(sizes, shift)) * gain


def _rough_centring(values: Array) -> Encode:
    """Return a shift after which sums of squares lose no precision: none, if every column is near zero already.

    The shift is a value of the column, so that a constant becomes exactly 0.
    """
    sample = np.sort(values[:: max(1, len(values) // 32)], axis=0).astype(np.float64)
    middle = sample[len(sample) // 2]
    near_zero = (np.abs(middle) <= 4 * (sample[-1] - sample[0])).all()
    return Encode.scaling(np.arange(values.shape[1]), 0 if near_zero else middle)


def _class_sums(block: Array, codes: Array | None, n_classes: int) -> Array:
    members = np.ones((1, len(block))) if codes is None else codes == np.arange(n_classes)[:, None]
    return np.asarray(members.astype(np.float64, copy=False) @ block)


def _blocks(n: int, width: int) -> list[slice]:
    step = max(min(_BLOCK_CELLS // width, 2**14), 4 * width)
    return [slice(start, start + step) for start in range(0, n, step)]
