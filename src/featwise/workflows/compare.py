"""Cross-validating the user's own recipes: the work behind ``featwise compare``."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from featwise.advisor.outcome import candidate
from featwise.advisor.problem import Problem, TrainingSet, make_problem
from featwise.advisor.results import AlternativeScore, Candidate, Data, Interval
from featwise.advisor.selection import best_by, choose
from featwise.advisor.settings import Settings
from featwise.errors import InputError, listed, unknown
from featwise.evaluation.out_of_fold import OutOfFold
from featwise.recipes.recipe import Recipe, parse_classifying
from featwise.screening import Decision
from featwise.table import as_table
from featwise.trials.cross_validation import CrossValidator
from featwise.trials.race import Race
from featwise.trials.workers import Workers, workers_for

_OF_THE_SEARCH = {"classifier", "candidates", "prefer", "max_features", "budget", "instant", "knowledge"}
_PARAMETERS = {field.name for field in fields(Settings)} - _OF_THE_SEARCH


@dataclass(frozen=True)
class Winner:
    """The best recipe. Its score and 90% interval allow for its having been chosen."""

    recipe: str
    score: float
    interval: Interval


@dataclass(frozen=True)
class Compared(Candidate):
    """A candidate, with how far it is ``behind`` the best on the same folds, and the standard error of that.

    One whose own decision ``misses_floor`` is marked down for that, in its place and in ``behind``.
    """

    behind: float = 0.0
    behind_error: float = 0.0
    misses_floor: bool = False


@dataclass(frozen=True)
class Comparison:
    """What ``featwise compare --json`` prints. The fields mean what those of ``Advice`` do."""

    data: Data
    metric: str
    best: Winner
    candidates: list[Candidate]
    screening: list[Decision]
    warnings: list[str]
    without_suspects: AlternativeScore | None = None
    if_independent: AlternativeScore | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    X: object,
    y: ArrayLike,
    recipes: list[str | Recipe] | str | Recipe,
    sample_weight: ArrayLike | None = None,
    **parameters: Any,
) -> Comparison:
    """Cross-validate recipes on the rows, columns and folds that ``Advisor(**parameters)`` would use.

    >>> from sklearn.datasets import load_wine
    >>> from featwise import compare
    >>> compare(*load_wine(return_X_y=True), ["tree(depth=1)", "par > knn"]).best.recipe
    'par > knn'
    """
    if unused := sorted(parameters.keys() - _PARAMETERS):
        raise unknown("parameter of compare:", unused[0], _PARAMETERS)
    groups = parameters.pop("groups") if np.ndim(parameters.get("groups", 0)) else None
    settings = Settings(**parameters)
    parsed = [parse_classifying(recipe) for recipe in (recipes if isinstance(recipes, list | tuple) else [recipes])]
    table = as_table(X, settings.categorical_features)
    return compare_recipes(parsed, settings, TrainingSet(table, y, sample_weight, groups))


def compare_recipes(recipes: Sequence[Recipe], settings: Settings, given: TrainingSet) -> Comparison:
    if not recipes:
        raise InputError("Give at least one recipe to compare.")
    problem, alternatives = make_problem(settings, given), {}
    with workers_for(settings.n_jobs, settings.scheduler) as workers:
        race = _race(recipes, problem, "Cross-validating", settings, workers)
        for name, stage, columns, other in problem.alternatives():
            with suppress(InputError):  # The recipes may name a column that this form of the table lacks.
                best = _winner(_race(recipes, other, stage, settings, workers))
                alternatives[name] = AlternativeScore(columns, best.recipe, best.score, best.interval)
    leaders, screening = (
        sorted(race.finishers, key=lambda recipe: -round(race.draws(recipe).merit, 9)),
        problem.screening,
    )
    candidates: list[Candidate] = [_compared(race, recipe, leaders[0]) for recipe in leaders]
    candidates += [candidate(race, recipe, "given") for recipe in race.failed]
    warnings = list(screening.warnings)
    if unfinished := [recipe for recipe in recipes if recipe not in leaders and recipe not in race.failed]:
        warnings.append(f"Not scored, since too few of their trials had finished: {listed(unfinished)}.")
    return Comparison(
        problem.summary(), race.metric.name, _winner(race), candidates, screening.decisions, warnings, **alternatives
    )


def _race(recipes: Sequence[Recipe], problem: Problem, stage: str, settings: Settings, workers: Workers) -> Race:
    sample, folds = replace(problem.splitting, repeats=True).sample(problem.data, len(problem.data))
    validator = CrossValidator(sample, folds, problem.splitting.seed)
    race = Race(validator, problem.requirements.metric, workers, progress=settings.progress)
    race.run(stage, recipes, spared=recipes)
    race.require_finishers()
    return race


def _winner(race: Race) -> Winner:
    choice = choose(race, race.finishers, best_by(OutOfFold.scores))
    return Winner(str(choice.members[0]), choice.estimate.score, choice.estimate.interval)


def _compared(race: Race, recipe: Recipe, leader: Recipe) -> Compared:
    own, best = race.draws(recipe), race.draws(leader)
    error = float((best.drawn - own.drawn).std())
    metric, found = race.metric, race.out_of_fold([recipe])
    missed = metric.floor is not None and metric.floored(found.y, found.judged(), found.weights) < metric.floor - 1e-9
    entry = asdict(candidate(race, recipe, "given"))
    return Compared(**entry, behind=best.merit - own.merit, behind_error=error, misses_floor=missed)
