"""The report's plots, for a figure of your own.

Each function draws an ``Advisor``'s ``advice_`` on the matplotlib axes ``ax`` and returns them. Without ``ax`` it
makes a figure that pyplot does not know of, which is then ``ax.figure``. Where the advice has nothing of the kind to
show, it raises ``InputError``.
"""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featwise.advisor.results import Advice
from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import check_number
from featwise.report import charts, features, predictions, scores
from featwise.report.charts import ACCENT, AS_TEXT, MUTED, Key
from featwise.report.projection import project
from featwise.report.wording import metric_heading, percent, short

_MOST_NUMBERED = 12


def plot_candidates(advice: Advice, ax: Axes | None = None, *, top: int = 12) -> Axes:
    """Draw the ``top`` candidates' scores and 90% intervals, with the chosen one in colour.

    >>> from sklearn.datasets import load_iris
    >>> from featwise import Advisor, plot_candidates
    >>> advice = Advisor(classifier="lda").fit(*load_iris(return_X_y=True)).advice_
    >>> plot_candidates(advice).get_xlabel()
    'Balanced accuracy'
    """
    check_number("top", top, 1, whole=True)
    shown, ax = scores.leaders(advice, top), _axes(ax)
    for row, candidate in enumerate(shown):
        colour = ACCENT if candidate.recipe == advice.best.recipe else MUTED
        filled = candidate.status in scores.COMPLETE
        ax.plot(np.array(candidate.interval), [row, row], color=colour)
        ax.plot(np.array([candidate.score]), [row], "o", color=colour, markerfacecolor=colour if filled else "white")
    _name_rows(ax, (advice.title_of(candidate.recipe) for candidate in shown))
    ax.set_xlabel(metric_heading(advice))
    return ax


def plot_feature_counts(advice: Advice, ax: Axes | None = None) -> Axes:
    """Draw the score of one selector and classifier against the number of features."""
    if not advice.feature_counts:
        raise InputError("No feature counts were tried: the advice was instant or cut short, or has only one feature.")
    ax = _axes(ax)
    return _with_legend(ax, charts.draw_feature_counts(ax, advice))


def plot_features(advice: Advice, ax: Axes | None = None, *, top: int = 20) -> Axes:
    """Draw the strength of the ``top`` columns used, and name the share of the folds for those that not all chose."""
    check_number("top", top, 1, whole=True)
    found, ax = features.strengths(advice, top), _axes(ax)
    values = np.array([feature.strength for feature in found.features], float)
    bars = ax.barh(
        range(len(values)), np.nan_to_num(values, posinf=values[np.isfinite(values)].max(initial=1)), color=ACCENT
    )
    notes = [f"{percent(feature.stability)} of folds" * bool(feature.stability < 1) for feature in found.features]
    ax.bar_label(bars, notes, padding=3, size="small", **AS_TEXT)
    _name_rows(ax, (feature.name for feature in found.features))
    ax.set_xlabel(f"Strength ({found.measure})", **AS_TEXT)
    ax.margins(x=0.2)
    return ax


def plot_loadings(advice: Advice, ax: Axes | None = None, *, top: int = 15) -> Axes:
    """Draw the weights of the ``top`` inputs in the first extracted features, each against its heaviest."""
    check_number("top", top, 1, whole=True)
    if (found := features.loadings(advice, top)) is None:
        raise InputError(
            f"The recipe, {advice.title_of(advice.best.recipe)}, has no linear extractor. Use plot_features."
        )
    ax = _axes(ax)
    ax.imshow(found.weights, cmap="RdBu", vmin=-1.3, vmax=1.3, aspect="auto")
    _write_cells(ax, found.weights, [f"{weight:z.2f}" for weight in found.weights.flat])
    _name_rows(ax, found.inputs)
    ax.set_xticks(range(len(found.outputs)), found.outputs, **AS_TEXT)
    return ax


def plot_classes(advice: Advice, ax: Axes | None = None) -> Axes:
    """Draw a sample of the rows, by class, in the first two extracted dimensions."""
    found, ax = project(advice), _axes(ax)
    return _with_legend(ax, charts.draw_classes(ax, found, list(advice.data.classes)))


def plot_confusion(advice: Advice, ax: Axes | None = None) -> Axes:
    """Draw, for each real class, the share of its rows that got each label out of fold."""
    found, ax = predictions.confusion(advice), _axes(ax)
    ax.imshow(found.shares, cmap="Blues", vmin=0, vmax=1)
    if len(found.rows) <= _MOST_NUMBERED:
        _write_cells(ax, found.shares, map(percent, found.shares.flat))
    _name_rows(ax, found.rows)
    names = [short(name, 20) for name in found.columns]
    ax.set_xticks(range(len(names)), names, rotation=90 * (max(map(len, names)) * len(names) > 40), **AS_TEXT)
    ax.set(xlabel="Predicted", ylabel="Real")
    return ax


def plot_roc(advice: Advice, ax: Axes | None = None) -> Axes:
    """Draw the out-of-fold ROC curve of the positive class, or of each class against the rest."""
    found, ax = predictions.curves(advice), _axes(ax)
    return _with_legend(ax, charts.draw_roc(ax, found), "lower right")


def plot_precision_recall(advice: Advice, ax: Axes | None = None) -> Axes:
    """Draw the out-of-fold precision-recall curve of the positive class, or of each class against the rest."""
    found, ax = predictions.curves(advice), _axes(ax)
    return _with_legend(ax, charts.draw_precision_recall(ax, found))


def _axes(ax: Axes | None) -> Axes:
    return Figure(layout="constrained").add_subplot() if ax is None else ax


def _name_rows(ax: Axes, names: Iterable[str]) -> None:
    labels = [short(name, 44) for name in names]
    ax.set_yticks(range(len(labels)), labels, **AS_TEXT)
    ax.set_ylim(max(1, len(labels)) - 0.5, -0.5)


def _write_cells(ax: Axes, values: Array, texts: Iterable[str]) -> None:
    for ((row, column), value), text in zip(np.ndenumerate(values), texts, strict=True):
        colour = "white" if abs(value) > 0.65 else "black"
        ax.text(column, row, text, color=colour, ha="center", va="center", size="small", **AS_TEXT)


def _with_legend(ax: Axes, keys: list[Key], place: Literal["best", "lower right"] = "best") -> Axes:
    if keys:
        # The names go in afterwards, since matplotlib may skip a label that starts with an underscore.
        legend = ax.legend([key.artist for key in keys], [" "] * len(keys), loc=place, fontsize="small")
        for text, key in zip(legend.get_texts(), keys, strict=True):
            text.set(text=short(key.label), **AS_TEXT)
    return ax
