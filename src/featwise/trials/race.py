"""Trying recipes on shared folds, and dropping the clear losers on the way."""

import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.evaluation.bootstrap import Bootstrap, Draws, Estimate
from featwise.evaluation.metrics import Metric
from featwise.evaluation.task import task_of
from featwise.methods.cost import Size
from featwise.operations.base import Operation
from featwise.recipes.recipe import Recipe
from featwise.recipes.sizing import cost
from featwise.table import Schema, Table
from featwise.trials.cluster import ClusterLost
from featwise.trials.cross_validation import CrossValidator, Trial, adjustments_of, combined
from featwise.trials.workers import Workers

Progress = Callable[[str, int, int], None]
"""Told the stage, the work done in it, and its total."""

_ROWS_TO_JUDGE = 150
_CHEAP_SECONDS = 0.03
"""Dropping a candidate favours those that were lucky so far, so cheap ones always finish."""
_SURE = 0.95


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
        """Return the finishers, best first; of equals, the one entered first."""
        return sorted(self.finishers, key=lambda recipe: -round(self.draws(recipe).merit, 9))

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
            self.dropped |= {r for r in running if r not in spared and self._is_losing(r, end)}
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

    def _is_losing(self, recipe: Recipe, n_folds: int) -> bool:
        if n_folds == self.n_folds or self.cost(recipe) < _CHEAP_SECONDS:
            return False
        if len(np.unique(self.rows(n_folds))) < _ROWS_TO_JUDGE:
            return False
        rivals = [r for r, trials in self.trials.items() if len(trials) >= n_folds and r not in self.failed]
        leader = max((self.draws(rival, n_folds) for rival in rivals), key=lambda draws: draws.merit)
        return bool((self.draws(recipe, n_folds).drawn < leader.drawn).mean() >= _SURE)

    def rows(self, n_folds: int | None = None) -> Array:
        """Return the row behind each out-of-fold prediction."""
        return np.concatenate([test for _, test in self.validator.folds[: n_folds or self.n_folds]])

    def trials_of(self, recipe: Recipe, n_folds: int | None = None) -> list[Trial]:
        """Return the trials of a recipe that ran, or of a vote or threshold of such."""
        if recipe not in self.trials and recipe.members:
            folds = zip(*(self.trials_of(member, n_folds) for member in recipe.members), strict=True)
            adjustments = adjustments_of(recipe, self.data)
            return [combined(trials, adjustments) for trials in folds]
        return self.trials[recipe][: n_folds or self.n_folds]

    def scores(self, recipe: Recipe, n_folds: int | None = None) -> Array:
        """Return a recipe's out-of-fold class scores."""
        return np.vstack([trial.scores for trial in self.trials_of(recipe, n_folds)])

    def bootstrap(self, n_folds: int | None = None) -> Bootstrap:
        n_folds = n_folds or self.n_folds
        if n_folds not in self._bootstraps:
            self._bootstraps[n_folds] = Bootstrap(self.data, self.rows(n_folds), self.metric, self.validator.seed)
        return self._bootstraps[n_folds]

    def draws(self, recipe: Recipe, n_folds: int | None = None) -> Draws:
        key = recipe, n_folds or self.n_folds
        if key not in self._draws:
            self._draws[key] = self.bootstrap(key[1]).draws(self.judged(*key))
        return self._draws[key]

    def estimate(self, recipe: Recipe, n_folds: int | None = None) -> Estimate:
        """Return a recipe's cross-validated score, which is too good if it was picked for being high."""
        return self.bootstrap(n_folds).estimate(self.draws(recipe, n_folds).left_out)

    def left_out_scores(self, recipes: Sequence[Recipe], picks: Array) -> Array:
        """Score the recipe that each draw picked on the rows that it left out. Their mean is the corrected score."""
        return np.array([self.draws(recipes[pick]).left_out[draw] for draw, pick in enumerate(picks)])

    def calibration(self, recipe: Recipe) -> Operation:
        """Return what turns a recipe's scores into probabilities, learned from its out-of-fold scores."""
        bootstrap = self.bootstrap()
        return self.task.calibration(bootstrap.y, self.scores(recipe), bootstrap.weights)

    def judged(self, recipe: Recipe, n_folds: int | None = None) -> Array:
        """Return the scores that the metric sees. For probabilities, each half of the rows calibrates the other."""
        scores = self.scores(recipe, n_folds)
        if self.metric.needs != "probabilities":
            return scores
        bootstrap, rows = self.bootstrap(n_folds), self.rows(n_folds)
        units = rows if self.data.groups is None else self.data.groups[rows]
        half = np.random.default_rng(0).permutation(units.max() + 1)[units] % 2 == 0
        result = scores.copy()
        for part in (half, ~half) if 0 < half.sum() < len(half) else ():
            calibrate = self.task.calibration(bootstrap.y[~part], scores[~part], bootstrap.weights[~part])
            result[part] = calibrate.compute(Table(scores[part], Schema(scores.shape[1])))
        return result
