"""The log loss by which candidates are calibrated, ranked and blended, all from out-of-fold probabilities.

Arrays here are float32, and candidates × classes × rows, since NumPy is slow to reduce over a short last axis.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from featwise.arrays import Array
from featwise.operations.pooling import Temper, log_lifts

_EXPONENTS = (1e-3, 20.0)
_TILT_PENALTY = 1.0
_STEPS = 12


def class_shares(y: Array, weights: Array | None, n_classes: int) -> Array:
    """Return each class's share of the weight. A class without rows gets a tiny one, so that it can divide."""
    totals = np.bincount(y, weights, n_classes)
    return np.asarray(np.maximum(totals / totals.sum(), 1e-12))


@dataclass(frozen=True, eq=False)
class LogLoss:
    """The loss of some labelled rows, in which each class weighs as much as an error on it does.

    ``weights`` add up to the effective number of rows, so a penalty beside the loss counts for more on a small table.
    ``offsets`` are the logarithms of the classes' shares under those weights.
    """

    y: Array
    shares: Array
    weights: Array
    targets: Array
    offsets: Array

    @classmethod
    def of(cls, y: Array, weights: Array, shares: Array, class_weights: Array) -> Self:
        weights = weights * class_weights[y]
        weights *= weights.sum() / (weights @ weights)
        weighted = class_shares(y, weights, len(shares))[:, None]
        # One imagined row of unknown class keeps perfect predictions from becoming certainties.
        doubt = 1 / (len(y) + 1)
        targets = (1 - doubt) * (y == np.arange(len(shares))[:, None]) + doubt * weighted
        return cls(y, shares, *(part.astype(np.float32) for part in (weights, targets, np.log(weighted))))

    def lifts(self, probabilities: list[Array]) -> Array:
        """Return the candidates' logarithmic lifts, given each one's probabilities as rows × classes."""
        return np.array([log_lifts(own, self.shares).T for own in probabilities], np.float32, order="C")

    def probabilities(self, margins: Array) -> Array:
        odds = margins + self.offsets
        odds -= odds.max(axis=-2, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=-2, keepdims=True)
        return np.asarray(odds)

    def by_row(self, margins: Array) -> Array:
        """Return each row's part of the loss."""
        return np.asarray(-(np.log(self.probabilities(margins) + 1e-30) * self.targets).sum(axis=-2) * self.weights)

    def calibrate(self, lifts: Array) -> "Calibrated":
        """Fit each candidate's exponent, and a tilt towards or away from the rare classes, by Newton's method.

        The tilt undoes a learner's own correction for imbalance. It is held to 0 unless the rows speak for it.
        """
        present = self.shares > 1e-12
        rarity = np.log(self.shares)
        rarity = np.where(present, rarity - rarity[present].mean(), 0)[:, None].astype(np.float32)
        exponents, tilts = np.full(len(lifts), 0.5), np.zeros(len(lifts))
        observed = (lifts * self.targets).sum(axis=1) @ self.weights, (rarity * self.targets).sum(axis=0) @ self.weights
        for _ in range(_STEPS):
            fitted = self.probabilities(_margins(lifts, exponents, tilts, rarity))
            weighted = fitted * lifts
            lift, rare = weighted.sum(axis=1), rarity[:, 0] @ fitted
            penalty = _TILT_PENALTY * float((rarity**2).sum()) / np.minimum(exponents, 1) ** 2 + 1e-6
            slopes = lift @ self.weights - observed[0], rare @ self.weights - observed[1] + penalty * tilts
            a = np.maximum(((weighted * lifts).sum(axis=1) - lift**2) @ self.weights, 0) + 1e-3
            b = (rarity[:, 0] @ weighted - lift * rare) @ self.weights
            d = np.maximum((rarity[:, 0] ** 2 @ fitted - rare**2) @ self.weights, 0) + penalty
            wanted = exponents - (slopes[0] - b * slopes[1] / d) / np.maximum(a - b * b / d, 1e-3)
            # Far from the optimum Newton's steps overshoot, so they are kept short.
            change = np.clip(np.clip(wanted, exponents / 4, 2 * exponents + 0.1), *_EXPONENTS) - exponents
            turn = np.clip(-(slopes[1] + b * change) / d, -0.5, 0.5)
            exponents, tilts = exponents + change, tilts + turn
            if max(np.abs(change / exponents).max(), np.abs(turn).max()) < 0.02:
                break
        margins = _margins(lifts, exponents, tilts, rarity)
        return Calibrated(self.shares, exponents, tilts[:, None] * rarity.T, margins, self.by_row(margins))


def _margins(lifts: Array, exponents: Array, tilts: Array, rarity: Array) -> Array:
    return np.asarray(
        lifts * exponents.astype(np.float32)[:, None, None] + (tilts[:, None, None] * rarity).astype("f4")
    )


@dataclass(frozen=True, eq=False)
class Calibrated:
    """Each candidate's exponent and ``shifts``, its ``margins`` with those, and its ``losses`` on each row."""

    shares: Array
    exponents: Array
    shifts: Array
    margins: Array
    losses: Array

    def temper(self, candidate: int) -> Temper:
        """Return what calibrates one candidate's probabilities."""
        return Temper(float(self.exponents[candidate]), self.shares, np.log(self.shares) + self.shifts[candidate])
