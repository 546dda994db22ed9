"""What a search came to."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from featwise.advisor.results import BLEND, Candidate, Gain, Member
from featwise.advisor.search import Search
from featwise.advisor.selection import WIDENING, Choice, choose
from featwise.evaluation.bootstrap import LEVEL, Estimate
from featwise.recipes.recipe import Recipe, make_step
from featwise.trials.race import Race


@dataclass(frozen=True, eq=False)
class Outcome:
    """The ``choice`` as a ``recipe``, the best ``single`` one, and the ``race`` that holds their predictions.

    The ``estimate`` is that of the choice, unless it ``is_predicted`` from past experiments.
    """

    recipe: Recipe
    single: Recipe
    choice: Choice
    estimate: Estimate
    race: Race
    candidates: list[Candidate]
    no_reduction: Gain | None = None
    feature_counts: list[Candidate] = field(default_factory=list)
    is_predicted: bool = False

    @property
    def blend(self) -> list[Member]:
        pairs = zip(self.choice.members, self.choice.weights, strict=True)
        return [Member(str(recipe), weight, self.race.estimate(recipe).score) for recipe, weight in pairs]

    @property
    def floor_reached(self) -> float | None:
        """The value of the measure that has a floor, if one has, on rows that the threshold was not fitted to."""
        metric, tested = self.race.metric, self.race.bootstrap()
        return None if metric.floor is None else metric.floored(tested.y, self.choice.judged, tested.weights)

    @property
    def chance(self) -> float:
        """The best score that can be had on the tested rows without looking at the features."""
        metric, tested, n_classes = self.race.metric, self.race.bootstrap(), self.race.data.n_classes
        if metric.floor is not None:
            return 1 - min(metric.floor, self.floor_reached or 0)
        # One row per class, weighing what the class does, scores as all the rows would.
        classes, totals = np.arange(n_classes), np.bincount(tested.y, tested.weights, n_classes)
        answers = [self.race.task.baseline(tested.y, tested.weights)]
        if metric.needs == "labels":
            answers.append(answers[0] * (metric.costs or 1))
            answers += [] if metric.positive is None else [1.0 * (classes == metric.positive)]
        scores = [metric(classes, np.tile(answer, (n_classes, 1)), totals) for answer in answers]
        return max(scores, key=lambda score: metric.sign * score)

    def stability(self, columns: list[str]) -> dict[str, float]:
        names, trials = self.race.data.table.schema.names, self.race.trials_of(self.recipe)
        counts = Counter(names[j] for trial in trials for j in trial.columns.tolist())
        return {name: counts[name] / len(trials) for name in columns}


def recipe_of(choice: Choice, race: Race) -> Recipe:
    """Return a choice as one recipe. A blend joins the race, with trials that follow from its members'."""
    if len(choice.members) == 1:
        return choice.members[0]
    settings = {"weights": choice.weights, "balanced": not race.metric.wants_likeliest}
    recipe = Recipe((make_step("blend", settings, tuple(choice.members)),))
    race.add_blend(recipe, choice.members, choice.weights)
    return recipe


def measured(search: Search) -> Outcome:
    race, first, requirements, pool = search.final, search.races[0], search.requirements, search.pool
    choice = choose(race, pool, search.policy(race, pool))
    recipe = single = recipe_of(choice, race)
    if requirements.blends:
        single = pool[race.out_of_fold(pool).merits().argmax()]
    gain = None
    if plain := [entrant for entrant in pool if not entrant.reduces]:
        baseline = choose(race, plain, search.policy(race, plain, for_size=False))
        gain = _gain(race, choice, baseline, recipe_of(baseline, race))

    ranked = sorted(race.finishers, key=lambda other: (-round(race.draws(other).merit, 9), other != recipe))
    listed = {other: candidate(race, other, search.origins.get(other, BLEND)) for other in ranked}
    for other in (*first.leaders(), *first.trials):
        if other not in listed:
            entry = candidate(first, other, search.origins[other])
            listed[other] = replace(entry, status="dropped") if entry.status == "finished" else entry
    rungs = (candidate(first, rung, "feature count") for rung in search.ladder if rung in first.finishers)
    counts = list({round(rung.n_features or 0): rung for rung in rungs}.values())
    return Outcome(recipe, single, choice, choice.estimate, race, list(listed.values()), gain, counts)


def candidate(race: Race, recipe: Recipe, origin: str = "") -> Candidate:
    if recipe in race.failed:
        return Candidate(str(recipe), "failed", origin=origin, error=race.failed[recipe])
    folds = min(race.n_folds, len(race.trials[recipe]))
    status = "finished" if folds == race.n_folds else "dropped" if recipe in race.dropped else "unfinished"
    if not folds:
        return Candidate(str(recipe), status, origin=origin)
    found, size = race.estimate(recipe, folds), race.n_columns(recipe, folds)
    seconds = round(race.cost(recipe), 4)
    return Candidate(str(recipe), status, found.score, found.interval, size, seconds, len(race.data), folds, origin)


def _gain(race: Race, choice: Choice, baseline: Choice, recipe: Recipe) -> Gain:
    gains = race.metric.sign * (choice.draws.scores - baseline.draws.scores)
    low, high = np.quantile(gains, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    gain = Estimate(float(gains.mean()), low, high).widened(WIDENING, (-np.inf, np.inf))
    return Gain(str(recipe), baseline.estimate.score, gain.score, gain.interval)
