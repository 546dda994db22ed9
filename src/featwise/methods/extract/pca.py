"""Principal component analysis."""

import numpy as np

from featwise.methods.base import estimator
from featwise.methods.extract.base import Extractor, Reconstruction
from featwise.methods.extract.principal import principal_axes
from featwise.operations.base import Operation
from featwise.table import Labelled


@estimator
class PCAExtractor(Reconstruction, Extractor):
    """The uncorrelated directions of most variance in the z-scored columns (Jolliffe 1986).

    A nominal column counts as one indicator per level, and a missing number as the mean.

    Parameters
    ----------
    n_components : int, optional
        How many axes to keep. It overrides ``threshold``.
    threshold : float
        Keep the fewest axes that hold this share of the variance.

    Attributes
    ----------
    components_ : one row of loadings on the z-scored columns per kept axis; ``loadings_`` names them
    eigenvalues_ : the variance along each axis, descending, the dropped ones too. Where ``n_components`` asks for
        a few axes of a large table, only those are computed.
    explained_variance_ratio_ : each kept axis's share of the variance

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import PCAExtractor
    >>> X, _ = load_iris(return_X_y=True)
    >>> PCAExtractor().fit(X).explained_variance_ratio_.round(2)
    array([0.73, 0.23])
    """

    sets_scale = True

    def _learn(self, data: Labelled) -> Operation:
        basis = principal_axes(data.table, count=self.n_components, n_jobs=self.n_jobs)
        self.eigenvalues_ = basis.variances
        count = self._count(self.eigenvalues_)
        self.explained_variance_ratio_ = self.eigenvalues_[:count] / np.count_nonzero(basis.encoding.gain)
        return self._project(basis.encoding, basis.svd.components(count), "pc")
