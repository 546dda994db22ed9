"""Resampling out-of-fold predictions, for intervals."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.metrics import Metric
from featwise.table import Labelled

LEVEL = 0.9
REACH = NormalDist().inv_cdf((1 + LEVEL) / 2)
"""How many standard errors an interval reaches on each side."""
_DRAWS = 400
_MAX_CELLS = 4_000_000


@dataclass(frozen=True)
class Estimate:
    """A score and its 90% interval."""

    score: float
    low: float
    high: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def widened(self, factor: float, bounds: tuple[float, float]) -> "Estimate":
        """Return the estimate with each end of its interval ``factor`` times as far from the score."""
        low, high = np.clip(self.score + factor * (np.array(self.interval) - self.score), *bounds).tolist()
        return Estimate(self.score, low, high)

    @property
    def standard_error(self) -> float:
        """The standard error that the interval implies."""
        return (self.high - self.low) / (2 * REACH)


@dataclass(frozen=True, eq=False)
class Draws:
    """A candidate's ``merit`` on all the predictions and on those ``drawn``, and its plain ``scores`` on the draws.

    Merit is the score, signed so that higher is better and marked down for a missed floor.
    """

    merit: float
    drawn: Array
    scores: Array


class Bootstrap:
    """Fixed draws, with replacement, of the rows that were predicted. Rows of a group are drawn together.

    ``rows`` lists the row behind each prediction; under repeated folds a row occurs more than once.
    """

    def __init__(self, data: Labelled, rows: Array, metric: Metric, seed: int) -> None:
        self.metric, self.y = metric, data.y[rows]
        self.weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
        units, unit_of = np.unique(rows if data.groups is None else data.groups[rows], return_inverse=True)
        # A scorer is called once for each draw, where a built-in metric takes them all at once.
        self.n_draws = int(np.clip(_MAX_CELLS // len(rows), 100, _DRAWS)) if metric.is_builtin else 100
        picks = np.random.default_rng(seed).integers(len(units), size=(self.n_draws, len(units)))
        counts = np.stack([np.bincount(pick, minlength=len(units)) for pick in picks]).astype(np.float32)[:, unit_of]
        self._drawn = counts * self.weights.astype(np.float32)
        once = np.unique(rows, return_index=True)[1]
        self._effective_counts = _effective_counts(self.y[once], unit_of[once])

    def draws(self, scores: Array) -> Draws:
        """Measure class scores on every draw."""
        metric, plain = self.metric, replace(self.metric, floor=None)
        merit, score = metric.sign * metric(self.y, scores, self.weights), plain(self.y, scores, self.weights)
        drawn = metric.sign * metric.batch(self.y, scores, self._drawn)
        values = drawn * metric.sign if metric.floor is None else plain.batch(self.y, scores, self._drawn)
        defined = np.isfinite(values)
        # A small class is absent from some draws, which would flatter every candidate alike.
        shift = score - values[defined].mean() if defined.any() else 0.0
        return Draws(merit, np.where(np.isfinite(drawn), drawn, merit), np.where(defined, values + shift, score))

    def estimate(self, values: Array) -> Estimate:
        """Sum up one score per draw."""
        score = float(values.mean())
        low, high = np.quantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        if np.isfinite(self.metric.bounds).all():
            # Where a class's few rows are all right, or all wrong, resampling shows no doubt. Wilson's interval does.
            n = self.sample_size(self.metric)
            share, doubt = np.clip(score, 0, 1), REACH**2 / n
            reach = np.sqrt(doubt * share * (1 - share) + doubt**2 / 4)
            least, most = ((share + doubt / 2 + side * reach) / (1 + doubt) for side in (-1, 1))
            score, low, high = np.clip([score, min(low, least), max(high, most)], *self.metric.bounds).tolist()
        elif self.metric.costs is not None and self.metric.needs == "labels":
            # Likewise, a costly class of which no row was missed may yet be missed at Wilson's rate.
            totals, counts = np.bincount(self.y, self.weights), self._effective_counts
            stakes = totals / totals.sum() * self.metric.costs[: len(totals)]
            high = max(high, score + (stakes * REACH**2 / (counts + REACH**2)).max())
        return Estimate(score, float(min(low, score)), float(max(high, score)))

    def sample_size(self, metric: Metric) -> float:
        """The size of a simple sample whose share of right answers is as uncertain as a metric."""
        rests_on, positive, counts = metric.rests_on, metric.positive, self._effective_counts
        own = counts[positive : positive + 1].sum() if positive is not None else 0
        if own and metric.is_about_one_class:
            return float(counts.sum() - own if rests_on == "negatives" else own)
        counts = counts[counts > 0]
        return float(counts.sum() if rests_on == "all" else len(counts) ** 2 / (1 / counts).sum())


def _effective_counts(y: Array, unit_of: Array) -> Array:
    """Return how many independent rows each class is worth, by Kish's design effect.

    A group whose rows all share their label counts once, and one that holds the classes evenly counts all its rows.
    """
    cells, sizes = np.unique(unit_of * (y.max() + 1) + y, return_counts=True)
    unit, label = np.divmod(cells, y.max() + 1)
    counts, units = np.bincount(y), np.bincount(label)
    within = 1 - (sizes**2 / np.bincount(unit_of)[unit]).sum() / len(y)
    correlation = 1 - within / max(1 - counts @ counts / len(y) ** 2, 1e-12)
    return np.asarray(counts / (1 + np.maximum(counts / np.maximum(units, 1) - 1, 0) * correlation))
