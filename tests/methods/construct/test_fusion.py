"""FeatureFusion as users meet it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import featwise as fw
from featwise.errors import FeatwiseWarning, InputError
from featwise.evaluation.task import make_folds
from featwise.methods.construct.fusion import FeatureFusion
from featwise.methods.training import train
from featwise.model.file import save
from featwise.table import as_table, labelled
from tests.support import base_table

pytestmark = pytest.mark.filterwarnings("error", "ignore:New categories")


def corner(n=1000, p=5, seed=0):
    """The rare class, 8% of the rows, lies where the first two columns are both high."""
    X = np.random.default_rng(seed).random((n, p))
    return X, X[:, 0] + X[:, 1] > 1.6


def shops(n=1500, seed=0):
    """Fraud needs a high amount and a risky shop; the shops' names say nothing of their risk."""
    rng = np.random.default_rng(seed)
    risk, shop, amount = np.random.default_rng(9).permutation(12) / 11, rng.integers(0, 12, n), rng.random(n)
    frame = pd.DataFrame({"amount": amount, "shop": [f"s{i}" for i in shop], "noise": rng.random(n)})
    return frame, np.where(risk[shop] + amount > 1.55, "fraud", "fine")


def test_a_tree_gains_from_the_fusion_that_defines_the_class():
    (X, y), (new, truth) = corner(700), corner(2000, seed=1)
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
    model = make_pipeline(FeatureFusion(tree, n_tested=3), tree).fit(X, y)
    assert model[0].get_feature_names_out()[5] == "fuse(high x0, high x1)"
    assert roc_auc_score(truth, model.predict_proba(new)[:, 1]) >= 0.98


def test_the_p_value_is_that_of_a_paired_t_test_with_ranks_refitted_per_fold():
    X, y = corner(300, 2)
    data = labelled(as_table(X), y)
    before, after = [], []
    for fitting, testing in make_folds(data, 5, 0) + make_folds(data, 5, 1):
        ranks = [stats.percentileofscore(X[fitting, j], X[:, j], kind="mean") / 100 for j in (0, 1)]
        for scores, columns in ((before, X), (after, np.c_[X, 1 - np.mean(ranks, axis=0)])):
            model = GaussianNB().fit(columns[fitting], y[fitting])
            scores.append(roc_auc_score(y[testing], model.predict_proba(columns[testing])[:, 1]))
    expected = stats.ttest_rel(after, before, alternative="greater").pvalue
    assert FeatureFusion(GaussianNB(), alpha=expected * 1.01).fit(X, y).pvalues_ == pytest.approx([expected])
    assert FeatureFusion(GaussianNB(), alpha=expected * 0.99).fit(X, y).fusions_ == []


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 28),
        ({"k": 3}, 28 + 56),
        ({"strategy": "exhaustive"}, 2**6 - 7),
        ({"strategy": "exhaustive", "k": 2}, 1),
        ({"strategy": "exhaustive", "k": "all"}, 2**8 - 9),
        ({"k": 50}, 2**8 - 9),
    ],
)
def test_each_strategy_scores_its_subsets_and_keeps_only_the_real_one(settings, count):
    X, y = corner(p=8)
    fusion = FeatureFusion(**settings).fit(X[:, ::-1], y)
    assert (fusion.n_candidates_, fusion.fusions_) == (count, [("x6", "x7")])


def test_too_many_candidates_are_pruned_or_refused():
    X, y = corner(p=40)
    with pytest.warns(FeatwiseWarning, match="only the 5 that perform best"):
        fusion = FeatureFusion(max_candidates=14).fit(X[:, ::-1], y)
    assert (fusion.n_candidates_, fusion.fusions_) == (10, [("x38", "x39")])
    with pytest.raises(InputError, match=r"every subset of 40 features.*Lower k to 18"):
        FeatureFusion(strategy="exhaustive", k="all").fit(X, y)


def test_diversity_prunes_near_copies():
    X, y = corner(p=3)
    X = np.c_[X, -(X[:, 2] ** 3)]  # Once oriented, the same ranking as column 2.
    fusion = FeatureFusion(min_diversity=0.2).fit(X, y)
    assert (fusion.n_candidates_, fusion.fusions_) == (5, [("x0", "x1")])


@pytest.mark.parametrize("shape", [(60, 300), (400, 20)])
def test_noise_is_seldom_fused_without_a_classifier(shape):
    y = np.arange(shape[0]) % 6 == 0
    fits = [FeatureFusion().fit(np.random.default_rng(seed).normal(size=shape), y) for seed in range(20)]
    assert sum(bool(fit.fusions_) for fit in fits) <= 2


def test_cross_validation_on_noise_stays_at_chance():
    y, scores = np.arange(100) % 4 == 0, []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.integers(0, 25, (100, 8))).add_prefix("c").astype(str)
        model = make_pipeline(FeatureFusion(fw.LDA(), n_tested=1, alpha=0.5), fw.LDA())
        scores.append(cross_val_score(model, X, y, cv=2, scoring="roc_auc").mean())
    assert np.mean(scores) == pytest.approx(0.5, abs=0.07)


def test_nominal_features_are_ordered_by_their_rate():
    (X, y), (new, truth) = shops(), shops(seed=1)
    fusion = FeatureFusion().fit(X, y)
    assert fusion.rare_class_ == "fraud"
    assert fusion.get_feature_names_out().tolist() == [*X, "fuse(high amount, shop)"]
    assert roc_auc_score(truth == "fine", fusion.transform(new).iloc[:, -1]) > 0.95
    odd = fusion.transform(pd.DataFrame({"amount": np.nan, "shop": ["new", "newer", None], "noise": 0.0})).iloc[:, -1]
    assert odd.nunique() == 1
    assert 0.25 < odd[0] < 0.75


def test_no_training_row_sees_its_own_label_in_a_rate():
    X, y = shops()
    X.loc[:299, "shop"] = [f"once{i}" for i in range(300)]
    X.loc[:299, "amount"] = 0.5
    fusion = FeatureFusion()
    assert fusion.fit_transform(X, y)["fuse(high amount, shop)"][:300].nunique() == 1
    assert fusion.transform(X)["fuse(high amount, shop)"][:300].nunique() == 2


def test_identifiers_and_constants_are_never_candidates():
    X, y = corner(p=2)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(id=[f"u{i}" for i in range(1000)], c=0.1, d=np.nan, e="same")
    fusion = FeatureFusion().fit(frame, y)
    assert (fusion.n_candidates_, fusion.fusions_) == (1, [("a", "b")])
    assert FeatureFusion(GaussianNB()).fit(frame[["c", "d"]], y).transform(frame).columns.tolist() == ["c", "d"]


@pytest.mark.parametrize("change", [lambda X: X + 1e9, lambda X: np.exp(20 * X), sparse.csr_array, np.asfortranarray])
def test_only_the_order_of_the_values_matters(change):
    X, y = corner()
    X = X.round(4)
    result = FeatureFusion().fit_transform(change(X), y)
    result = result.toarray() if sparse.issparse(result) else result
    assert np.array_equal(result[:, 5:], FeatureFusion().fit_transform(X, y)[:, 5:])


def test_new_numbers_tie_with_their_float32_training_copies():
    X, y = corner()
    fusion = FeatureFusion().fit(X.round(1).astype("f4"), y)
    assert np.array_equal(fusion.transform(X.round(1))[:, 5], fusion.transform(X.round(1).astype("f4"))[:, 5])


def test_gaps_and_outliers_do_not_hide_the_fusion():
    X, y = base_table()
    X[::10, 2], X[1, 4] = np.nan, 1e4
    assert FeatureFusion().fit(X, y).fusions_ == [("x2", "x4")]


def test_the_rare_class_can_be_named():
    X, y = corner()
    labels = np.where(y, 7, np.where(X[:, 2] + X[:, 3] < 0.6, 8, 9))
    assert FeatureFusion().fit(X, labels).fusions_ == [("x0", "x1")]
    assert FeatureFusion(rare_class=8).fit(X, labels).get_feature_names_out()[5] == "fuse(low x2, low x3)"


def test_a_one_row_class_is_named_and_an_empty_one_is_passed_over():
    X, y = corner()
    labels = np.r_[2, y[1:]]
    with pytest.warns(FeatwiseWarning, match="class '2'"):
        assert np.array_equal(FeatureFusion(GaussianNB()).fit_transform(X, labels), X)
    assert FeatureFusion().learn(labelled(as_table(X), labels).rows(slice(1, None))).fusions_ == [("x0", "x1")]


def test_two_rare_rows_are_enough_to_finish():
    X, _ = base_table()
    for model in (None, fw.LDA()):
        assert FeatureFusion(model, n_tested=2).fit(X, np.arange(120) < 2).n_candidates_ == 15


@pytest.mark.parametrize(
    "settings",
    [{"k": 1}, {"k": "most"}, {"strategy": "full"}, {"alpha": 2}, {"n_tested": 0}, {"min_diversity": -1},
     {"max_candidates": 10**9}, {"random_state": -1}],
)  # fmt: skip
def test_bad_parameters_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        FeatureFusion(**settings).fit(*base_table())


def test_a_saved_model_fuses_alike_and_needs_only_the_members(tmp_path):
    (X, y), (new, _) = shops(), shops(50, seed=1)
    new.loc[:2, "shop"] = ["new", None, "s1"]
    data = labelled(as_table(X), y)
    fitted = train(fw.build("fusion > tree"), data)
    save(fw.Model(data.table.schema, fitted.operation_, fitted.estimator_.export(), data.classes), tmp_path / "model")
    loaded = fw.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.transform(new), FeatureFusion().fit(X, y).transform(new))
    assert loaded.predict(new).tolist() == fitted.predict(new).tolist()
    assert loaded.steps.needs(data.table.schema, np.arange(4) == 3).tolist() == [True, True, False]


@pytest.mark.parametrize(
    "damage",
    [{"columns": np.array([0, 9])}, {"subsets": (np.array([0, 2]),)}, {"subsets": ()}, {"descending": np.ones(1, bool)},
     {"rates": (np.empty(0),) * 2}, {"references": (np.empty(0),) * 2}, {"references": (np.array([2.0, 1]),) * 2}],
)  # fmt: skip
def test_a_damaged_operation_is_refused(damage):
    fusion = FeatureFusion().fit(*shops())
    with pytest.raises(InputError, match="inconsistent"):
        replace(fusion.operation_.branches[1], **damage).output(fusion.schema_)
