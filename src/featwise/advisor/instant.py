"""Advice from the knowledge alone: the recipe or the blend that it predicts, with no search."""

from dataclasses import replace

import numpy as np

from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.outcome import Outcome, candidate, recipe_of
from featwise.advisor.prior import Prior
from featwise.advisor.problem import Problem
from featwise.advisor.results import Candidate
from featwise.advisor.selection import blending, choose
from featwise.advisor.shortlist import by_promise
from featwise.errors import InputError
from featwise.evaluation.bootstrap import Estimate
from featwise.evaluation.metrics import METRICS
from featwise.recipes.recipe import Recipe
from featwise.trials.cross_validation import CrossValidator
from featwise.trials.race import Race
from featwise.trials.workers import Workers

_CALIBRATION_ROWS = 3000
_SHOWN_PREDICTIONS = 12
_CLOSE = 0.03
"""Recipes whose predicted log losses differ by this share count as equally good."""
_MOST_CANDIDATES = 8
_BLEND_SECONDS = 0.35
"""What one fit of all the members may cost by estimate, on the calibration rows."""


def is_predictable(problem: Problem) -> bool:
    """Tell whether the stored experiments measured what is asked. They know no floor, cost, time or chosen class.

    A log loss follows from the profile too loosely to be reported.
    """
    metric, data = problem.requirements.metric, problem.data
    usual = data.position_of(None) if data.n_classes == 2 else None
    other_class = metric.positive != usual and (metric.is_about_one_class or metric.needs == "ranking")
    stored = metric.name in METRICS and metric.is_builtin and metric.floor is None
    stored &= metric.needs != "probabilities"
    return stored and not other_class and problem.splitting.times is None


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
    if requirements.prefer in ("small", "fast"):
        close = [i for i in order if merit[i] >= merit[order[0]] - _CLOSE]
        fast = requirements.prefer == "fast"
        least = min(close, key=lambda i: forecast.seconds[i] if fast else _size(problem, forecast.recipes[i]))
        order.insert(0, order.pop(order.index(least)))
    return order


def members(problem: Problem, prior: Prior) -> list[int]:
    """Return the recipe that the knowledge recommends and, for a blend, those that it expects to add most to it."""
    order = recommended(problem, prior)
    if not problem.requirements.blends or prior.is_users_choice(order[0]):
        return order[:1]
    adapter = RecipeAdapter(problem.requirements, problem.data, _calibration_rows(problem))
    chosen, spent = order[:1], adapter.cost(adapter(prior.forecast.recipes[order[0]]))
    for pick in by_promise(prior, adapter, order[1:]):
        cost = adapter.cost(adapter(prior.forecast.recipes[pick]))
        if len(chosen) < _MOST_CANDIDATES and spent + cost <= _BLEND_SECONDS:
            chosen.append(pick)
            spent += cost
    return chosen


def _calibration_rows(problem: Problem) -> int:
    """A tuned threshold does not carry over from a sample to a model of all the rows."""
    return (
        len(problem.data) if problem.requirements.metric.tunes_threshold else min(len(problem.data), _CALIBRATION_ROWS)
    )


def _size(problem: Problem, recipe: Recipe) -> int:
    width, first = problem.data.table.schema.width, recipe.steps[0]
    return min(width, first.count or width) if first.selects else width


def predicted(problem: Problem, prior: Prior, workers: Workers) -> Outcome:
    """Take the knowledge's word on the members. A short cross-validation sets their weights and the decision."""
    forecast, requirements = prior.forecast, problem.requirements
    adapter = RecipeAdapter(requirements, problem.data, len(problem.data))
    order = recommended(problem, prior)
    places = {adapter(forecast.recipes[i]): i for i in reversed(order)}
    sample, folds = replace(problem.splitting, n_folds=3).sample(problem.data, _calibration_rows(problem))
    race = Race(CrossValidator(sample, folds, problem.splitting.seed), requirements.metric, workers)
    wanted = [adapter(forecast.recipes[i]) for i in members(problem, prior)]
    race.run("Calibrating", wanted, spared=wanted)
    for i in order[:_SHOWN_PREDICTIONS]:  # If they all fail, the next most promising stands in.
        if not race.finishers:
            race.run("Calibrating", [adapter(forecast.recipes[i])])
    race.require_finishers()
    entrants = race.finishers
    choice = choose(race, entrants, blending(prior.shares[[places[recipe] for recipe in entrants]]))
    recipe, single = recipe_of(choice, race), entrants[0]
    if not is_predictable(problem):
        ranked = sorted(race.trials, key=lambda other: other != recipe)
        candidates = [candidate(race, other, "past experiments") for other in ranked]
        return Outcome(recipe, single, choice, choice.estimate, race, candidates)

    def predict(recipe: Recipe, estimate: Estimate, columns: float, seconds: float) -> Candidate:
        if recipe in race.failed:
            return candidate(race, recipe, "past experiments")
        figures = estimate.score, estimate.interval, columns, round(float(seconds), 4)
        return Candidate(str(recipe), "predicted", *figures, origin="past experiments")

    listed: dict[Recipe, Candidate] = {}
    # A blend does about as well as its best member is expected to.
    expected = [forecast.expected[places[member]] for member in choice.members]
    estimate = max(expected, key=lambda one: requirements.metric.sign * one.score)
    if len(choice.members) > 1:
        seconds = sum(forecast.seconds[places[member]] for member in choice.members)
        listed[recipe] = predict(recipe, estimate, race.n_columns(recipe), seconds)
    for i in (*order[:_SHOWN_PREDICTIONS], *map(places.__getitem__, entrants)):
        other = adapter(forecast.recipes[i])
        size = _size(problem, forecast.recipes[i])
        listed.setdefault(other, predict(other, forecast.expected[i], size, forecast.seconds[i]))
    return Outcome(recipe, single, choice, estimate, race, list(listed.values()), is_predicted=True)
