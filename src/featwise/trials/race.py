"""Trying recipes on shared folds, and dropping the clear losers on the way."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.evaluation.blending import blend_shares
from featwise.evaluation.bootstrap import Bootstrap, Draws, Estimate
from featwise.evaluation.calibration import class_shares
from featwise.evaluation.metrics import Metric
from featwise.evaluation.out_of_fold import OutOfFold
from featwise.evaluation.splits import stratified_folds
from featwise.evaluation.task import task_of
from featwise.kernels.threads import single_threaded
from featwise.methods.cost import Size
from featwise.operations.pooling import pooled
from featwise.recipes.recipe import Recipe
from featwise.recipes.sizing import cost
from featwise.trials.cluster import ClusterLost
from featwise.trials.cross_validation import CrossValidator, Trial
from featwise.trials.workers import Workers

Progress = Callable[[str, int, int], None]
"""Told the stage, the work done in it, and its total."""

_ROWS_TO_JUDGE = 150
_CHEAP_SECONDS = 0.03
"""Dropping a candidate favours those that were lucky so far, so cheap ones always finish."""
_SURE = 1.645
"""So many standard errors behind is clearly behind."""
_NO_SHARE = 0.02
_NESTED_FOLDS = 5


@dataclass
class Clock:
    """Whether a run must end now, and why: it is past its ``deadline``, was interrupted, or lost its cluster."""

    deadline: float = np.inf
    stopped: str | None = None
    has_results: bool = False
    """Whether any race of the run has a result, which the loss of a cluster must not discard."""

    @staticmethod
    def lasting(seconds: float | None) -> "Clock":
        return Clock(np.inf if seconds is None else time.monotonic() + seconds)

    def is_up(self) -> bool:
        if self.stopped is None and time.monotonic() > self.deadline:
            self.stopped = "budget"
        return self.stopped is not None


class Race:
    """The trials of every recipe entered so far. Recipes are only ever compared on the same folds."""

    def __init__(
        self,
        validator: CrossValidator,
        metric: Metric,
        workers: Workers,
        clock: Clock | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.validator, self.data, self.metric = validator, validator.data, metric
        self.task = task_of(self.data)
        self.shares = class_shares(self.data.y, self.data.weights, self.data.n_classes)
        self._inner: Race | None = None
        self._pairs: list[tuple[int, int]] = []
        self.trials: dict[Recipe, list[Trial]] = {}
        self.failed: dict[Recipe, str] = {}
        self.lacking: set[str] = set()
        """The errors among those of ``failed`` that are about a missing library."""
        self.dropped: set[Recipe] = set()
        self.n_folds = len(validator.folds)
        """How many folds make a finisher: all, unless the race was cut short before anyone had them."""
        self._workers, self.clock, self._progress = workers, clock or Clock(), progress
        self.training_size = replace(Size.of(self.data), rows=len(validator.folds[-1][0]))
        self._bootstraps: dict[int, Bootstrap] = {}
        self._draws: dict[tuple[Recipe, int], Draws] = {}

    @property
    def finishers(self) -> list[Recipe]:
        return [r for r, trials in self.trials.items() if len(trials) >= self.n_folds and r not in self.failed]

    def require_finishers(self) -> None:
        if not self.finishers:
            recipe, error = next(iter(self.failed.items()))
            raise InputError(f"Every recipe failed. {recipe} said: {error}")

    def leaders(self) -> list[Recipe]:
        """Return the finishers by their merits, best first; of equals, the one entered first."""
        finishers = self.finishers
        merits = self.out_of_fold(finishers).merits() if finishers else np.empty(0)
        return [finishers[i] for i in np.argsort(-merits, kind="stable")]

    def cost(self, recipe: Recipe) -> float:
        """Return the estimated seconds of one of a recipe's trials."""
        return cost(recipe, self.training_size)

    def run(self, stage: str, recipes: Iterable[Recipe], spared: Sequence[Recipe] = ()) -> None:
        """Take recipes through the folds. Those in ``spared`` finish even if they are losing."""
        running = [r for r in dict.fromkeys(recipes) if r not in self.failed and r not in self.finishers]
        self.dropped -= set(running)
        done, total = 0, len(running) * self.n_folds
        for first in range(0, self.n_folds, 2):  # Two folds at a time keep two threads off the same shared step.
            end = min(first + 2, self.n_folds)
            jobs = [(f, r) for r in running for f in range(max(first, len(self.trials.setdefault(r, []))), end)]
            try:
                self._collect(stage, jobs, done, total)
            except ClusterLost as error:
                if not self.clock.has_results:
                    raise
                warn(f"{error} The results come from the trials that had finished.")
                self.clock.stopped, self._workers = "cluster", Workers(self._workers.n_jobs)
                self._collect(stage, jobs, done, total)  # A later race that has no trial yet gets its one here.
            if self.clock.stopped:
                self.settle()
                return
            running = [r for r in running if r not in self.failed]
            self.dropped |= self._losers([r for r in running if r not in spared], end)
            running = [r for r in running if r not in self.dropped]
            done = total - len(running) * (self.n_folds - end)

    def _collect(self, stage: str, jobs: list[tuple[int, Recipe]], done: int, total: int) -> None:
        if self._out_of_time():
            return
        results = self._workers.run(self.validator, jobs, self.clock.deadline, self._out_of_time)
        with warnings.catch_warnings(action="ignore"), closing(results):
            for count, ((_, recipe), trial) in enumerate(zip(jobs, results, strict=False), 1):
                if trial.error:
                    self.failed[recipe] = trial.error
                    if trial.lacks_library:
                        self.lacking.add(trial.error)
                elif recipe not in self.failed:
                    self.trials[recipe].append(trial)
                    self.clock.has_results = True
                if self._progress:
                    self._progress(stage, done + count, total)
                if self._out_of_time():
                    return

    @property
    def has_results(self) -> bool:
        return any(trials and r not in self.failed for r, trials in self.trials.items())

    def _out_of_time(self) -> bool:
        """There must be some result to return, however small the budget."""
        return self.has_results and self.clock.is_up()

    def settle(self) -> None:
        """After a cut that left no finishers, compare on as many folds as half of the remaining recipes have."""
        if not self.finishers:
            counts = sorted(len(trials) for r, trials in self.trials.items() if trials and r not in self.failed)
            self.n_folds = counts[len(counts) // 2] if counts else self.n_folds

    def _losers(self, running: list[Recipe], n_folds: int) -> set[Recipe]:
        """Return the costly recipes that are clearly behind the leader, and have no share in a blend so far."""
        costly = [recipe for recipe in running if self.cost(recipe) >= _CHEAP_SECONDS]
        if n_folds == self.n_folds or not costly or len(np.unique(self.rows(n_folds))) < _ROWS_TO_JUDGE:
            return set()
        rivals = [r for r, trials in self.trials.items() if len(trials) >= n_folds and r not in self.failed]
        found = self.out_of_fold(rivals, n_folds)
        with single_threaded():
            leader = int(found.merits().argmax())
            shares = blend_shares(found.loss, found.calibrated.margins, np.ones(len(rivals)))

        def is_behind(recipe: Recipe) -> bool:
            if self.metric.needs == "ranking":
                gaps = self.draws(rivals[leader], n_folds).drawn - self.draws(recipe, n_folds).drawn
                return bool(gaps.mean() > _SURE * gaps.std())
            gaps = found.calibrated.losses[rivals.index(recipe)] - found.calibrated.losses[leader]
            return bool(gaps.sum() > _SURE * gaps.std() * np.sqrt(len(gaps)))

        return {recipe for recipe in costly if shares[rivals.index(recipe)] < _NO_SHARE and is_behind(recipe)}

    def run_inner(self, stage: str, recipes: Sequence[Recipe]) -> None:
        """Fit the recipes without each pair of folds too, for a choice that is fully nested.

        The predictions for the other folds come from models that learned from a fold's rows. On a small table, a choice
        that is made on those is therefore lucky on that fold too.
        """
        self._pairs = list(combinations(range(self.n_folds), 2))
        tests = [np.concatenate([self.validator.folds[fold][1] for fold in pair]) for pair in self._pairs]
        folds = [(np.setdiff1d(np.arange(len(self.data)), test), test) for test in tests]
        self.validator.release()
        validator = CrossValidator(self.data, folds, self.validator.seed)
        self._inner = Race(validator, self.metric, self._workers, self.clock, self._progress)
        if not self.clock.is_up():
            self._inner.run(stage, recipes, spared=recipes)
        validator.release()

    def nested(self, recipes: Sequence[Recipe]) -> Iterator[tuple[OutOfFold, Array]]:
        """Yield the predictions to choose on, and the positions of those that the choice is then tested on."""
        found, rows, inner = self.out_of_fold(recipes), self.rows(), self._inner
        if inner is None or any(len(inner.trials.get(recipe, ())) < len(self._pairs) for recipe in recipes):
            units = rows if self.data.groups is None else self.data.groups[rows]
            units = units if len(np.unique(units)) > 1 else np.arange(len(rows))
            for known, part in stratified_folds(found.y, units, _NESTED_FOLDS, self.validator.seed):
                yield found.rows(known if found.weights[known].any() else np.arange(len(rows))), part
            return
        paired, inner_rows = inner.out_of_fold(recipes), inner.rows()
        pair_of = np.repeat(self._pairs, [len(test) for _, test in inner.validator.folds], axis=0)
        for fold, (_, test) in enumerate(self.validator.folds):
            known = (pair_of == fold).any(axis=1) & ~np.isin(inner_rows, test)
            yield paired.rows(np.flatnonzero(known)), np.flatnonzero(np.isin(rows, test))

    def rows(self, n_folds: int | None = None) -> Array:
        """Return the row behind each out-of-fold prediction."""
        return np.concatenate([test for _, test in self.validator.folds[: n_folds or self.n_folds]])

    def trials_of(self, recipe: Recipe, n_folds: int | None = None) -> list[Trial]:
        return self.trials[recipe][: n_folds or self.n_folds]

    def n_columns(self, recipe: Recipe, n_folds: int | None = None) -> float:
        """Return how many input columns a recipe needed, on average over the folds."""
        return float(np.mean([len(trial.columns) for trial in self.trials_of(recipe, n_folds)]))

    def add_blend(self, blend: Recipe, members: Sequence[Recipe], weights: Sequence[float]) -> None:
        """Enter a blend of finishers, whose trials follow from theirs without a fit."""
        self.trials[blend] = []
        for trials in zip(*map(self.trials_of, members), strict=True):
            probabilities = pooled([trial.probabilities for trial in trials], np.array(weights), self.shares)
            columns = np.unique(np.concatenate([trial.columns for trial in trials]))
            self.trials[blend].append(Trial(probabilities, np.ones(len(self.shares)), columns))

    def out_of_fold(self, recipes: Sequence[Recipe], n_folds: int | None = None) -> OutOfFold:
        """Return the recipes' probabilities for the tested rows."""
        rows, trials = self.rows(n_folds), [self.trials_of(recipe, n_folds) for recipe in recipes]
        weights = np.ones(len(rows)) if self.data.weights is None else self.data.weights[rows]
        probabilities = [np.vstack([trial.probabilities for trial in own]) for own in trials]
        deciding = [i for i, recipe in enumerate(recipes) if self._decides(recipe)]
        own_factors = {i: np.mean([trial.factors for trial in trials[i]], axis=0) for i in deciding}
        return OutOfFold(self.metric, self.data.y[rows], weights, self.shares, probabilities, own_factors)

    def _decides(self, recipe: Recipe) -> bool:
        """Tell whether a recipe states a decision of its own that is not the metric's.

        That is a threshold, or ``balanced`` the other way round. A cost or a tuned threshold overrules ``balanced``.
        """
        last = recipe.steps[-1]
        if last.entry.method.sets_threshold:
            return True
        if self.metric.wants_likeliest:
            balances = len(set(self.trials[recipe][0].factors)) > 1
            return balances and last.entry.prototype is None
        return self.metric.balances_classes and not self.metric.costs and last.parameters.get("balanced") is False

    def bootstrap(self, n_folds: int | None = None) -> Bootstrap:
        n_folds = n_folds or self.n_folds
        if n_folds not in self._bootstraps:
            self._bootstraps[n_folds] = Bootstrap(self.data, self.rows(n_folds), self.metric, self.validator.seed)
        return self._bootstraps[n_folds]

    def draws(self, recipe: Recipe, n_folds: int | None = None) -> Draws:
        """Score a recipe under the decision rule that is fitted to its predictions."""
        key = recipe, n_folds or self.n_folds
        if key not in self._draws:
            self._draws[key] = self.bootstrap(key[1]).draws(self.out_of_fold([recipe], key[1]).judged())
        return self._draws[key]

    def estimate(self, recipe: Recipe, n_folds: int | None = None) -> Estimate:
        """Return a recipe's cross-validated score, which is too good if it was picked for being high."""
        return self.bootstrap(n_folds).estimate(self.draws(recipe, n_folds).scores)
