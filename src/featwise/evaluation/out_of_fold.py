"""Several candidates' out-of-fold probabilities: all that choosing, blending and deciding work on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.calibration import Calibrated, LogLoss
from featwise.evaluation.decision import DecisionRule, fit_factors
from featwise.evaluation.metrics import Metric
from featwise.operations.pooling import pooled


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Each candidate's ``probabilities`` for the same rows. ``shares`` are those of the classes in the whole table.

    ``own_factors`` holds, by position, the factors of the candidates that decide for themselves.
    """

    metric: Metric
    y: Array
    weights: Array
    shares: Array
    probabilities: list[Array]
    own_factors: Mapping[int, Array] = field(default_factory=dict)

    @cached_property
    def loss(self) -> LogLoss:
        return LogLoss.of(self.y, self.weights, self.shares, self.metric.class_weights(self.shares))

    @cached_property
    def calibrated(self) -> Calibrated:
        return self.loss.calibrate(self.loss.lifts(self.probabilities))

    def rows(self, rows: Array) -> "OutOfFold":
        probabilities = [own[rows] for own in self.probabilities]
        return replace(self, y=self.y[rows], weights=self.weights[rows], probabilities=probabilities)

    def blended(self, members: Array, weights: Array) -> "OutOfFold":
        """Return a blend as the only candidate. A blend of one is that candidate itself."""
        own = [self.probabilities[member] for member in members]
        if len(own) > 1:
            return replace(self, probabilities=[pooled(own, weights, self.shares)], own_factors={})
        factors = self.own_factors.get(int(members[0]))
        return replace(self, probabilities=own, own_factors={} if factors is None else {0: factors})

    def rule(self, candidate: int = 0) -> DecisionRule:
        """Fit a candidate's calibration and decision to these rows."""
        calibration = self.calibrated.temper(candidate)
        if candidate in self.own_factors:
            return DecisionRule(calibration, self.own_factors[candidate], is_own=True)
        probabilities = calibration.of(self.probabilities[candidate])
        return DecisionRule(calibration, fit_factors(self.metric, self.y, probabilities, self.weights, self.shares))

    def judged(self, candidate: int = 0, rule: DecisionRule | None = None) -> Array:
        """Return what the metric reads of a candidate: its deciding scores, or its calibrated probabilities."""
        own = self.probabilities[candidate]
        if self.metric.needs == "labels":
            return (rule or self.rule(candidate)).scores(own)
        return (rule.calibration if rule else self.calibrated.temper(candidate)).of(own)

    def scores(self) -> Array:
        """Return the candidates' scores under the metric, signed so that higher is better."""
        values = [self.metric(self.y, self.judged(i), self.weights) for i in range(len(self.probabilities))]
        return np.asarray(np.nan_to_num(self.metric.sign * np.array(values), nan=-np.inf).round(9))

    def merits(self) -> Array:
        """Return what the candidates are ranked by. A count of right answers is noisy, so it is their log loss.

        A metric of ranking is steady enough, and asks for something else, so it is used itself.
        """
        return self.scores() if self.metric.needs == "ranking" else -self.calibrated.losses.sum(axis=1).round(4)
