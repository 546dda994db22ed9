"""The kinds of target, and the one way to a metric."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

import featwise as fw
from featwise.evaluation.metrics import get_metric
from featwise.evaluation.task import task_of
from featwise.table import as_table, labelled
from tests.support import base_table


@pytest.mark.parametrize("y", [np.array(list("aaab") * 30), np.linspace(0, 1, 120)], ids=["classes", "numbers"])
def test_a_task_gives_the_labels_the_baseline_and_the_folds(y):
    data = labelled(as_table(base_table()[0]), y, continuous=True)
    task = task_of(data)
    assert task.decode(data.y).tolist() == y.tolist()
    baseline = task.baseline(data.y)
    assert baseline.tolist() == pytest.approx([0.75, 0.25] if task.has_classes else [0.5])
    assert task.decide(baseline[None]).tolist() == (["a"] if task.has_classes else [pytest.approx(0.5)])
    tests = [test for _, test in task.folds(data, 3, 0)]
    assert sorted(np.concatenate(tests)) == list(range(120))
    assert len({tuple(np.bincount(task.strata(data.y)[test])) for test in tests}) == 1


def test_f1_is_of_the_rarest_class_in_a_wrapper_as_in_advice():
    X, y = base_table()[0], (np.arange(120) % 4 > 0).astype(int)
    assert get_metric("F1", labelled(as_table(X), y)).positive == 0
    train, test = np.arange(60), np.arange(60, 120)
    wrapper = fw.WrapperSelector(fw.LDA(), n_features_to_select=6, scoring="f1", cv=[(train, test)]).fit(X, y)
    predicted = fw.LDA().fit(X[train], y[train]).predict(X[test])
    assert wrapper.score_ == pytest.approx(f1_score(y[test], predicted, pos_label=0))
