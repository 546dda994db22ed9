"""Selection by searching the subsets of the columns, whatever the criterion."""

import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.base import Seed, check_choice, check_number, estimator
from featwise.methods.select.criteria.base import Criterion, Subset
from featwise.methods.select.search.checkpoint import Checkpoint
from featwise.methods.select.search.run import SEARCHES, Settings, default_budget, open_space, run
from featwise.methods.select.search.space import GAIN, Halt, OutOfEvaluations, Space
from featwise.methods.select.weighted import WeightedSelector
from featwise.methods.selector import Request
from featwise.operations.base import Operation
from featwise.table import Labelled, Table

_FREE_TO_CHANGE = ("callback", "checkpoint", "max_evaluations", "n_jobs", "incremental", "cv", "keep", "feature_groups")
"""Parameters that a checkpoint does not record: they change no score, or their effect is recorded with the data."""


@dataclass(frozen=True)
class Progress:
    """What a search tells its ``callback``. ``features`` and ``score`` are those of the best subset so far."""

    n_evaluations: int
    seconds: float
    features: tuple[str, ...]
    score: float


@estimator
class SearchSelector(WeightedSelector):
    """A selector that runs any search on the criterion that a subclass supplies.

    Parameters
    ----------
    max_evaluations : how many subsets may be scored; a search that reaches it stops with its best and a warning
    patience, compound : best first ends after so many fruitless expansions, and tries its best moves together
    n_iterations : annealing's steps (default 1,000) or the genetic search's generations (default 30)
    population_size : the genetic search's subsets per generation
    callback : called with a ``Progress`` after each block of scores; if it returns ``True`` the search stops
    checkpoint : a file in which scores are kept, and from which the same search resumes

    Attributes
    ----------
    score_ : the criterion for the chosen subset. It is optimistic, since the subset was chosen for it
    n_evaluations_ : how many subsets were scored
    finished_ : false if an interrupt, the callback or ``max_evaluations`` ended the search
    """

    _: KW_ONLY
    search: str = "forward"
    max_evaluations: int | None = None
    patience: int = 5
    compound: bool = True
    n_iterations: int | None = None
    population_size: int = 30
    callback: Callable[[Progress], Any] | None = None
    checkpoint: Any = None
    random_state: Seed = 0

    def _criterion(self, data: Labelled, unit_of: Array, seed: int) -> Criterion:
        raise NotImplementedError

    def _learn(self, data: Labelled) -> Operation:
        self._interrupted = False
        self.operation_ = super()._learn(data)
        if self._interrupted:  # Swallowing it would let a pipeline or a grid search carry on with half a result.
            raise KeyboardInterrupt("The selector keeps the best subset found so far.")
        return self.operation_

    def _select(self, data: Labelled, request: Request) -> Array:
        self._check()
        data = replace(data, table=Table(data.table.dense(), data.table.schema))
        rng = np.random.default_rng(self._seed)
        seed = self._seed
        criterion = self._criterion(data, request.unit_of, seed)
        space = open_space(criterion, request, self.max_evaluations or default_budget(self.search))
        self._unit_of, self.finished_ = request.unit_of, False
        checkpoint = None if self.checkpoint is None else self._resume(space, request)
        space.report = self._reporter(space, checkpoint)
        try:
            stop_early = isinstance(self.n_features_to_select, str)
            settings = Settings(stop_early, self.patience, self.compound, self.n_iterations, self.population_size, rng)
            run(self.search, space, settings)
            self.finished_ = True
        except OutOfEvaluations:
            warn(f"The search stopped at max_evaluations, {space.budget:,}, with the best subset that it had found.")
        except Halt:
            pass
        except KeyboardInterrupt:
            if space.answer() is None:
                raise
            self._interrupted = True
        finally:
            if checkpoint is not None:
                self._save(space, checkpoint)
        return self._conclude(space)

    def _check(self) -> None:
        check_choice("search", self.search, SEARCHES)
        check_number("patience", self.patience, 1, whole=True)
        check_number("population_size", self.population_size, 3, 100_000, whole=True)
        for name, least in (("max_evaluations", 1), ("n_iterations", 1)):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), least, whole=True)
        if self.callback is not None and not callable(self.callback):
            raise InputError(f"callback must be a function of one argument, not {self.callback!r}.")

    def _resume(self, space: Space, request: Request) -> Checkpoint:
        data = space.criterion.data
        folds = [rows for fold in getattr(space.criterion, "folds", ()) for rows in fold]
        arrays = data.table.values, data.table.schema.levels, data.y, data.weights, data.groups
        settings = {k: v for k, v in self.get_params().items() if k.split("__")[-1] not in _FREE_TO_CHANGE}
        checkpoint = Checkpoint(self.checkpoint, [*arrays, request.unit_of, request.kept, *folds], settings)
        space.known = checkpoint.load()
        if not space.agrees():  # A function is recorded only by its name, and its body may have changed.
            raise checkpoint.refusal("holds scores that the criterion no longer gives")
        return checkpoint

    def _save(self, space: Space, checkpoint: Checkpoint) -> None:
        best = space.answer()
        checkpoint.save(space.known, {"features": self._names(best.subset), "score": best.score} if best else {})

    def _reporter(self, space: Space, checkpoint: Checkpoint | None) -> Callable[[], None]:
        start = time.monotonic()

        def report() -> None:
            if checkpoint is not None and checkpoint.due:
                self._save(space, checkpoint)
            if self.callback is not None and self.callback(self._progress(space, time.monotonic() - start)) is True:
                raise Halt

        return report

    def _progress(self, space: Space, seconds: float) -> Progress:
        best = space.answer()
        features, score = ((), np.nan) if best is None else (self._names(best.subset), best.score)
        return Progress(space.n_evaluations, seconds, features, score)

    def _conclude(self, space: Space) -> Array:
        best, failure = space.answer(), space.criterion.failure
        reason = "the score is not a number" if failure is None else f"{type(failure).__name__}: {failure}"
        if best is None or (self.finished_ and space.best is None):
            raise InputError(f"No subset of the features could be scored ({reason})") from failure
        scores = np.array(list(space.known.values()))
        if failed := int(np.isinf(scores).sum()):
            warn(f"{failed:,} of {len(scores):,} subsets could not be scored and were passed over ({reason})")
        if space.best is None:
            warn(f"The search ended before it reached n_features_to_select, with {best.size}.")
        if len(scores) > 1 and not failed and np.ptp(scores) <= GAIN:
            warn(f"All {len(scores):,} subsets tie at {best.score:.3g}, so the choice among them is arbitrary.")
        elif best.score <= space.baseline + GAIN:
            warn(f"No subset scores better than no features at all, {space.baseline:.3g}. The choice means little.")
        self.score_, self.n_evaluations_ = best.score, space.n_evaluations
        chosen = best.subset
        self._steps = space.path + [(best, space.n_evaluations)] * all(s.subset != chosen for s, _ in space.path)
        self._chosen = chosen
        return np.array(sorted(chosen), np.intp)

    def _names(self, units: Subset) -> tuple[str, ...]:
        names = self.schema_.names
        return tuple(names[j] for j in np.flatnonzero(np.isin(self._unit_of, list(units))).tolist())

    @property
    def path_(self) -> pd.DataFrame:
        """A row for each subset that the search moved to, in order."""
        check_is_fitted(self)
        rows, previous = [], None
        for step, n_evaluations in self._steps:
            subset = step.subset
            previous = subset if previous is None else previous
            names = map(self._names, (subset - previous, previous - subset, subset))
            scores = (value if value > -np.inf else np.nan for value in (step.score, step.objective))
            rows.append((*names, step.size, *scores, n_evaluations, subset == self._chosen))
            previous = subset
        columns = ["added", "removed", "features", "n_features", "score", "objective", "n_evaluations", "chosen"]
        return pd.DataFrame(rows, columns=columns).rename_axis("step")
