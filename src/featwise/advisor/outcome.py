"""What a search came to."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from featwise.advisor.results import Candidate, Gain
from featwise.advisor.search import Search
from featwise.advisor.selection import Choice, choose, n_columns
from featwise.evaluation.bootstrap import LEVEL, Estimate
from featwise.recipes.recipe import Recipe
from featwise.trials.race import Race


@dataclass(frozen=True, eq=False)
class Outcome:
    """The chosen ``recipe``, and the ``race`` that holds its out-of-fold predictions."""

    recipe: Recipe
    single: Recipe
    estimate: Estimate
    race: Race
    candidates: list[Candidate]
    no_reduction: Gain | None = None
    feature_counts: list[Candidate] = field(default_factory=list)
    vote: Recipe | None = None
    top_single: Recipe | None = None
    """The single recipe with the highest plain score, which need not be the best in merit."""

    @property
    def floor_reached(self) -> float | None:
        """The out-of-fold value of the measure that has a floor, if one has."""
        metric, tested = self.race.metric, self.race.bootstrap()
        return None if metric.floor is None else metric.floored(tested.y, self.race.scores(self.recipe), tested.weights)

    @property
    def chance(self) -> float:
        """The best score that can be had on the tested rows without looking at the features."""
        metric, tested, n_classes = self.race.metric, self.race.bootstrap(), self.race.data.n_classes
        if metric.floor is not None:
            return 1 - min(metric.floor, self.floor_reached or 0)
        # One row per class, weighing what the class does, scores as all the rows would.
        classes, totals = np.arange(n_classes), np.bincount(tested.y, tested.weights, n_classes)
        answers = [self.race.task.baseline(tested.y, tested.weights)]
        if metric.needs == "labels" and metric.positive is not None:
            answers.append(1.0 * (classes == metric.positive))
        return max(metric(classes, np.tile(answer, (n_classes, 1)), totals) for answer in answers)

    def stability(self, columns: list[str]) -> dict[str, float]:
        names, trials = self.race.data.table.schema.names, self.race.trials_of(self.recipe)
        counts = Counter(names[j] for trial in trials for j in trial.columns.tolist())
        return {name: counts[name] / len(trials) for name in columns}


def measured(search: Search) -> Outcome:
    race, first = search.final, search.races[0]
    choice = choose(race, race.finishers, search.requirements, search.tuned)
    plain = [recipe for recipe in race.finishers if not recipe.reduces]
    baseline = choose(race, plain, replace(search.requirements, prefer="accuracy"), search.tuned) if plain else None
    gain = None if baseline is None else _gain(race, choice, baseline)
    named = [choice.recipe, choice.single, choice.vote, baseline.recipe if baseline else None]
    derived = [recipe for recipe in dict.fromkeys(named) if recipe and recipe not in race.trials]
    ranked = sorted(
        [*race.finishers, *derived], key=lambda recipe: (-round(race.draws(recipe).merit, 9), recipe != choice.recipe)
    )
    listed = {recipe: candidate(race, recipe, search.origins.get(recipe, "made from the leaders")) for recipe in ranked}
    for recipe in (*first.leaders(), *first.trials):
        if recipe not in listed:
            entry = candidate(first, recipe, search.origins[recipe])
            listed[recipe] = replace(entry, status="dropped") if entry.status == "finished" else entry
    rungs = (candidate(first, recipe, "feature count") for recipe in search.ladder if recipe in first.finishers)
    counts = list({round(rung.n_features or 0): rung for rung in rungs}.values())
    top = next(recipe for recipe in ranked if not recipe.core.is_vote)
    candidates = list(listed.values())
    return Outcome(choice.recipe, choice.single, choice.estimate, race, candidates, gain, counts, choice.vote, top)


def candidate(race: Race, recipe: Recipe, origin: str = "") -> Candidate:
    if recipe in race.failed:
        return Candidate(str(recipe), "failed", origin=origin, error=race.failed[recipe])
    folds = min(race.n_folds, len(race.trials[recipe])) if recipe in race.trials else race.n_folds
    status = "finished" if folds == race.n_folds else "dropped" if recipe in race.dropped else "unfinished"
    if not folds:
        return Candidate(str(recipe), status, origin=origin)
    found, size = race.estimate(recipe, folds), n_columns(race, recipe, folds)
    interval, seconds = found.interval, round(race.cost(recipe), 4)
    return Candidate(str(recipe), status, found.score, interval, size, seconds, len(race.data), folds, origin)


def _gain(race: Race, choice: Choice, baseline: Choice) -> Gain:
    gains = race.metric.sign * (choice.left_out - baseline.left_out)
    low, high = np.quantile(gains, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    return Gain(str(baseline.recipe), baseline.estimate.score, float(gains.mean()), (low, high))
