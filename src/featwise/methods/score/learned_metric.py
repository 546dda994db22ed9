"""Ranking by a learned metric."""

from typing import ClassVar

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import TargetKind, estimator
from featwise.methods.cost import Size
from featwise.methods.kernel_ridge import MetricLearner
from featwise.methods.score.ranker import Ranker
from featwise.table import Labelled


@estimator
class LearnedMetricRanker(Ranker, MetricLearner):
    """Each column's share of the diagonal metric that ``LearnedMetricExtractor`` learns, with the same parameters.

    It finds columns that matter only together, or only along a curve. ``"auto"`` keeps those above the mean.

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import LearnedMetricRanker
    >>> X = np.random.default_rng(0).normal(size=(400, 10))
    >>> LearnedMetricRanker().fit(X, X[:, 3] * X[:, 7] > 0).get_support(indices=True).tolist()
    [3, 7]
    """

    target: ClassVar[TargetKind] = "any"

    def cost(self, size: Size) -> float:
        return self._metric_cost(size)

    def _score(self, data: Labelled) -> Array:
        encoding, *problem = self._problem(data)
        scores = np.bincount(encoding.origins, self._column_weights(*problem), self.n_features_in_)
        return np.asarray(scores / (scores.sum() or 1))

    def _relevant(self) -> Array:
        return np.asarray(self.scores_ > self.scores_.mean())
