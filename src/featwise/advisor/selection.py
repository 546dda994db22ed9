"""Choosing from a race's out-of-fold probabilities, and scoring the choosing itself.

A ``Policy`` is any way to choose. To score one, the rows are parted into folds once more, and each part is predicted
by the choice, the calibration and the threshold that were fitted without it. Nothing is refitted for that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.blending import fit_blend
from featwise.evaluation.bootstrap import REACH, Draws, Estimate
from featwise.evaluation.decision import DecisionRule
from featwise.evaluation.out_of_fold import OutOfFold
from featwise.kernels.threads import single_threaded
from featwise.recipes.recipe import Recipe
from featwise.trials.race import Race

Policy = Callable[[OutOfFold], tuple[Array, Array]]
"""Gives the positions of the chosen candidates, and their weights."""
WIDENING = 1.2
"""Resampling takes the rows' errors for independent, but each row also taught the models that predict the others.

This factor gives 90% coverage on the public tables.
"""


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen ``members`` with their ``weights`` and their decision ``rule``, and how well such a choice does.

    Each tested row has its ``probabilities``, its ``predicted`` class and what the metric ``judged``, all from a choice
    that was made without it.
    """

    members: list[Recipe]
    weights: list[float]
    rule: DecisionRule
    probabilities: Array
    predicted: Array
    judged: Array
    draws: Draws
    estimate: Estimate


def best_by(values: Callable[[OutOfFold], Array]) -> Policy:
    """Choose the one candidate with the highest value; of equals, the first."""
    return lambda found: (np.array([values(found).argmax()]), np.ones(1))


def blending(expected: Array) -> Policy:
    """Blend the candidates, with a pull towards their ``expected`` shares."""
    return lambda found: fit_blend(found.loss, found.calibrated, expected)


def least_of_the_close(sizes: Array, error: float) -> Policy:
    """Choose the smallest candidate whose score is within ``error`` of the best."""

    def values(found: OutOfFold) -> Array:
        scores = found.scores()
        close = np.where(scores >= scores.max() - error, sizes, np.inf)
        return np.where(close == close.min(), scores, -np.inf)

    return best_by(values)


def choose(race: Race, entrants: Sequence[Recipe], policy: Policy) -> Choice:
    """Choose on all the predictions, and again without each part of them, to predict that part."""
    found = race.out_of_fold(entrants)
    probabilities, judged = np.empty((2, *found.probabilities[0].shape))
    predicted = np.empty(len(found.y), np.intp)
    with single_threaded():
        members, weights = policy(found)
        final_rule = found.blended(members, weights).rule()
        for known, part in race.nested(entrants):
            chosen = policy(known)
            rule, new = known.blended(*chosen).rule(), found.rows(part).blended(*chosen)
            probabilities[part] = rule.calibration.of(new.probabilities[0])
            predicted[part] = rule.scores(new.probabilities[0]).argmax(axis=1)
            judged[part] = new.judged(rule=rule)
    draws = race.bootstrap().draws(judged)
    estimate = race.bootstrap().estimate(draws.scores).widened(WIDENING, race.metric.bounds)
    if race.metric.floor is not None:
        estimate = _with_doubtful_threshold(estimate, found.blended(members, weights), race)
    recipes = [entrants[member] for member in members]
    return Choice(recipes, weights.tolist(), final_rule, probabilities, predicted, judged, draws, estimate)


def _with_doubtful_threshold(estimate: Estimate, chosen: OutOfFold, race: Race) -> Estimate:
    """Widen an interval for the few rows that set the threshold: the floor may really be met later, or sooner."""
    floor = race.metric.floor or 0
    doubt = REACH * np.sqrt(floor * (1 - floor) / race.bootstrap().sample_size(race.metric.floored))
    floors = np.clip([floor + doubt, floor, floor - doubt], 1e-9, 1 - 1e-9).tolist()
    judged = (replace(chosen, metric=replace(race.metric, floor=other)).judged() for other in floors)
    low, middle, high = (replace(race.metric, floor=None)(chosen.y, scores, chosen.weights) for scores in judged)
    below, above = (
        np.hypot(estimate.score - estimate.low, middle - low),
        np.hypot(estimate.high - estimate.score, high - middle),
    )
    return Estimate(estimate.score, max(0.0, estimate.score - float(below)), min(1.0, estimate.score + float(above)))
