"""Features from a learned metric."""

from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from scipy import sparse

from featwise.methods.base import TargetKind, estimator
from featwise.methods.cost import Size
from featwise.methods.extract.base import Extractor, Loadings
from featwise.methods.kernel_ridge import MetricLearner
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.table import Labelled


@estimator
class LearnedMetricExtractor(Loadings, Extractor, MetricLearner):
    """The directions along which a kernel machine's predictions change, each stretched by how much they do.

    Like Par and NPar it is linear, but it is learned from a nonlinear fit, so it finds directions that matter only
    together. Kernel ridge regression is fitted to the classes or the numbers, the outer products of its gradients are
    averaged, and the result is the metric of the next fit. Radhakrishnan, Beaglehole, Pandit and Belkin (2024).

    Parameters
    ----------
    n_components, threshold
        How many to keep, or the share of the metric's trace that they must hold.
    diagonal : bool
        Only weigh the columns, and keep their names. This suits wide tables.
    repeats : int
        How often to fit and stretch.
    power : float
        The averaged products are raised to this. At 1 the metric sharpens quickly, and overfits sooner.
    penalty : float
        The ridge penalty.
    max_samples : int
        A taller table is learned from a stratified sample of this size.

    Attributes
    ----------
    eigenvalues_ : the metric's weight on each direction, falling from 1
    components_, loadings_ : the directions, over the encoded columns

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import LearnedMetricExtractor
    >>> X = np.random.default_rng(0).normal(size=(400, 10))
    >>> names = LearnedMetricExtractor(2, diagonal=True).fit(X, X[:, 3] * X[:, 7] > 0).get_feature_names_out()
    >>> names.tolist()
    ['x3', 'x7']
    """

    _: KW_ONLY
    threshold: float = 0.99
    diagonal: bool = False

    target: ClassVar[TargetKind] = "any"
    sets_scale = True

    def cost(self, size: Size) -> float:
        order = min(size.width, size.rows, self.max_samples)
        return self._metric_cost(size) + (0 if self.diagonal else self.repeats * (1e-7 + 3e-10 * order) * order**2)

    def _learn(self, data: Labelled) -> Operation:
        encoding, *problem = self._problem(data)
        if not self.diagonal:
            self.eigenvalues_, axes = self._axes(*problem)
            count = self._count(self.eigenvalues_[self.eigenvalues_ > 0])
            return self._project(encoding, (axes[:, :count] * np.sqrt(self.eigenvalues_[:count])).T, "rfm")
        metric = self._column_weights(*problem)
        order = np.argsort(-metric, kind="stable")
        self.eigenvalues_ = metric[order]
        kept = np.sort(order[: max(1, self._count(self.eigenvalues_[self.eigenvalues_ > 0]))])
        stretch = np.sqrt(metric[kept])
        self.encoding_, self.n_components_ = encoding, len(kept)
        self.components_ = sparse.csr_array((stretch, (np.arange(len(kept)), kept)), (len(kept), len(metric)))
        fill = None if encoding.fill is None else encoding.fill[kept]
        gain = encoding.gain[kept] * stretch
        return Encode(encoding.origins[kept], encoding.levels[kept], encoding.center[kept], gain, fill)
