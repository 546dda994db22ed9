"""Cross-validating the user's own recipes."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from featwise.advisor.outcome import candidate
from featwise.advisor.problem import pose
from featwise.errors import InputError
from featwise.recipes.recipe import Recipe
from featwise.table import Labelled, Table
from featwise.trials.race import Race
from featwise.trials.trial import Bench
from featwise.trials.workers import workers_for


def parse_classifying(texts: Iterable[str]) -> list[Recipe]:
    recipes = [Recipe.parse(text) for text in texts]
    for recipe in recipes:
        if not recipe.classifies:
            raise InputError(f"The recipe {recipe} has no classifier. End it in one, as in '{recipe} > logistic'.")
    return recipes


def compare_recipes(settings: Any, recipes: Sequence[Recipe], table: Table, y: Any, weights: Any) -> dict[str, Any]:
    """Score recipes on the rows, columns and folds that an ``Advisor`` with these ``settings`` would use."""
    problem = pose(settings, table, y, weights)
    screening = problem.screening
    with workers_for(settings.n_jobs, settings.scheduler) as workers:

        def compared(data: Labelled, stage: str) -> dict[str, Any]:
            sample, folds = problem.splitting.sample(data, len(data))
            bench = Bench(sample, folds, problem.splitting.seed)
            race = Race(bench, problem.wishes.metric, workers, None, settings.progress)
            race.run(stage, recipes, recipes)
            return _results(race)

        def alternative(data: Labelled | None, columns: list[str], stage: str) -> dict[str, Any] | None:
            try:
                return None if data is None else {"columns": columns, **compared(data, stage)["best"]}
            except InputError:  # The recipes may name a column that this form of the table lacks.
                return None

        result = compared(problem.data, "Cross-validating")
        without = alternative(
            screening.without_suspects(problem.data), screening.doubtful, "Trying without the columns that may leak"
        )
        independent = alternative(screening.if_independent, screening.entity_columns, "Trying the rows as independent")
    return {
        "data": screening.summary(),
        **result,
        "without_suspects": without,
        "if_independent": independent,
        "screening": list(map(asdict, screening.decisions)),
        "warnings": screening.warnings,
    }


def _results(race: Race) -> dict[str, Any]:
    race.require_finishers()
    leaders = race.leaders()
    draws = [race.draws(recipe) for recipe in leaders]
    picks = np.argmax([one.drawn for one in draws], axis=0)
    corrected = race.bootstrap().estimate(np.array([draws[pick].left_out[b] for b, pick in enumerate(picks)]))
    gaps = [
        {"behind": draws[0].merit - d.merit, "behind_error": float((draws[0].drawn - d.drawn).std())} for d in draws
    ]
    rows = [asdict(candidate(race, recipe, "given")) | gap for recipe, gap in zip(leaders, gaps, strict=True)]
    return {
        "metric": race.metric.name,
        "best": {"recipe": str(leaders[0]), "score": corrected.score, "interval": (corrected.low, corrected.high)},
        "candidates": [*rows, *(asdict(candidate(race, recipe, "given")) for recipe in race.failed)],
    }
