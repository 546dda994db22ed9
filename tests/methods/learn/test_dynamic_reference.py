"""Dynamic integration reaches the accuracies of an independent NumPy implementation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from featwise.lab.examples import monk
from featwise.methods.encoding import learn_encoding
from featwise.methods.learn.dynamic import DynamicIntegration
from featwise.table import as_table
from tests.support import SHARED, needs_shared


def accuracies(X, y, new, truth):
    """Return those of the majority, the best by cross-validation, DS, DV, DVS, and DVS in the NPar space."""
    pool = [GaussianNB(), DecisionTreeClassifier(max_depth=3, random_state=0), KNeighborsClassifier(3)]
    model = DynamicIntegration(pool).fit(X, y)
    votes = np.array([member.predict(new) for member in model.estimators_])
    predictions = [np.sort(votes, axis=0)[1], votes[model.errors_.argmin()]]
    predictions += [model.set_params(rule=rule).predict(new) for rule in ("ds", "dv", "dvs")]
    predictions.append(DynamicIntegration(pool, space="npar").fit(X, y).predict(new))
    return (np.array(predictions) == truth).mean(axis=1)


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        pytest.param(lambda: monk(1), [0.776, 0.960, 0.956, 0.809, 0.955, 0.967], id="MONK-1"),
        pytest.param(lambda: monk(2), [0.614, 0.640, 0.622, 0.618, 0.623, 0.668], id="MONK-2"),
        pytest.param(
            lambda: pd.read_parquet(SHARED / "corpus" / "vote.parquet"),
            [0.947, 0.939, 0.947, 0.947, 0.948, 0.952],
            id="vote",
            marks=needs_shared,
        ),
    ],
)
def test_mean_accuracy_over_twenty_splits(load, expected):
    frame = load()
    table, y = as_table(frame.iloc[:, :-1]), pd.factorize(frame.iloc[:, -1], sort=True)[0]
    results = []
    for fitting, testing in StratifiedShuffleSplit(20, test_size=0.3, random_state=0).split(y, y):
        X = learn_encoding(table.rows(fitting)).compute(table)
        results.append(accuracies(X[fitting], y[fitting], X[testing], y[testing]))
    assert np.mean(results, axis=0) == pytest.approx(expected, abs=0.03)
