"""Projection pursuit."""

from dataclasses import KW_ONLY

import numpy as np
from sklearn.decomposition import FastICA

from featwise.arrays import Array
from featwise.errors import warn
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.extract.base import Extractor, Reconstruction, limit_rows
from featwise.methods.extract.eigen import signs
from featwise.methods.extract.principal import principal_axes
from featwise.operations.base import Operation
from featwise.table import Labelled

_GAUSSIAN_LOG_COSH = 0.3746


@estimator
class ProjectionPursuit(Reconstruction, Extractor):
    """The uncorrelated directions along which the rows look least Gaussian, as they do where they form clusters.

    The z-scored columns are whitened, FastICA (Hyvärinen 1999) finds the directions one after another, and they
    are sorted by the index (mean log cosh z − 0.3746)². Every feature has variance 1.

    Parameters
    ----------
    n_components : int, optional
        How many directions to keep. It overrides ``threshold``.
    threshold : float
        Keep the fewest directions whose indices reach this share of their sum.
    max_dimensions : int
        The search stays within this many leading principal axes, or ``n_components`` if that is more, with a
        warning if there are others.
    max_samples : int or None
        Past this many rows the search uses a random sample, with a warning.

    Attributes
    ----------
    components_ : one row of loadings on the z-scored columns per kept direction; ``loadings_`` names them
    indices_ : each direction's index, descending, the dropped ones too

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import ProjectionPursuit
    >>> X = np.random.default_rng(0).normal(size=(500, 4))
    >>> X[:, 2] += 5 * (np.arange(500) % 2)
    >>> ProjectionPursuit(1).fit(X).loadings_["pp1"].idxmax()
    'x2'
    """

    _: KW_ONLY
    max_dimensions: int = 50
    max_samples: int | None = 10_000
    random_state: Seed = 0

    sets_scale = True

    def cost(self, size: Size) -> float:
        return super().cost(size) + min(size.rows, size.width, 50) * (3e-3 + 3e-6 * min(size.rows, 10_000))

    def _learn(self, data: Labelled) -> Operation:
        check_number("max_dimensions", self.max_dimensions, 1, whole=True)
        most = max(self.max_dimensions, self.n_components or 0)
        basis = principal_axes(data.table, count=most + 1, n_jobs=self.n_jobs)
        if len(basis.variances) > most:
            warn(f"Projection pursuit searches the leading {most} principal axes. Raise max_dimensions to use more.")
        spreads = np.sqrt(basis.variances[:most])
        unit = np.eye(len(basis.variances), len(spreads))
        # Fixing the signs makes the search start at the same place on every machine.
        unit *= signs(basis.svd.components(unit))
        z = basis.coordinates(unit / spreads)
        directions = self._search(z)
        projected = z @ directions
        indices = (np.logaddexp(projected, -projected).mean(axis=0) - np.log(2) - _GAUSSIAN_LOG_COSH) ** 2
        order = np.argsort(-indices, kind="stable")
        self.indices_ = indices[order]
        kept = directions[:, order[: self._count(self.indices_)]]
        components = basis.svd.components(unit / spreads @ kept)
        self.mixing_ = basis.svd.components(unit * spreads @ kept) * signs(components)[:, None]
        return self._project(basis.encoding, components, "pp")

    def _search(self, z: Array) -> Array:
        """Return orthonormal directions as columns."""
        if z.shape[1] < 2:
            return np.eye(z.shape[1])
        rows = limit_rows(np.zeros(len(z), np.intp), self.max_samples, self._seed, "Projection pursuit uses")
        search = FastICA(algorithm="deflation", whiten=False, random_state=self._seed)
        return np.asarray(search.fit(np.asfortranarray(z if rows is None else z[rows])).components_.T)

    def _restore(self, features: Array) -> Array:
        return np.asarray(features[:, : len(self.mixing_)] @ self.mixing_)
