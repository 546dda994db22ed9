"""What a user asks of a wrapper: constraints, folds, weights, its path, and safe failure."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, LeaveOneOut, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

from featwise import LDA, WrapperSelector, build
from featwise.errors import FeatwiseWarning, InputError
from tests.support import base_frame, base_table, mixed_frame


def names(selector):
    return selector.get_feature_names_out().tolist()


def test_the_path_tells_each_step():
    selector = WrapperSelector(LDA(), n_features_to_select=2).fit(*base_frame())
    path = selector.path_
    assert path["n_features"].tolist() == [0, 1, 2]
    assert sorted(path["added"].sum()) == ["c", "e"]
    assert path["n_evaluations"].tolist() == [0, 6, 11]
    assert path["score"][0] == 0.5
    assert path[path["chosen"]][["features", "score"]].to_numpy().tolist() == [[("c", "e"), selector.score_]]
    np.testing.assert_allclose(path["objective"], path["score"] - 0.001 * path["n_features"])


def test_a_group_moves_as_one_and_counts_once():
    selector = WrapperSelector(LDA(), n_features_to_select=2, feature_groups={"pair": ["a", "c"]}).fit(*base_frame())
    assert names(selector) == ["a", "c", "e"]


@pytest.mark.parametrize("model", [None, LinearSVC(), build("anova(k=1) > bayes")], ids=["knn", "svc", "pipeline"])
def test_a_nominal_column_moves_as_one(model):
    X, _ = mixed_frame()
    assert names(WrapperSelector(model, cv=3).fit(X, X["letter"].fillna("none"))) == ["letter"]


def test_rows_of_a_group_stay_together():
    X = np.repeat(np.random.default_rng(0).normal(size=(40, 3)), 5, 0)
    y, groups = np.arange(200) // 5 % 2, np.arange(200) // 5
    assert WrapperSelector().fit(X, y).score_ > 0.9
    for cv in (5, GroupKFold(4)):
        assert WrapperSelector(cv=cv).fit(X, y, groups=groups).score_ < 0.75


def test_any_splitter_or_list_of_folds():
    X, y = base_table()
    for cv in (TimeSeriesSplit(3), [(np.arange(80), np.arange(80, 120))]):
        selector = WrapperSelector(GaussianNB(), cv=cv, scoring="accuracy").fit(X, y)
        assert selector.score_ == cross_val_score(GaussianNB(), selector.transform(X), y, cv=cv).mean()


def test_leave_one_out_pools_a_metric_that_one_row_cannot_have():
    assert (
        WrapperSelector(LDA(), cv=LeaveOneOut(), scoring="auc", n_features_to_select=1).fit(*base_table()).score_ > 0.85
    )


@pytest.mark.parametrize("model", [LDA(), LogisticRegression()], ids=str)
def test_weights_decide_which_rows_matter(model):
    X, y = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 2
    first = np.arange(200) < 100
    X += 3 * np.c_[y * first, y * ~first]
    selector = WrapperSelector(model, n_features_to_select=1)
    assert names(selector.fit(X, y, sample_weight=np.where(first, 1, 0.01))) == ["x0"]
    assert names(selector.fit(X, y, sample_weight=np.where(first, 0, 1))) == ["x1"]


def test_a_classifier_that_ignores_weights_is_named():
    with pytest.warns(FeatwiseWarning, match="KNeighborsClassifier cannot learn from sample weights"):
        WrapperSelector(KNeighborsClassifier()).fit(*base_table(), sample_weight=np.arange(120))


def test_an_imputing_pipeline_sees_the_gaps():
    X, y = base_table()
    X[::10, 2] = np.nan
    model, gaps = make_pipeline(SimpleImputer(), GaussianNB()), []

    def scorer(fitted, X, y):
        gaps.append(np.isnan(X).sum())
        return fitted.score(X, y)

    assert names(WrapperSelector(model, n_features_to_select=2, scoring=scorer, cv=3).fit(X, y)) == ["x2", "x4"]
    assert max(gaps) > 0


def test_an_unseeded_classifier_repeats():
    first, second = (WrapperSelector(ExtraTreeClassifier(), n_features_to_select=1).fit(*base_table()) for _ in "12")
    pd.testing.assert_frame_equal(first.path_, second.path_)


def test_rare_classes_are_not_given_up_and_a_tie_is_reported():
    X, y = base_table()[0], np.arange(120) < 4
    with pytest.warns(FeatwiseWarning, match="subsets tie at 0.5"):
        assert WrapperSelector(KNeighborsClassifier(15)).fit(X, y).score_ == 0.5
    assert names(WrapperSelector(LDA()).fit(np.c_[X, X[:, 0] + 9 * y], y)) == ["x6"]


def test_a_subset_that_fails_on_one_fold_never_wins():
    X, y = base_table()

    class Brittle(GaussianNB):
        def predict(self, rows):
            if (rows == X[0, 2]).any():
                raise ArithmeticError("no")
            return super().predict(rows)

    with pytest.warns(FeatwiseWarning, match=r"could not be scored and were passed over \(ArithmeticError: no"):
        assert names(WrapperSelector(Brittle(), n_features_to_select=1).fit(X, y)) == ["x4"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"search": "foward"}, "Did you mean 'forward'"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"cv": 1}, "cv, unless"),
        ({"cv": "5"}, "cv, unless"),
        ({"cv": []}, "no fold"),
        ({"cv": GroupKFold()}, "groups"),
        ({"cv": [1, 2]}, "cv"),
        ({"penalty": -1}, "penalty"),
        ({"callback": 3}, "callback"),
        ({"estimator": LinearRegression()}, "classifier"),
        ({"estimator": LogisticRegression(C=-1)}, "No subset .* 'C' parameter"),
        ({"estimator": KNeighborsClassifier(500)}, "No subset .*n_neighbors"),
        ({"estimator": LDA(shrinkage=7)}, "shrinkage must be"),
        ({"scoring": lambda *_: np.nan}, "not a number"),
    ],
)
def test_bad_settings_are_explained(parameters, message):
    with warnings.catch_warnings(action="ignore"), pytest.raises(InputError, match=message):
        WrapperSelector(**parameters).fit(*base_table())


def test_selecting_inside_the_folds_scores_noise_as_noise():
    scores = []
    for seed in range(4):
        X, y = np.random.default_rng(seed).normal(size=(60, 300)), np.arange(60) % 2
        scores.append(cross_val_score(build("wrapper(bayes, k=3) > bayes"), X, y, cv=3).mean())
    assert WrapperSelector(GaussianNB(), n_features_to_select=3).fit(X, y).score_ > 0.7
    assert np.mean(scores) == pytest.approx(0.5, abs=0.1)
