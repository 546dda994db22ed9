"""The one rule that turns probabilities into labels.

Every rule gives each class a factor, and names the class whose probability times its factor is largest. The factors
are the costs of missing each class or, where the metric has no natural threshold, follow from the best point of the
out-of-fold curve.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from featwise.arrays import Array
from featwise.evaluation.metrics import Metric
from featwise.operations.pooling import Temper
from featwise.operations.scores import normalised

_MOST_POINTS = 5000
_MOST_SCORER_POINTS = 20
"""A scorer is called once for each point of the curve."""


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """A recipe's ``calibration``, and the classes' ``factors``.

    If the rule ``is_own``, the recipe itself says how it decides, and the factors apply before calibration.
    """

    calibration: Temper
    factors: Array
    is_own: bool = False

    @classmethod
    def of(
        cls, exponent: float, shares: ArrayLike, shifts: ArrayLike, factors: ArrayLike, is_own: bool = False
    ) -> Self:
        """Return a rule from plain numbers, as a report's code gives them."""
        shares, shifts, factors = (np.array(values, np.float64) for values in (shares, shifts, factors))
        return cls(Temper(exponent, shares, shifts), factors, is_own)

    def scores(self, probabilities: Array) -> Array:
        """Return the scores whose largest decides, given a recipe's own probabilities."""
        return normalised((probabilities if self.is_own else self.calibration.of(probabilities)) * self.factors)


def threshold_factors(threshold: float, positive: int, n_classes: int) -> Array:
    """Return the factors under which a class wins once its probability against its best rival passes a threshold."""
    return np.where(np.arange(n_classes) == positive, (1 - threshold) / threshold, 1.0)


def threshold_of(factors: Array, positive: int | None) -> float | None:
    """Undo :func:`threshold_factors`. There is no one threshold if the other classes' factors differ."""
    if positive is None or np.ptp(others := np.delete(factors, positive)) > 0:
        return None
    return float(others[0] / (others[0] + factors[positive]))


def fit_factors(metric: Metric, y: Array, probabilities: Array, weights: Array, shares: Array) -> Array:
    """Return the factors that suit a metric, given calibrated out-of-fold probabilities."""
    if not metric.tunes_threshold:
        return metric.class_weights(shares)
    if metric.positive is not None:
        return threshold_factors(_best_threshold(metric, y, probabilities, weights), metric.positive, len(shares))
    # A mean over many classes has no one curve. It is served by the likeliest class, or by the greatest lift.
    options = np.ones(len(shares)), 1 / shares
    return max(options, key=lambda factors: np.nan_to_num(metric(y, probabilities * factors, weights)))


def _best_threshold(metric: Metric, y: Array, probabilities: Array, weights: Array) -> float:
    """Score the positive class against the rest between each two neighbouring rows, and take the best place."""
    own = probabilities[:, metric.positive]
    rival = np.delete(probabilities, metric.positive or 0, axis=1).max(axis=1)
    values, places = np.unique(-own / (own + rival), return_inverse=True)
    real = 1.0 * (y == metric.positive)
    if metric.floor is None and metric.is_builtin:  # The peak is mostly luck, which the expected counts smooth.
        real = (real + own) / 2
    hits, alarms = (np.r_[0, np.bincount(places, weights * part).cumsum()] for part in (real, 1 - real))
    edges = np.r_[1, -values, 0]
    thresholds = (edges[:-1] + edges[1:]) / 2
    most = _MOST_POINTS if metric.is_builtin else _MOST_SCORER_POINTS
    # Points lie evenly along the ROC curve, so a rare class gets half of them.
    along = hits / max(hits[-1], 1e-12) + alarms / max(alarms[-1], 1e-12)
    points = np.unique(np.searchsorted(along, np.linspace(0, along[-1], most))) if len(along) > most else slice(None)
    confusions = np.c_[alarms[-1] - alarms, alarms, hits[-1] - hits, hits][points]
    positive = metric.positive or 0
    other = int(positive == 0)
    cells = np.array([other, other, positive, positive]), np.eye(probabilities.shape[1])[[other, positive] * 2]
    scores = np.nan_to_num(metric.batch(*cells, confusions), nan=-np.inf).round(12)
    if metric.floor is not None:
        reached = metric.floored.batch(*cells, confusions)
        # Giving every row the same label meets any floor, and is no use. With ties it may be all that does.
        useful = (confusions[:, [0, 2]].sum(axis=1) > 0) & (confusions[:, [1, 3]].sum(axis=1) > 0)
        reached = np.where(useful | ~useful.any(), np.nan_to_num(reached, nan=1), -np.inf)
        meets = reached >= metric.floor
        if meets.any():
            # Of the points that meet the floor and score alike, the one furthest above it is the safest.
            scores = np.where(meets, scores + 1e-9 * reached, -np.inf)
        else:
            scores = reached + 1e-9 * replace(metric, floor=None).batch(*cells, confusions)
    return float(np.clip(thresholds[points][scores.argmax()], 1e-12, 1 - 1e-12))
