"""Resampling out-of-fold predictions, for intervals and for a score that allows for having been chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.metrics import Metric
from featwise.table import Labelled

LEVEL = 0.9
_DRAWS = 400
_MAX_CELLS = 4_000_000


@dataclass(frozen=True)
class Estimate:
    """A score and its 90% interval."""

    score: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Draws:
    """A candidate's score on all predictions, on each draw's rows, and on the rows that each draw left out.

    All three are signed so that higher is better.
    """

    score: float
    drawn: Array
    left_out: Array


class Bootstrap:
    """Fixed draws, with replacement, of the rows that were predicted. Rows of a group are drawn together.

    ``rows`` lists the row behind each prediction; under repeated folds a row occurs more than once.
    """

    def __init__(self, data: Labelled, rows: Array, metric: Metric, seed: int) -> None:
        self.metric, self.y = metric, data.y[rows]
        self.weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
        units, unit_of = np.unique(rows if data.groups is None else data.groups[rows], return_inverse=True)
        self.n_draws = int(np.clip(_MAX_CELLS // len(rows), 100, _DRAWS))
        picks = np.random.default_rng(seed).integers(len(units), size=(self.n_draws, len(units)))
        counts = np.stack([np.bincount(pick, minlength=len(units)) for pick in picks]).astype(np.float32)[:, unit_of]
        self._weightings = np.vstack([counts, counts == 0]) * self.weights.astype(np.float32)
        self._units_per_class = np.bincount(np.unique(np.c_[self.y, unit_of], axis=0)[:, 0])

    def draws(self, scores: Array) -> Draws:
        sign = self.metric.sign
        score = sign * self.metric(self.y, scores, self.weights)
        drawn, left_out = np.split(sign * self.metric.batch(self.y, scores, self._weightings), 2)
        defined = np.isfinite(left_out)
        # Small classes are often absent from the rows left out, which would flatter every candidate alike.
        shift = score - left_out[defined].mean() if defined.any() else 0
        return Draws(score, np.where(np.isfinite(drawn), drawn, score), np.where(defined, left_out + shift, score))

    def corrected(self, chosen: Sequence[Draws]) -> Estimate:
        """Estimate the score of a way of choosing, given what it chose on each draw's rows.

        Each choice is scored on the rows that its draw left out (Tsamardinos, Greasidou and Borboudakis 2018).
        """
        return self._estimate(np.array([draws.left_out[b] for b, draws in enumerate(chosen)]))

    def plain(self, draws: Draws) -> Estimate:
        """Estimate the score of a candidate that was named beforehand."""
        return self._estimate(draws.left_out)

    def _estimate(self, values: Array) -> Estimate:
        values = self.metric.sign * values
        score = float(values.mean())
        low, high = np.quantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        if self.metric.sign > 0:
            # Without any error among n rows, resampling shows no doubt; yet the error rate may be 3 / n.
            counts = self._units_per_class[self._units_per_class > 0]
            n = counts.sum() if self.metric.name == "accuracy" else len(counts) ** 2 / (1 / counts).sum()
            score, low, high = min(score, 1), min(low, max(0, 1 - 3 / n)), min(high, 1)
        return Estimate(score, float(min(low, score)), float(max(high, score)))
