import numpy as np
import pytest

from featwise.evaluation.splits import out_of_fold
from featwise.table import Labelled, Schema, Table


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_row_is_predicted_from_its_folds_training_rows_and_an_untested_one_is_zero(n_jobs):
    data = Labelled(Table(np.arange(4.0)[:, None], Schema(1)), np.array([10.0, 20, 40, 80]))
    folds = [(np.array([0]), np.array([2, 1])), (np.array([0, 1, 2]), np.array([3]))]
    found = out_of_fold(lambda train, test: test.values + train.y.sum(), data, folds, n_jobs)
    assert found.tolist() == [[0], [11], [12], [73]]
