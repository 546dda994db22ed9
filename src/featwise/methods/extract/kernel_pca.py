"""Kernel principal component analysis."""

from dataclasses import KW_ONLY

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.extract.base import Extractor, limit_rows
from featwise.methods.extract.eigen import MAX_ORDER, check_cells, eigenpairs, signs
from featwise.operations.base import Operation
from featwise.operations.kernel_map import KernelMap, rbf
from featwise.operations.structure import Chain
from featwise.table import Labelled

_MOST_OUTPUT_CELLS = 100_000_000


@estimator
class KernelPCAExtractor(Extractor):
    """Principal components in the space of a Gaussian kernel on the z-scored columns, which may curve.

    See Schölkopf, Smola and Müller (1998). The fitted step holds the rows that it learned from.

    Parameters
    ----------
    n_components : int, optional
        How many axes to keep. It overrides ``threshold``.
    threshold : float
        Keep the fewest axes that hold this share of the variance in the kernel's space.
    gamma : float, optional
        The kernel is exp(-gamma × squared distance). The default is 1 over the number of varying columns.
    max_samples : int or None
        Past this many rows it learns from a random sample, with a warning. It cannot learn from more than 8,000.

    Attributes
    ----------
    eigenvalues_ : the variance along each axis that was computed, descending

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from featwise import KernelPCAExtractor
    >>> X, _ = make_circles(random_state=0)
    >>> KernelPCAExtractor(3).fit(X).get_feature_names_out().tolist()
    ['kpc1', 'kpc2', 'kpc3']
    """

    _: KW_ONLY
    gamma: float | None = None
    max_samples: int | None = 2_000
    random_state: Seed = 0

    sets_scale = True

    def cost(self, size: Size) -> float:
        sample = min(size.rows, 2000)
        return 1e-3 + size.rows * sample * (3e-8 + 5e-11 * size.width) + 2e-10 * sample**3

    def _learn(self, data: Labelled) -> Operation:
        if self.gamma is not None:
            check_number("gamma", self.gamma, 1e-12, 1e12)
        encoding = learn_encoding(data.table)
        rows = limit_rows(np.zeros(len(data), np.intp), self.max_samples, self._seed, "Kernel PCA learns from")
        table = data.table if rows is None else data.table.rows(rows)
        if len(table) > MAX_ORDER:
            raise InputError(
                f"Kernel PCA cannot learn from {len(table):,} rows. Set max_samples to {MAX_ORDER} or less."
            )
        check_cells(len(table), len(encoding.origins), "z-scores")
        points = encoding.compute(table)
        gamma = float(self.gamma or 1 / max(1, int(np.count_nonzero(encoding.gain))))
        similarity = rbf(points, points, gamma)
        means = similarity.mean(axis=0)
        similarity -= means
        similarity -= (means - means.mean())[:, None]
        values, vectors = eigenpairs(similarity, self.n_components)
        self.eigenvalues_ = values / len(points)
        count = self._count_for(values, len(data))
        weights = vectors[:, :count] * signs(vectors.T[:count]) / np.sqrt(values[:count])
        weights = weights if count else np.zeros((len(points), 1))
        weights -= weights.mean(axis=0)  # With weights that sum to 0, a new row's own mean similarity drops out.
        self.n_components_ = weights.shape[1]
        return Chain((encoding, KernelMap(points, gamma, weights, -means @ weights, "kpc")))

    def _count_for(self, values: Array, rows: int) -> int:
        """There may be as many axes as sampled rows, so a tall table's features could fill the memory."""
        count, most = self._count(values), max(1, _MOST_OUTPUT_CELLS // rows)
        if self.n_components is None and count > most:
            warn(f"Kernel PCA keeps {most:,} of {count:,} axes, to fit {rows:,} rows in memory. Give n_components.")
            return most
        check_cells(rows, count, "features")
        return count
