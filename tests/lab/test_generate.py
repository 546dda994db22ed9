import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from featwise import KNN, LDA, InputError, Tree
from featwise.lab.design import CONCEPTS
from featwise.lab.generate import Design, generate, random_design


def made(**knobs):
    table, truth = generate(Design(**{"rows": 2000, "features": 4, **knobs}), seed=1)
    return table.drop(columns="target"), table["target"], truth


def held_out(model, X, y):
    half = len(y) // 2
    return model.fit(X[:half], y[:half]).score(X[half:], y[half:])


def test_a_seed_gives_one_table():
    design = Design(missing_share=0.1, nominal_share=0.3)
    pd.testing.assert_frame_equal(generate(design, 3)[0], generate(design, 3)[0])
    assert not generate(design, 3)[0].equals(generate(design, 4)[0])


def test_the_truth_rebuilds_the_table():
    table, truth = generate(random_design(5), 7)
    stored = json.loads(json.dumps(truth))
    pd.testing.assert_frame_equal(generate(Design(**stored["design"]), stored["seed"])[0], table)


@pytest.mark.parametrize("concept", CONCEPTS)
def test_the_relevant_columns_hold_all_the_signal(concept):
    X, y, truth = made(concept=concept, features=10, irrelevant_share=0.7, correlation=0.5)
    assert len(truth["irrelevant"]) == 7
    assert held_out(KNN(7), X[truth["relevant"]], y) > 0.85
    assert held_out(KNN(7), X[truth["irrelevant"]], y) == pytest.approx(0.5, abs=0.05)


def test_a_table_may_be_pure_noise():
    X, y, truth = made(irrelevant_share=1)
    assert truth["relevant"] == []
    assert held_out(LDA(), X, y) == pytest.approx(0.5, abs=0.05)


def test_each_concept_favours_its_own_classifier():
    def lead(winner, loser, **knobs):
        X, y, _ = made(**knobs)
        return held_out(winner, X, y) - held_out(loser, X, y)

    assert lead(LDA(), Tree(), concept="linear", features=10) > 0.1
    assert lead(Tree(), LDA(), concept="rules", order=4) > 0.1
    assert lead(KNN(), LDA(), concept="curved") > 0.15
    assert lead(KNN(), LDA(), mixtures=6, separation=8) > 0.1


@pytest.mark.parametrize("classes", [2, 3])
def test_parity_shows_only_in_all_its_columns_together(classes):
    X, y, _ = made(concept="parity", order=3, features=3, nominal_share=1, classes=classes)
    assert y.groupby([X.x1, X.x2, X.x3]).nunique().max() == 1
    assert stats.chi2_contingency(pd.crosstab([X.x1, X.x2], y)).pvalue > 0.001


@pytest.mark.parametrize(("separation", "noise"), [(1, 0), (3, 0), (3, 1)])
def test_separation_and_noise_set_the_distance_between_classes(separation, noise):
    X, y, _ = made(features=1, separation=separation, noise=noise)
    classes = X.x1.groupby(y)
    expected = separation / np.sqrt(1 + noise**2 * (1 + separation**2 / 4))
    assert np.ptp(classes.mean()) / classes.std().mean() == pytest.approx(expected, abs=0.15)


def test_half_of_the_shuffled_labels_turn_wrong():
    X, y, _ = made(separation=30, label_noise=0.4)
    assert held_out(LDA(), X, y) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("correlation", [0, 0.7])
def test_correlation_holds_within_classes(correlation):
    X, y, _ = made(correlation=correlation)
    assert X[y == "c1"].corr().abs().to_numpy()[np.triu_indices(4, 1)] == pytest.approx(correlation, abs=0.1)


def test_the_shape_of_columns():
    plain, skewed, heavy = (made(separation=0, **knobs)[0] for knobs in ({}, {"skew": 0.6}, {"heavy_tails": 0.15}))
    assert plain.skew().abs().max() < 0.2 and plain.kurt().abs().max() < 0.4
    assert skewed.skew().min() > 1.5
    assert heavy.kurt().min() > 2
    assert (made(separation=0, zero_share=0.8, skew=1)[0] == 0).mean().to_numpy() == pytest.approx(0.8, abs=0.03)


def test_spread_ratio_makes_classes_unequally_wide():
    X, y, _ = made(features=30, spread_ratio=4)
    spreads = X.groupby(y).std()
    assert 2 < (spreads.max() / spreads.min()).max() < 4.3


def test_shares_of_gaps_levels_and_classes():
    X, y, truth = made(features=10, missing_share=0.2, nominal_share=0.3, classes=3, imbalance=9)
    assert X.isna().mean().to_numpy() == pytest.approx(0.2, abs=0.04)
    assert X.select_dtypes("category").columns.tolist() == truth["nominal"] and len(truth["nominal"]) == 3
    assert y.value_counts().tolist() == pytest.approx([1385, 462, 154], abs=1)


@pytest.mark.parametrize(
    ("knobs", "named"),
    [
        ({"rows": 3}, "rows"),
        ({"features": 2.5}, "features"),
        ({"classes": 1}, "classes"),
        ({"concept": "curvd"}, "curved"),
        ({"noise": float("nan")}, "noise"),
        ({"missing_share": 1}, "missing_share"),
        ({"concept": "parity", "order": 3, "features": 2}, "order"),
        ({"rows": 10**6, "features": 10**4}, "smaller"),
    ],
)
def test_a_bad_design_is_refused(knobs, named):
    with pytest.raises(InputError, match=named):
        Design(**knobs)


def test_random_designs_span_the_kinds_of_table():
    designs = pd.DataFrame([random_design(seed) for seed in range(600)])
    assert 0.08 < (designs.features >= 300).mean() < 0.17
    assert (designs.nominal_share == 1).mean() > 0.08 and (designs.imbalance >= 8).mean() > 0.08
    assert set(designs.concept) == set(CONCEPTS) and set(designs.classes) == set(range(2, 9))


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6), st.sampled_from(CONCEPTS), st.integers(2, 12), st.integers(0, 30), st.integers(1, 4))
def test_any_design_gives_a_whole_table(seed, concept, classes, spare_rows, features):
    sizes = {"rows": 2 * classes + spare_rows, "features": features, "classes": classes, "order": features}
    design = replace(random_design(seed), concept=concept, irrelevant_share=0, **sizes)
    table, _ = generate(design, seed)
    assert table.shape == (design.rows, features + 1) and table.columns[-1] == "target"
    assert table.target.nunique() == classes and table.target.value_counts().min() >= 2
    assert not np.isinf(table.select_dtypes("number").to_numpy(float)).any()
