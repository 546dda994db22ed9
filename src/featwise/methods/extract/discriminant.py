"""Axes along which the classes lie apart: parametric and nonparametric extraction."""

from dataclasses import KW_ONLY
from functools import partial
from typing import ClassVar

from featwise.arrays import Array
from featwise.errors import warn
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.extract.base import Extractor, Loadings, limit_rows
from featwise.methods.extract.eigen import count_for_share
from featwise.methods.extract.principal import PrincipalAxes, principal_axes
from featwise.methods.extract.scatter import local_scatter, nonparametric_axes, parametric_axes
from featwise.operations.base import Operation
from featwise.table import Labelled


@estimator
class Discriminant(Loadings, Extractor):
    """Maximises the scatter between classes over that within them. A subclass supplies ``_axes``."""

    _: KW_ONLY
    threshold: float = 1.0
    shrinkage: float = 0.05
    power: float = 0.0

    target = "classes"
    prefix: ClassVar[str]

    sets_scale = True

    def _axes(self, basis: PrincipalAxes, y: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def _learn(self, data: Labelled) -> Operation:
        check_number("shrinkage", self.shrinkage, 0, 1)
        check_number("power", self.power, 0, 10)
        basis = principal_axes(data.table, data.y, n_jobs=self.n_jobs, rotate=False)
        values, axes = self._axes(basis, data.y)
        if not len(values):
            warn("No direction tells the classes apart, so the principal components are used instead.")
            basis = principal_axes(data.table, n_jobs=self.n_jobs)
            self.eigenvalues_ = values = basis.variances
            count = self._count(values) if self.n_components else count_for_share(values, Extractor.threshold)
            return self._project(basis.encoding, basis.svd.components(count), self.prefix)
        self.eigenvalues_ = values
        count = self._count(values)
        lengths = (values[:count] / values[0]) ** self.power
        return self._project(basis.encoding, basis.svd.components(axes[:, :count] * lengths), self.prefix)


@estimator
class ParametricExtractor(Discriminant):
    """Fisher's linear discriminants: at most one axis fewer than there are classes (Fukunaga 1991).

    They maximise the scatter of the class means over the scatter within the classes. A nominal column counts as
    one indicator per level, and a missing number as the mean.

    Parameters
    ----------
    n_components : int, optional
        How many axes to keep. It overrides ``threshold``.
    threshold : float
        Keep the fewest axes whose eigenvalues reach this share of their sum.
    shrinkage : float
        How far the within-class scatter is drawn towards a sphere, from 0 to 1.
    power : float
        Each axis is scaled by its eigenvalue, relative to the first, to this power.

    Attributes
    ----------
    components_ : one row of loadings on the z-scored columns per kept axis; ``loadings_`` names them
    eigenvalues_ : the ratio of the two scatters along each axis, descending, the dropped ones too

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import ParametricExtractor
    >>> X, y = load_iris(return_X_y=True)
    >>> ParametricExtractor(shrinkage=0).fit(X, y).eigenvalues_.round(2)
    array([32.19,  0.29])
    """

    prefix = "par"

    def cost(self, size: Size) -> float:
        return 2 * super().cost(size)

    def _axes(self, basis: PrincipalAxes, y: Array) -> tuple[Array, Array]:
        return parametric_axes(basis, self.shrinkage)


@estimator
class NonparametricExtractor(Discriminant):
    """Discriminants that follow the boundary between the classes, whatever their shape (Fukunaga 1991).

    Each row is set against the mean of its nearest neighbours in every other class, and rows near the boundary
    weigh most. Unlike Fisher's, these axes are not limited by the number of classes. See Tsymbal, Puuronen,
    Pechenizkiy, Baumgarten and Patterson (2002).

    Parameters
    ----------
    n_components, threshold, shrinkage, power
        As in :class:`ParametricExtractor`. The textbook method has ``shrinkage=0`` and ``power=0``.
    n_neighbors : int
        Neighbours per class, up to 1,000.
    alpha : float
        How quickly a row's weight falls away from the boundary; 0 weighs all rows alike.
    max_samples : int or None
        Past this many rows a random sample is set against all of them, with a warning.

    Attributes
    ----------
    components_, loadings_, eigenvalues_ : as in :class:`ParametricExtractor`

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import NonparametricExtractor
    >>> X, y = load_iris(return_X_y=True)
    >>> NonparametricExtractor().fit_transform(X, y).shape
    (150, 2)
    """

    _: KW_ONLY
    threshold: float = 0.95
    shrinkage: float = 0.2
    power: float = 0.5
    n_neighbors: int = 5
    alpha: float = 1.0
    max_samples: int | None = 30_000
    random_state: Seed = 0

    prefix = "npar"

    def cost(self, size: Size) -> float:
        per_query = size.rows * (5e-10 + 2.5e-11 * min(size.rows, size.width)) + 2e-6 * size.classes
        return 3 * super().cost(size) + min(size.rows, 30_000) * per_query

    def _axes(self, basis: PrincipalAxes, y: Array) -> tuple[Array, Array]:
        check_number("n_neighbors", self.n_neighbors, 1, 1000, whole=True)
        check_number("alpha", self.alpha, 0)
        rows = limit_rows(y, self.max_samples, self._seed, "Nonparametric extraction finds neighbours for")
        scatter = partial(local_scatter, y=y, k=self.n_neighbors, alpha=self.alpha, rows=rows, n_jobs=self.n_jobs)
        return nonparametric_axes(basis, self.shrinkage, scatter)
