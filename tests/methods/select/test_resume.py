"""Progress, interrupts and checkpoints."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from featwise import KNN, CriterionSelector, WrapperSelector
from featwise.errors import FeatwiseWarning, InputError
from featwise.methods.select.searching import SEARCHES
from tests.support import base_frame, base_table


class Counted:
    """A criterion that counts its calls, and is interrupted at one of them."""

    def __init__(self, stop_at=None, factor=1):
        self.calls, self.stop_at, self.factor = 0, stop_at, factor

    def __call__(self, X, y):
        self.calls += 1
        if self.calls == self.stop_at:
            raise KeyboardInterrupt
        return self.factor * abs(np.corrcoef(X.sum(axis=1), y)[0, 1])


def test_the_callback_follows_the_search_and_can_stop_it():
    reports = []

    def callback(progress):
        reports.append(progress)
        return len(progress.features) == 2

    with pytest.warns(FeatwiseWarning, match="ended before it reached"):
        selector = WrapperSelector(GaussianNB(), n_features_to_select=4, callback=callback).fit(*base_frame())
    assert [report.n_evaluations for report in reports] == [6, 11]
    assert (reports[-1].features, reports[-1].score, selector.finished_) == (("c", "e"), selector.score_, False)


def test_an_interrupt_passes_on_and_leaves_the_best_subset():
    X, y = base_table()
    selector = CriterionSelector(Counted(stop_at=13), search="forward")
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y)
    assert not selector.finished_
    np.testing.assert_array_equal(selector.transform(X), X[:, [2, 4]])


@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
@pytest.mark.parametrize("search", SEARCHES)
def test_a_resumed_search_repeats_no_work_and_ends_the_same(search, tmp_path):
    (X, y), path = base_table(), tmp_path / "search.json"
    whole = CriterionSelector(Counted(), search=search, n_iterations=100).fit(X, y)
    with pytest.raises(KeyboardInterrupt):
        CriterionSelector(Counted(stop_at=11), search=search, n_iterations=100, checkpoint=path).fit(X, y)
    assert len(json.loads(path.read_text())["scores"]) == 10
    resumed = CriterionSelector(Counted(), search=search, n_iterations=100, checkpoint=path).fit(X, y)
    pd.testing.assert_frame_equal(resumed.path_, whole.path_)
    assert resumed.criterion.calls <= whole.criterion.calls - 10 + 4  # Up to four stored scores are checked.
    assert [file.name for file in tmp_path.iterdir()] == ["search.json"]


def test_a_checkpoint_of_other_data_or_settings_is_refused_and_untouched(tmp_path):
    (X, y), path = base_table(), tmp_path / "search.json"
    WrapperSelector(KNN(3), checkpoint=path).fit(X, y)
    before, changed = path.read_bytes(), X.copy()
    changed[5, 5] += 1e-9
    for parameters, arguments, reason in [
        ({}, (changed, y), "other data"),
        ({}, (X, 1 - y), "other data"),
        ({}, (X, y, np.arange(1, 121)), "other data"),
        ({"cv": 4}, (X, y), "other folds"),
        ({"keep": [0]}, (X, y), "other data"),
        ({"estimator": KNN(5)}, (X, y), r"other settings \(estimator__n_neighbors\)"),
        ({"scoring": "f1"}, (X, y), r"other settings \(scoring\)"),
    ]:
        with pytest.raises(InputError, match=reason):
            WrapperSelector(KNN(3), checkpoint=path).set_params(**parameters).fit(*arguments)
    assert path.read_bytes() == before
    assert WrapperSelector(KNN(3), checkpoint=path, n_jobs=1, max_evaluations=999).fit(X, y).finished_


def test_a_criterion_that_changed_under_its_name_is_noticed(tmp_path):
    CriterionSelector(Counted(), search="forward", checkpoint=tmp_path / "c").fit(*base_table())
    with pytest.raises(InputError, match="no longer gives"):
        CriterionSelector(Counted(factor=2), search="forward", checkpoint=tmp_path / "c").fit(*base_table())


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"[]", b'{"format": "featwise search 1"}', b"\xff\x00\x80"])
def test_another_file_is_never_overwritten(content, tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a readable checkpoint"):
        WrapperSelector(checkpoint=path).fit(*base_table())
    assert path.read_bytes() == content
