"""What a model fitted to some of the units makes of each of them."""

from typing import Any

import numpy as np
from scipy import linalg
from sklearn.pipeline import Pipeline

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.external import ExternalClassifier
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.linear import LinearClassifier
from featwise.methods.learn.trees import Forest, Tree
from featwise.methods.select.criteria.split import Split
from featwise.methods.select.embedded.design import class_targets, row_weights, standard_columns
from featwise.methods.select.embedded.trees import ForestSelector, TreeSelector
from featwise.table import Labelled

RIDGE = 0.1
"""The penalty per row, so that it weighs the same against a z-score's variance in any table."""


class RidgeWeights:
    """The squared weights of least-squares classification with a ridge, as units are taken away.

    The products of the columns, or of the rows while those are fewer, are computed once and then only reduced.
    """

    def __init__(self, data: Labelled, unit_of: Array) -> None:
        weights = row_weights(data, balanced=False)
        self.columns, origins = standard_columns(data.table, weights)
        roots = np.sqrt(weights / weights.sum())
        self.columns *= roots
        targets = class_targets(data.y)
        self.targets = ((targets - (targets @ roots**2)[:, None]) * roots).T
        self.owners, self.by_rows = unit_of[origins], len(self.columns) > len(data)
        self.products = self.columns.T @ self.columns if self.by_rows else self.columns @ self.columns.T
        self.left, self.pulls = np.arange(len(self.columns)), self.columns @ self.targets

    def __call__(self, chosen: Array) -> Array:
        """Return each unit's importance. The mask ``chosen`` may only shrink from one call to the next."""
        stays = chosen[self.owners[self.left]]
        gone, self.left = self.columns[self.left[~stays]], self.left[stays]
        if not self.by_rows:
            self.products = self.products[stays][:, stays]
        elif len(self.left) > len(self.targets):
            self.products -= gone.T @ gone
        else:
            columns = self.columns[self.left]
            self.products, self.by_rows = columns @ columns.T, False
        factor = linalg.cho_factor(self.products + RIDGE * np.eye(len(self.products)), check_finite=False)
        solved = linalg.cho_solve(factor, self.targets if self.by_rows else self.pulls[self.left], check_finite=False)
        weights = (self.columns @ solved)[self.left] if self.by_rows else solved
        return np.bincount(self.owners[self.left], np.square(weights).sum(axis=1), len(chosen))


def model_importances(split: Split, chosen: Array, fitted: Classifier | None = None) -> Array:
    """Return each unit's squared coefficients or share of the splits, fitting the classifier if that is not done."""
    columns, model = np.flatnonzero(chosen[split.owners]), split.model
    owners = split.owners[columns]
    values: Array | None
    if isinstance(model, Tree):  # Its saved form has no impurities, so trees of the same shape are grown for them.
        shape: dict[str, Any] = {"max_depth": model.max_depth, "balanced": model.balanced}
        selector = (
            ForestSelector(n_trees=model.n_trees, random_state=model.random_state, n_jobs=model.n_jobs, **shape)
            if isinstance(model, Forest)
            else TreeSelector(pruning=0, **shape)
        )
        values = selector.learn(split.train.with_table(split.train.table.take(columns))).scores_
        return np.bincount(owners, values, len(chosen))
    fitted = split.fit(chosen)[0] if fitted is None else fitted
    if isinstance(fitted, LinearClassifier):
        values = np.square(fitted.margins_.weights).sum(axis=1) if fitted.constant_ is None else None
        return np.bincount(owners[fitted.encoding_.origins], values, len(chosen))
    inner = fitted.estimator_ if isinstance(fitted, ExternalClassifier) else fitted
    inner = inner[-1] if isinstance(inner, Pipeline) else inner
    if hasattr(inner, "coef_"):
        values = np.square(np.atleast_2d(inner.coef_)).sum(axis=0)
    else:
        values = getattr(inner, "feature_importances_", None)
    if values is None or len(values) != len(owners):
        raise InputError(
            f"{type(inner).__name__} gives no coefficient or importance for each column. "
            "Use a linear model, a tree or a forest, or WrapperSelector(search='backward') for any classifier."
        )
    return np.bincount(owners, values, len(chosen))
