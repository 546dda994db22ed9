"""Advice from the knowledge alone, with no race."""

from dataclasses import replace

import numpy as np

from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.outcome import Outcome
from featwise.advisor.problem import Problem
from featwise.advisor.results import Candidate
from featwise.advisor.shortlist import Prior
from featwise.errors import InputError
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.recipes.recipe import Recipe
from featwise.trials.cross_validation import CrossValidator
from featwise.trials.race import Race
from featwise.trials.workers import Workers

_CALIBRATION_ROWS = 3000
_SHOWN_PREDICTIONS = 12
_CLOSE = 0.01


def check_predictable(problem: Problem) -> None:
    """Refuse a question on which the stored experiments have nothing to say."""
    metric, data = problem.requirements.metric, problem.data
    usual = data.position_of(None) if data.n_classes == 2 else None
    unknown = {
        f"the scorer {metric.name}": not metric.is_builtin,
        f"the threshold that {metric.name} needs": metric.floor is not None,
        f"the {metric.title} after calibration": metric.needs == "probabilities",
        "how well the past predicts the future": problem.splitting.times is not None
        and problem.screening.times is None,
        "the score of a chosen class": metric.positive != usual
        and (metric.is_about_one_class or metric.needs == "ranking"),
    }
    for what, asked in unknown.items():
        if asked:
            raise InputError(f"Past experiments cannot tell {what}. Run without instant.")


def recommended(problem: Problem, prior: Prior) -> list[int]:
    """Return the positions of the forecast's recipes that the requirements allow, the most promising first."""
    requirements, forecast, merit = problem.requirements, prior.forecast, prior.merit
    order = [
        i
        for i in np.argsort(-merit, kind="stable").tolist()
        if requirements.allows(recipe := forecast.recipes[i])
        and not (prior.banned(recipe) or recipe.unsavable)
        and (not requirements.pinned or recipe.steps[-1] == requirements.classifier)
        and (not recipe.steps[-1].nested or requirements.prefer == "accuracy")
        and (requirements.max_features is None or _size(problem, recipe) <= requirements.max_features)
    ]
    if not order:
        raise InputError("No stored experiment fits the classifier, rules and limits given. Run without instant.")
    if requirements.prefer != "accuracy":
        close = [i for i in order if merit[i] >= merit[order[0]] - _CLOSE]
        sizes = {
            i: forecast.seconds[i] if requirements.prefer == "fast" else _size(problem, forecast.recipes[i])
            for i in close
        }
        order.insert(0, order.pop(order.index(min(close, key=sizes.__getitem__))))
    return order


def _size(problem: Problem, recipe: Recipe) -> int:
    width, first = problem.data.table.schema.width, recipe.steps[0]
    return min(width, first.count or width) if first.selects else width


def predicted(problem: Problem, prior: Prior, workers: Workers) -> Outcome:
    """Take the knowledge's word. The recipe is cross-validated on a sample only to calibrate its probabilities."""
    forecast, order = prior.forecast, recommended(problem, prior)
    # The forecast is of the recipes as the lab ran them, with the classes evened out whatever the metric.
    requirements = replace(problem.requirements, metric=BALANCED_ACCURACY)
    adapter = RecipeAdapter(requirements, problem.data, len(problem.data))
    sample, folds = replace(problem.splitting, n_folds=3).sample(problem.data, _CALIBRATION_ROWS)
    race = Race(CrossValidator(sample, folds, problem.splitting.seed), problem.requirements.metric, workers)
    listed: dict[Recipe, Candidate] = {}
    for i in order[:_SHOWN_PREDICTIONS]:
        recipe, expected = adapter(forecast.recipes[i]), forecast.expected[i]
        size, seconds = _size(problem, forecast.recipes[i]), round(float(forecast.seconds[i]), 4)
        entry = Candidate(
            str(recipe),
            "predicted",
            expected.score,
            expected.interval,
            size,
            seconds,
            origin="past experiments",
        )
        if not race.finishers:
            race.run("Calibrating", [recipe])
            if failure := race.failed.get(recipe):
                entry = Candidate(str(recipe), "failed", origin="past experiments", error=failure)
            else:
                best, estimate = recipe, expected
        listed.setdefault(recipe, entry)
    race.require_finishers()
    singles = (adapter(forecast.recipes[i]) for i in order if not forecast.recipes[i].steps[-1].nested)
    return Outcome(best, next(singles, best) if best.members else best, estimate, race, list(listed.values()))
