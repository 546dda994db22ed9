"""How often a selector chooses each column when the rows change."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.task import make_folds, task_of
from featwise.kernels.threads import imap
from featwise.methods.base import Method, Seed, check_number, seed_of
from featwise.methods.encoding import learn_encoding
from featwise.methods.external import weight_argument
from featwise.methods.training import fit_copy
from featwise.operations.base import mask_of
from featwise.table import Labelled, as_table, labelled


def selection_frequency(
    selector: BaseEstimator,
    X: object,
    y: object,
    n_resamples: int = 20,
    *,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.Series:
    """Return the share of resamples in which each column of ``X`` is selected, indexed by the columns' names.

    The rows are split at random into two halves with the classes in proportion, and a copy of the selector is fitted
    to each half (Meinshausen and Bühlmann 2010; Shah and Samworth 2013). Unlike in a bootstrap, no row is repeated,
    so none can be its own neighbour or be on both sides of a wrapper's folds.

    Parameters
    ----------
    selector : a featwise method, a pipeline of them, or any scikit-learn selector
        A column counts as selected when some output column depends on it.
    n_resamples : how many halves are drawn
    groups : one label per row; the rows of a group stay in the same half

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.feature_selection import SelectKBest
    >>> from featwise.methods.select.stability import selection_frequency
    >>> selection_frequency(SelectKBest(k=2), *load_iris(return_X_y=True)).tolist()
    [0.0, 0.0, 1.0, 1.0]
    """
    check_number("n_resamples", n_resamples, 1, whole=True)
    steps = [step for _, step in selector.steps] if isinstance(selector, Pipeline) else [selector]
    if all(isinstance(step, Method) for step in steps):
        data, chosen = steps[0].read(X, y, sample_weight, groups), _used_columns
    elif hasattr(selector, "get_support"):
        data, chosen = labelled(as_table(X), y, sample_weight, groups, continuous=True), _supported_columns
    else:
        raise InputError(
            f"{type(selector).__name__} is not a selector. Give a featwise method, or one with get_support."
        )
    halves = _halves(data, n_resamples, seed_of(random_state))
    masks = imap(lambda rows: chosen(selector, data.rows(rows)), halves, n_jobs)
    return pd.Series(sum(masks) / n_resamples, pd.Index(data.table.schema.names, name="feature"), name="frequency")


def _halves(data: Labelled, count: int, seed: int) -> list[Array]:
    seeds = np.random.default_rng(seed).integers(2**32, size=(count + 1) // 2).tolist()
    return [rows for pair in seeds for _, rows in make_folds(data, 2, pair)][:count]


def _used_columns(selector: BaseEstimator, data: Labelled) -> Array:
    operation, schema = fit_copy(selector, data)[0], data.table.schema
    return operation.needs(schema, np.ones(operation.output(schema).width, bool))


def _supported_columns(selector: BaseEstimator, data: Labelled) -> Array:
    table, y = data.table, task_of(data).decode(data.y)
    encoding = None if table.is_sparse else learn_encoding(table, scale=False)
    matrix = table.values if encoding is None else encoding.compute(table)
    support = clone(selector).fit(matrix, y, **weight_argument(selector, data.weights)).get_support()
    return np.asarray(support) if encoding is None else mask_of(encoding.origins[support], table.schema.width)
