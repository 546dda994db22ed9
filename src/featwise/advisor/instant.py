"""Advice from the knowledge alone, with no race."""

from dataclasses import replace

import numpy as np

from featwise.advisor.advice import Candidate
from featwise.advisor.outcome import Outcome
from featwise.advisor.problem import Problem
from featwise.advisor.shortlist import Consultation
from featwise.advisor.wishes import Tailor
from featwise.errors import InputError
from featwise.recipes.recipe import Recipe
from featwise.trials.race import Race
from featwise.trials.trial import Bench, members_of
from featwise.trials.workers import Workers

_CALIBRATION_ROWS = 3000
_SHOWN_PREDICTIONS = 12
_CLOSE = 0.01


def check_predictable(problem: Problem) -> None:
    """Refuse a question on which the stored experiments have nothing to say."""
    metric, data = problem.wishes.metric, problem.data
    usual = data.position_of(None) if data.n_classes == 2 else None
    unknown = {
        f"the threshold that {metric.name} needs": metric.floor is not None,
        "the log loss after calibration": metric.name == "log_loss",
        "how well the past predicts the future": problem.splitting.times is not None
        and problem.screening.times is None,
        "the score of a chosen class": metric.positive != usual and metric.name in ("f1", "average_precision", "auc"),
    }
    for what, asked in unknown.items():
        if asked:
            raise InputError(f"Past experiments cannot tell {what}. Run without instant.")


def recommended(problem: Problem, said: Consultation) -> list[int]:
    """Return the positions of the forecast's recipes that the wishes allow, the most promising first."""
    wishes, forecast, merit = problem.wishes, said.forecast, said.merit
    order = [
        i
        for i in np.argsort(-merit, kind="stable").tolist()
        if wishes.allows(recipe := forecast.recipes[i])
        and not (said.banned(recipe) or recipe.unsavable)
        and (not wishes.pinned or recipe.steps[-1] == wishes.classifier)
        and (not recipe.steps[-1].nested or wishes.prefer == "accuracy")
        and (wishes.max_features is None or _size(problem, recipe) <= wishes.max_features)
    ]
    if not order:
        raise InputError("No stored experiment fits the classifier, rules and limits given. Run without instant.")
    if wishes.prefer != "accuracy":
        close = [i for i in order if merit[i] >= merit[order[0]] - _CLOSE]
        sizes = {
            i: forecast.seconds[i] if wishes.prefer == "fast" else _size(problem, forecast.recipes[i]) for i in close
        }
        order.insert(0, order.pop(order.index(min(close, key=sizes.__getitem__))))
    return order


def _size(problem: Problem, recipe: Recipe) -> int:
    width, first = problem.data.table.schema.width, recipe.steps[0]
    return min(width, first.count or width) if first.selects else width


def predicted(problem: Problem, said: Consultation, workers: Workers) -> Outcome:
    """Take the knowledge's word. The recipe is cross-validated on a sample only to calibrate its probabilities."""
    forecast, order = said.forecast, recommended(problem, said)
    # The forecast is of the recipes as the lab ran them, with the classes evened out whatever the metric.
    wishes = replace(problem.wishes, metric=replace(problem.wishes.metric, name="balanced_accuracy"))
    tailor = Tailor(wishes, problem.data, len(problem.data))
    sample, folds = replace(problem.splitting, n_folds=3).sample(problem.data, _CALIBRATION_ROWS)
    race = Race(Bench(sample, folds, problem.splitting.seed), problem.wishes.metric, workers)
    listed: dict[Recipe, Candidate] = {}
    for i in order[:_SHOWN_PREDICTIONS]:
        recipe, expected = tailor(forecast.recipes[i]), forecast.expected[i]
        size, seconds = _size(problem, forecast.recipes[i]), round(float(forecast.seconds[i]), 4)
        entry = Candidate(
            str(recipe),
            "predicted",
            expected.score,
            (expected.low, expected.high),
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
    singles = (tailor(forecast.recipes[i]) for i in order if not forecast.recipes[i].steps[-1].nested)
    return Outcome(best, next(singles, best) if members_of(best) else best, estimate, race, list(listed.values()))
