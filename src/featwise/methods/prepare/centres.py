"""Cluster centres in place of rows."""

import warnings
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from featwise.arrays import Array
from featwise.evaluation.task import task_of
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.prepare.columns import MAX_LEVELS
from featwise.methods.prepare.merging import RowMerger, summarise
from featwise.operations.base import Operation
from featwise.operations.structure import Chain
from featwise.table import Labelled, Table, as_table, labelled


@estimator
class ClusterCentres(RowMerger):
    """Replace the training rows by the centres of their k-means clusters, each weighted by the rows that it holds.

    Each class is clustered by itself, or without labels the whole table, on z-scores. A centre has its cluster's
    means and, in nominal columns, its modes. It acts in a recipe, or in ``Staged``; ``transform`` keeps every row.

    Parameters
    ----------
    n_clusters : int
        Per class. A class with no more rows than this keeps them.

    Attributes
    ----------
    clusters_ : the cluster of each training row

    Examples
    --------
    >>> from featwise import KNN, ClusterCentres, Staged
    >>> model = Staged(ClusterCentres(1), KNN(1)).fit([[0], [1], [8], [6], [7], [8]], list("aaabbb"))
    >>> model.predict([[4], [8]]).tolist()
    ['a', 'b']
    """

    n_clusters: int = 20
    _: KW_ONLY
    random_state: Seed = 0

    def cost(self, size: Size) -> float:
        return 5e-3 * size.classes + 5e-7 * size.cells

    def read(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Labelled:
        if y is None:
            return labelled(as_table(X, self.categorical_features), None, sample_weight, groups)
        return super().read(X, y, sample_weight, groups)

    def _learn(self, data: Labelled) -> Operation:
        check_number("n_clusters", self.n_clusters, 1, 10_000, whole=True)
        numbers = learn_encoding(data.table, max_levels=MAX_LEVELS).compute(data.table)
        classes = task_of(data).strata(data.y)
        clusters = np.empty(len(data), np.intp)
        for label in np.unique(classes).tolist():
            rows = np.flatnonzero(classes == label)
            weights = None if data.weights is None or not data.weights[rows].any() else data.weights[rows]
            few = len(rows) <= self.n_clusters
            found = np.arange(len(rows)) if few else kmeans(numbers[rows], self.n_clusters, self._seed, weights).labels_
            clusters[rows] = label * self.n_clusters + found
        self.clusters_ = np.unique(clusters, return_inverse=True)[1]
        return Chain(())

    def _merge(self, data: Labelled) -> tuple[Array, Table, Array | None]:
        schema, values = data.table.schema, data.table.dense()
        centres = summarise(values, self.clusters_, "mean", data.weights)
        if schema.categories:
            centres[:, schema.nominal] = summarise(values[:, schema.nominal], self.clusters_, "mode")
        sizes = np.bincount(self.clusters_, data.weights).astype(np.float64)
        return self.clusters_, Table(centres, schema), sizes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


def kmeans(rows: Array, n_clusters: int, random_state: int, weights: Array | None = None) -> KMeans:
    """Return scikit-learn's fitted k-means, with fewer clusters if there are too few distinct rows."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(min(n_clusters, len(rows)), random_state=random_state).fit(rows, sample_weight=weights)
