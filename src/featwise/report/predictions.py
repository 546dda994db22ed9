"""What the winner's out-of-fold predictions show: the confusion of classes, and curves over the threshold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import confusion_matrix_at_thresholds

from featwise.advisor.results import Advice
from featwise.arrays import Array
from featwise.evaluation.sampling import sample_rows

_WHOLE_MATRIX = 30
_HARDEST = 20
_MISTAKES = 6
_MOST_CURVES = 100
_CURVE_CELLS = 400_000
_CURVE_POINTS = (40, 200)
_ALL_CURVE_POINTS = 2_000


class Mistake(NamedTuple):
    real: str
    predicted: str
    share: float


@dataclass(frozen=True, eq=False)
class Confusion:
    """Of each real class in ``rows``, the ``shares`` that were given each label in ``columns``; NaN if never tested.

    With very many classes the rows are the hardest ones, and a last column gathers the other labels.
    """

    rows: list[str]
    columns: list[str]
    shares: Array
    precision: Array
    mistakes: list[Mistake]


@dataclass(frozen=True, eq=False)
class Curve:
    """One class against the rest. ``roc`` and ``precision_recall`` each hold a row of x and a row of y.

    ``decision`` is the false-alarm rate, recall and precision of the labels that the model gives.
    """

    position: int
    label: str
    roc: Array
    precision_recall: Array
    auc: float
    average_precision: float
    prevalence: float
    decision: tuple[float, float, float]


def confusion(advice: Advice) -> Confusion:
    evidence, labels = advice.evidence, list(advice.data.classes)
    counts = sparse.coo_array((evidence.weights, (evidence.y, evidence.predicted)), (len(labels),) * 2).tocsr()
    real, given, right = counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()
    shown = np.arange(len(labels))
    with np.errstate(invalid="ignore"):
        if len(labels) > _WHOLE_MATRIX:
            shown = np.argsort(right / real, kind="stable")[:_HARDEST]
        rows = counts[shown].toarray() / real[shown, None]
        precision = (right / given)[shown]
    names, shares = [labels[c] for c in shown], rows[:, shown]
    others = ["any other"] * (len(shown) < len(labels))
    if others:
        shares = np.c_[shares, np.delete(rows, shown, axis=1).sum(axis=1)]
    return Confusion(names, names + others, shares, precision, _mistakes(counts.tocoo(), real, labels))


def _mistakes(counts: sparse.coo_array, real: Array, labels: list[str]) -> list[Mistake]:
    wrong = np.flatnonzero((counts.row != counts.col) & (counts.data > 0))
    shares = counts.data[wrong] / real[counts.row[wrong]]
    worst = np.argsort(-shares, kind="stable")[:_MISTAKES]
    cells = zip(counts.row[wrong[worst]], counts.col[wrong[worst]], shares[worst], strict=True)
    return [Mistake(labels[row], labels[column], share) for row, column, share in cells]


def curves(advice: Advice) -> list[Curve]:
    """Return the curve of the positive class, or else those of the largest classes that were tested."""
    evidence, labels = advice.evidence, list(advice.data.classes)
    totals = np.bincount(evidence.y, evidence.weights, len(labels))
    wanted = np.sort(np.argsort(-totals, kind="stable")[:_MOST_CURVES]).tolist()
    wanted = wanted if evidence.metric.positive is None else [evidence.metric.positive]
    rows, stands_for = sample_rows(evidence.y, _CURVE_CELLS // len(wanted), evidence.seed)
    y, predicted, weights = evidence.y[rows], evidence.predicted[rows], evidence.weights[rows] * stands_for
    points = int(np.clip(_ALL_CURVE_POINTS // len(wanted), *_CURVE_POINTS))
    return [
        _curve(c, labels[c], y == c, predicted == c, evidence.probabilities[rows, c], weights, points)
        for c in wanted
        if weights[y == c].any() and weights[y != c].any()
    ]


def _curve(position: int, label: str, real: Array, given: Array, scores: Array, weights: Array, points: int) -> Curve:
    _, false, _, true, _ = confusion_matrix_at_thresholds(real, scores, sample_weight=weights)
    own, rest, precision = true[-1], false[-1], true / (true + false)
    recall, alarms = np.r_[0, true / own], np.r_[0, false / rest]
    hits, misses = weights @ (real & given), weights @ (~real & given)
    return Curve(
        position,
        label,
        _thinned(np.array([alarms, recall]), points),
        _thinned(np.array([recall, np.r_[precision[0], precision]]), points),
        float(np.trapezoid(recall, alarms)),
        float(np.diff(recall) @ precision),
        float(own / (own + rest)),
        (misses / rest, hits / own, hits / (hits + misses) if hits + misses else np.nan),
    )


def _thinned(line: Array, most: int) -> Array:
    """Keep points at even distances along a line, with those just before them, so that corners survive."""
    if line.shape[1] <= most:
        return line
    along = np.r_[0, np.abs(np.diff(line)).sum(axis=0).cumsum()]
    kept = np.searchsorted(along, np.linspace(0, along[-1], most // 2))
    return line[:, np.unique(np.r_[kept, kept - 1].clip(0, len(along) - 1))]
