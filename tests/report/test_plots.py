"""The public plots, and the numbers behind them."""

import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.decomposition import PCA

import featwise as fw
from featwise.report import predictions
from featwise.report.scores import entry
from tests.report.advices import AWKWARD, awkward, blobs, many, mixed, rare, won_by

PLOTS = [name for name in fw.__all__ if name.startswith("plot_")]


def names(texts):
    return [text.get_text() for text in texts]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_each_plot_draws_on_the_given_axes_whatever_the_names():
    figure, advice = Figure(dpi=30), won_by("pca(k=2) > bayes", awkward())
    *axes, spare = figure.subplots(3, 3).flat
    for name, ax in zip(PLOTS, axes, strict=True):
        assert getattr(fw, name)(advice, ax) is ax
        assert ax.has_data(), name
    figure.savefig(io.BytesIO(), format="svg")  # A name taken for a formula would fail here.
    assert not spare.has_data()
    assert sorted(names(axes[PLOTS.index("plot_classes")].get_legend().get_texts())) == sorted(AWKWARD)


def test_candidates_stand_at_their_scores():
    ax = fw.plot_candidates(mixed(), top=3)
    first = mixed().candidates[0]
    assert [line.get_xdata().tolist() for line in ax.lines[:2]] == [list(first.interval), [first.score]]


def test_feature_counts_are_set_against_a_score_of_the_same_kind():
    advice = replace(mixed(), no_reduction=replace(mixed().no_reduction, score=0.1))
    curve, level = fw.plot_feature_counts(advice).lines
    assert sorted(curve.get_ydata()) == sorted(candidate.score for candidate in advice.feature_counts)
    assert level.get_ydata()[0] == entry(advice, advice.no_reduction.recipe).score


def test_feature_counts_that_round_alike_share_a_tick():
    rungs = [replace(mixed().feature_counts[0], n_features=count) for count in (1, 3.2, 2.8, 9)]
    ax = fw.plot_feature_counts(replace(mixed(), feature_counts=rungs))
    assert names(ax.get_xticklabels()) == ["1", "3", "9"]
    np.testing.assert_allclose(np.exp(ax.lines[0].get_xdata()), [1, 2.8, 3.2, 9])


def test_the_useful_columns_have_the_longest_bars():
    assert set(names(fw.plot_features(won_by("lda", mixed()), top=2).get_yticklabels())) == {"c", "e"}


def test_loadings_are_those_of_the_standardised_columns():
    ax, X = fw.plot_loadings(won_by("pca(k=2) > bayes", many(4))), blobs(4)[0]
    axes = PCA(2).fit((X - X.mean()) / X.std()).components_.T[X.columns.get_indexer(names(ax.get_yticklabels()))]
    np.testing.assert_allclose(abs(ax.images[0].get_array()), abs(axes) / abs(axes).max(axis=0), atol=1e-6)


def test_a_rare_class_stands_out_on_top():
    common, few = fw.plot_classes(rare()).lines
    assert len(few.get_xdata()) == 8
    assert few.get_markersize() > common.get_markersize()


@pytest.mark.parametrize("advice", [rare, lambda: many(4)])
def test_confusion_and_areas_are_scikit_learns(advice):
    advice = advice()
    found = advice.evidence
    expected = metrics.confusion_matrix(found.y, found.predicted, sample_weight=found.weights, normalize="true")
    np.testing.assert_allclose(fw.plot_confusion(advice).images[0].get_array(), expected)
    curves = predictions.curves(advice)
    assert [curve.label for curve in curves] == (["rare"] if len(expected) == 2 else list(advice.data.classes))
    for curve in curves:
        given = {"y_true": found.y == curve.position, "y_score": found.probabilities[:, curve.position]}
        assert curve.auc == pytest.approx(metrics.roc_auc_score(**given, sample_weight=found.weights))
        area = metrics.average_precision_score(**given, sample_weight=found.weights)
        assert curve.average_precision == pytest.approx(area)


def test_confusions_are_ordered_by_their_share():
    y, predicted = np.repeat([0, 1], [100, 4]), np.repeat([0, 1, 0], [90, 12, 2])
    evidence = replace(rare().evidence, y=y, predicted=predicted, weights=np.ones(104))
    mistakes = predictions.confusion(replace(rare(), evidence=evidence)).mistakes
    assert mistakes == [("rare", "common", 0.5), ("common", "rare", 0.1)]


def test_a_plot_with_nothing_to_show_says_so():
    with pytest.raises(fw.InputError, match="no linear extractor"):
        fw.plot_loadings(won_by("bayes", mixed()))
    with pytest.raises(fw.InputError, match="No feature counts"):
        fw.plot_feature_counts(replace(mixed(), feature_counts=[]))
