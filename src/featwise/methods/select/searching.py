"""Selection by searching the subsets of the columns, whatever the criterion."""

import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from os import PathLike

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.base import Seed, check_choice, check_number, estimator
from featwise.methods.select.criteria.base import Criterion, Subset
from featwise.methods.select.search.best_first import best_first
from featwise.methods.select.search.checkpoint import Checkpoint
from featwise.methods.select.search.complete import branch_and_bound, exhaustive
from featwise.methods.select.search.sequential import sequential
from featwise.methods.select.search.state import GAIN, OutOfEvaluations, SearchState, StopSearch
from featwise.methods.select.search.stochastic import annealing, genetic
from featwise.methods.selector import Request, Selector, TakesGroups
from featwise.operations.base import Operation
from featwise.table import Labelled, Table

_SEQUENTIAL = ("forward", "backward", "floating", "floating_backward")
_EXPONENTIAL = ("exhaustive", "branch_and_bound")
SEARCHES = (*_SEQUENTIAL, "best_first", "best_first_backward", *_EXPONENTIAL, "annealing", "genetic")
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
class SearchSelector(TakesGroups, Selector):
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
    callback: Callable[[Progress], object] | None = None
    checkpoint: str | PathLike[str] | None = None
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
        dense = data.with_table(Table(data.table.dense(), data.table.schema))
        criterion = self._criterion(dense, request.unit_of, self._seed)
        budget = self.max_evaluations or (100_000 if self.search in _EXPONENTIAL else 1_000_000)
        state = SearchState(criterion, request, budget)
        self._unit_of, self.finished_ = request.unit_of, False
        checkpoint = None if self.checkpoint is None else self._resume(state, request)
        state.report = self._reporter(state, checkpoint)
        try:
            self._run(state)
            self.finished_ = True
        except OutOfEvaluations:
            warn(f"The search stopped at max_evaluations, {state.budget:,}, with the best subset that it had found.")
        except StopSearch:
            pass
        except KeyboardInterrupt:
            if state.answer() is None:
                raise
            self._interrupted = True
        finally:
            if checkpoint is not None:
                self._save(state, checkpoint)
        return self._conclude(state)

    def _run(self, state: SearchState) -> None:
        forward, stop_early = "backward" not in self.search, isinstance(self.n_features_to_select, str)
        if state.most == len(state.kept) or state.least == len(state.full):  # There is nothing to choose.
            state.visit(state.of([state.kept if state.most == len(state.kept) else state.full])[0])
        elif self.search in _SEQUENTIAL:
            sequential(state, forward=forward, floating="floating" in self.search, stop_early=stop_early)
        elif self.search == "exhaustive":
            exhaustive(state)
        elif self.search == "branch_and_bound":
            branch_and_bound(state, stop_early=stop_early)
        elif self.search == "annealing":
            annealing(state, self.n_iterations or 1000, np.random.default_rng(self._seed))
        elif self.search == "genetic":
            genetic(state, self.n_iterations or 30, self.population_size, np.random.default_rng(self._seed))
        else:
            best_first(state, forward=forward, patience=self.patience, compound=self.compound)

    def _check(self) -> None:
        check_choice("search", self.search, SEARCHES)
        check_number("patience", self.patience, 1, whole=True)
        check_number("population_size", self.population_size, 3, 100_000, whole=True)
        for name in ("max_evaluations", "n_iterations"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), 1, whole=True)
        if self.callback is not None and not callable(self.callback):
            raise InputError(f"callback must be a function of one argument, not {self.callback!r}.")

    def _resume(self, state: SearchState, request: Request) -> Checkpoint:
        data = state.criterion.data
        folds = [rows for fold in getattr(state.criterion, "folds", ()) for rows in fold]
        arrays = data.table.values, data.table.schema.levels, data.y, data.weights, data.groups
        settings = {k: v for k, v in self.get_params().items() if k.split("__")[-1] not in _FREE_TO_CHANGE}
        checkpoint = Checkpoint(self.checkpoint, [*arrays, request.unit_of, request.kept, *folds], settings)
        state.known = checkpoint.load()
        if not state.agrees():  # A function is recorded only by its name, and its body may have changed.
            raise checkpoint.refusal("holds scores that the criterion no longer gives")
        return checkpoint

    def _save(self, state: SearchState, checkpoint: Checkpoint) -> None:
        best = state.answer()
        checkpoint.save(state.known, {"features": self._names(best.subset), "score": best.score} if best else {})

    def _reporter(self, state: SearchState, checkpoint: Checkpoint | None) -> Callable[[], None]:
        start = time.monotonic()

        def report() -> None:
            if checkpoint is not None and checkpoint.due:
                self._save(state, checkpoint)
            if self.callback is not None and self.callback(self._progress(state, time.monotonic() - start)) is True:
                raise StopSearch

        return report

    def _progress(self, state: SearchState, seconds: float) -> Progress:
        best = state.answer()
        features, score = ((), np.nan) if best is None else (self._names(best.subset), best.score)
        return Progress(state.n_evaluations, seconds, features, score)

    def _conclude(self, state: SearchState) -> Array:
        best, failure = state.answer(), state.criterion.failure
        reason = "the score is not a number" if failure is None else f"{type(failure).__name__}: {failure}"
        if best is None or (self.finished_ and state.best is None):
            raise InputError(f"No subset of the features could be scored ({reason})") from failure
        scores = np.array(list(state.known.values()))
        if failed := int(np.isinf(scores).sum()):
            warn(f"{failed:,} of {len(scores):,} subsets could not be scored and were passed over ({reason})")
        if state.best is None:
            warn(f"The search ended before it reached n_features_to_select, with {best.size}.")
        if len(scores) > 1 and not failed and np.ptp(scores) <= GAIN:
            warn(f"All {len(scores):,} subsets tie at {best.score:.3g}, so the choice among them is arbitrary.")
        elif best.score <= state.baseline + GAIN:
            warn(f"No subset scores better than no features at all, {state.baseline:.3g}. The choice means little.")
        self.score_, self.n_evaluations_ = best.score, state.n_evaluations
        self._chosen, self._steps = best.subset, state.path
        if all(step.subset != self._chosen for step, _ in state.path):
            state.visit(best)
        return np.array(sorted(self._chosen), np.intp)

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
