"""The stages of the search: the shortlist, feature counts, and then more rows or inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.ladder import best_selector, few_columns, ladder
from featwise.advisor.prior import Prior
from featwise.advisor.problem import Problem
from featwise.advisor.selection import Policy, best_by, blending, least_of_the_close
from featwise.advisor.shortlist import shortlist
from featwise.errors import InputError, warn
from featwise.evaluation.out_of_fold import OutOfFold
from featwise.interrupts import unwrapping_interrupts
from featwise.recipes.recipe import Recipe
from featwise.trials.cross_validation import CrossValidator
from featwise.trials.race import Clock, Progress, Race
from featwise.trials.workers import Workers

FIRST_ROWS = 4000
_GROWTH = 4
_ENOUGH_ROWS = 250_000
"""More rows than this would hardly narrow the interval."""
_SECONDS = 7.0
"""Estimated seconds of trials, on one thread, for a table of up to ``_USUAL_CELLS``. Larger ones get more."""
_USUAL_CELLS = 100_000
_MOST_SECONDS = 40.0


@dataclass(eq=False)
class Search:
    """One table's search. ``races`` holds one race per sample size, and ``origins`` why each recipe ran."""

    problem: Problem
    workers: Workers
    clock: Clock
    budget: float | None = None
    progress: Progress | None = None
    races: list[Race] = field(default_factory=list)
    origins: dict[Recipe, str] = field(default_factory=dict)
    ladder: list[Recipe] = field(default_factory=list)
    _shares: dict[Recipe, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.data, self.requirements = self.problem.data, self.problem.requirements

    @property
    def seconds(self) -> float:
        """What the search may cost by estimate. The clock only ever cuts it short."""
        if self.budget is not None:
            return 0.7 * self.budget
        rows, width = self.data.table.shape
        cells = 10 * self.data.table.values.nnz if self.data.table.is_sparse else rows * width
        return float(min(_MOST_SECONDS, _SECONDS * max(1, cells / _USUAL_CELLS) ** 0.3))

    @property
    def final(self) -> Race:
        """The race on the most rows that got through its folds."""
        whole = [
            race
            for race in self.races[1:]
            if race.n_folds == len(race.validator.folds) and len(race.finishers) == len(race.trials)
        ]
        return whole[-1] if whole else self.races[0]

    @property
    def _tall(self) -> bool:
        return len(self.data) > 1.5 * FIRST_ROWS

    @cached_property
    def _adapter(self) -> RecipeAdapter:
        race = self.races[0]
        return RecipeAdapter(self.requirements, race.data, len(race.validator.folds[-1][0]), len(self.data))

    @property
    def _per_fit(self) -> float:
        """The estimated seconds that the first race may spend on each fold."""
        n_folds = len(self.races[0].validator.folds)
        return (self.seconds / 2 if self._tall else self.seconds) / (n_folds * (2.5 if self._nests else 1))

    @property
    def _nests(self) -> bool:
        return self.problem.splitting.nests(self.races[0].data, list(self.races[0].validator.folds))

    @property
    def pool(self) -> list[Recipe]:
        """The finishers from which the advice is chosen."""
        return self._pool_of(self.final)

    def _pool_of(self, race: Race) -> list[Recipe]:
        """The feature counts were picked by the race's own results, so they compete only where few are wanted."""
        wants_few = self.requirements.prefer == "small" or self.requirements.max_features is not None
        finishers = [recipe for recipe in race.finishers if recipe in self.origins]
        return [recipe for recipe in finishers if wants_few or self.origins[recipe] != "feature count"] or finishers

    def policy(self, race: Race, entrants: Sequence[Recipe], *, for_size: bool = True) -> Policy:
        """Return the way of choosing that the requirements ask for. A recipe without facts expects a usual share."""
        prefer = self.requirements.prefer
        if self.requirements.blends:
            return blending(np.array([self._shares.get(recipe, 1.0) for recipe in entrants]))
        if not for_size or prefer not in ("small", "fast"):
            return best_by(OutOfFold.merits)
        sizes = [race.n_columns(recipe) if prefer == "small" else race.cost(recipe) for recipe in entrants]
        best = max(entrants, key=lambda recipe: race.draws(recipe).merit)
        return least_of_the_close(np.array(sizes), race.estimate(best).standard_error)

    def shortlist(self, prior: Prior) -> dict[Recipe, str]:
        return shortlist(prior, self._adapter, 0.9 * self._per_fit)

    def run(self, prior: Prior) -> None:
        race = self._race(FIRST_ROWS if self._tall else len(self.data))
        try:
            with unwrapping_interrupts():
                self._stages(race, prior)
        except KeyboardInterrupt:
            if not race.has_results:
                raise
            self.clock.stopped = "interrupt"
            race.settle()
        self.races[-1].validator.release()
        if len(set(race.failed.values())) > 1:  # The advice quotes only one failure, and these have a remedy.
            for error in sorted(race.lacking):
                warn(error)

    def _stages(self, race: Race, prior: Prior) -> None:
        adapter, per_fit = self._adapter, self._per_fit
        self.origins = self.shortlist(prior)
        if not self.origins:
            raise InputError("Your rules leave no recipe to try. See `featwise rules list`.")
        expected = zip(prior.forecast.recipes, prior.shares.tolist(), strict=True)
        self._shares = {adapter(recipe): share for recipe, share in expected if self.requirements.blends}
        first = next(iter(self.origins))
        entrants = sorted(self.origins, key=adapter.cost) if self.budget else list(self.origins)
        race.run("Racing the shortlist", entrants, [first, *map(adapter, self.requirements.candidates)])
        race.require_finishers()
        self._count_features(race, prior, adapter, 0.1 * per_fit)
        if self._tall:
            self._grow(race)
            self._race_on_all_rows()
        elif self._nests and len(self.pool) > 1:
            race.run_inner("Checking the choice", self.pool)

    def _race(self, rows: int) -> Race:
        for race in self.races:
            race.validator.release()
        sample, folds = self.problem.splitting.sample(self.data, rows)
        validator = CrossValidator(sample, folds, self.problem.splitting.seed)
        self.races.append(Race(validator, self.requirements.metric, self.workers, self.clock, self.progress))
        return self.races[-1]

    def _enter(self, race: Race, recipes: list[Recipe], *, spare: bool) -> None:
        self.origins |= {recipe: "feature count" for recipe in recipes if recipe not in self.origins}
        race.run("Counting features", recipes, recipes if spare else ())

    def _count_features(self, race: Race, prior: Prior, adapter: RecipeAdapter, seconds: float) -> None:
        """Try the best selector at rising counts, with the best classifier that is quick enough."""
        leaders, small = race.leaders(), self.requirements.prefer == "small"
        selector = best_selector(leaders)
        classifiers = list(dict.fromkeys(recipe.steps[-1] for recipe in leaders))
        ladders = [ladder(selector, classifier, adapter, small) for classifier in classifiers]
        prices = [
            sum(
                adapter.cost(Recipe(r.steps[1:]))
                * min(1, (r.steps[0].count or 1e9) / adapter.data.table.schema.width) ** 0.5
                for r in rungs
            )
            for rungs in ladders
        ]
        limit = max(min(prices), seconds * (12 if small else 1))
        at = next(i for i, price in enumerate(prices) if price <= limit)
        self.ladder = [recipe for recipe in ladders[at] if not prior.banned(recipe)]
        self._enter(race, self.ladder, spare=True)
        if small:
            self._enter(race, [recipe for recipe in few_columns(adapter) if not prior.banned(recipe)], spare=False)

    def _grow(self, race: Race) -> None:
        """Race the leaders again on more and more rows, while that is affordable."""
        seconds = self.seconds
        while len(race.data) < min(len(self.data), _ENOUGH_ROWS) and not self.clock.is_up():
            wanted = self._worth_growing(race)
            rows = _GROWTH * len(race.data)
            race = self._race(len(self.data) if len(self.data) < 1.5 * rows else rows)
            entrants = []
            for recipe in dict.fromkeys(wanted):
                if (price := race.cost(recipe) * race.n_folds) <= seconds:
                    entrants.append(recipe)
                    seconds -= price
            if wanted[0] not in entrants:
                self.races.pop()
                return
            race.run(f"Racing the leaders on {len(race.data):,} rows", entrants, entrants)
            if race is not self.final:
                return

    def _race_on_all_rows(self) -> None:
        """Fit a tuned threshold at the full size, whatever that costs. One from a sample does not carry over to it."""
        race = self.final
        if not self.requirements.metric.tunes_threshold or len(race.data) == len(self.data) or self.clock.is_up():
            return
        members = self._chosen(race)
        self._race(len(self.data)).run(f"Setting the threshold on {len(self.data):,} rows", members, members)

    def _chosen(self, race: Race) -> list[Recipe]:
        """Return the members that the advice would have if this race were the last."""
        pool = self._pool_of(race)
        members, _ = self.policy(race, pool)(race.out_of_fold(pool))
        return [pool[member] for member in members]

    def _worth_growing(self, race: Race) -> list[Recipe]:
        """Return the choice so far, the leader, the best without reduction, the user's, and some kinds' best."""
        pool = self._pool_of(race)
        leaders = [recipe for recipe in race.leaders() if recipe in pool]
        wanted = self._chosen(race) + leaders[:1]
        wanted += [recipe for recipe in leaders if not recipe.reduces][:1]
        wanted += [recipe for recipe in leaders if recipe in map(self._adapter, self.requirements.candidates)]
        best_of_kind = {recipe.steps[-1].key: recipe for recipe in reversed(leaders)}
        return wanted + sorted(best_of_kind.values(), key=leaders.index)[:3]
