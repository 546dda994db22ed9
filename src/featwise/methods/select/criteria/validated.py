"""The cross-validated score of any classifier, by fitting it to each subset."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from featwise.arrays import Array
from featwise.evaluation.splits import Fold
from featwise.evaluation.task import task_of
from featwise.kernels.threads import thread_count
from featwise.methods.learn.base import Classifier
from featwise.methods.select.criteria.base import Batch, Criterion, Move, Subset
from featwise.methods.select.criteria.scoring import Scoring
from featwise.methods.select.criteria.split import Split, fold_result, score_results
from featwise.operations.base import mask_of
from featwise.table import Labelled

STORED_CELLS = 20_000_000
"""Past this many cells in all folds together, a fold is prepared anew, for only the columns of each batch."""
_THREADS_FROM_ROWS = 5_000
"""A smaller fit is mostly Python, which threads only slow down."""


class Validated(Criterion):
    """Every subset is scored on the same folds. One that fails on any of them gets NaN."""

    def __init__(
        self,
        model: Classifier,
        data: Labelled,
        unit_of: Array,
        penalty: float,
        folds: Sequence[Fold],
        scoring: Scoring,
        n_jobs: int | None,
    ) -> None:
        super().__init__(data, unit_of, penalty)
        self.model, self.folds, self.scoring, self.n_jobs = model, folds, scoring, n_jobs
        self.workers = thread_count(n_jobs) if n_jobs is not None or len(data) >= _THREADS_FROM_ROWS else 1
        self.block = 1 if self.workers == 1 else 16 * self.workers
        self.stores = len(folds) * len(data) * int(np.maximum(data.table.schema.levels, 1).sum()) <= STORED_CELLS
        self._splits = [Split(model, data, fold, unit_of) for fold in folds] if self.stores else []

    def splits(self, units: Array) -> Callable[[int], Split]:
        """Return a function from a fold's number to its rows, with at least the columns of ``units``."""
        if self.stores:
            return self._splits.__getitem__
        columns = self.columns(units)
        data = self.data.with_table(self.data.table.take(columns))
        return lambda fold: Split(self.model, data, self.folds[fold], self.unit_of[columns])

    def baseline(self) -> float:
        """Score a predictor that knows only the classes' shares of the training rows."""
        outputs, data = [], self.data
        for train, test in self.folds:
            shares = task_of(data).baseline(data.y[train], None if data.weights is None else data.weights[train])
            outputs.append(self.scoring.output_of(np.tile(shares, (1, len(test), 1))))
        try:
            return np.nan if self.scoring.needs_model else float(self.scoring.of_predictions(outputs)[0])
        except ValueError:  # The scorer does not suit these classes; the first real subset will report that.
            return np.nan

    def scores(self, base: Subset, moves: Sequence[Move]) -> Array:
        batch = Batch.of(base, moves)
        subsets = [batch.units[mask] for mask in batch.masks]
        if self.workers == 1 or len(subsets) == 1:
            results = [self.refit(subsets)]
        else:  # Processes take seconds to start, so they are used only when asked for.
            pool = Parallel(self.workers, prefer="threads" if self.n_jobs is None else "processes")
            share = -(-len(subsets) // self.workers)
            results = pool(delayed(self.refit)(subsets[i : i + share]) for i in range(0, len(subsets), share))
        self.failure = self.failure or next((error for _, error in results if error is not None), None)
        return np.concatenate([scores for scores, _ in results])

    def refit(self, subsets: Sequence[Array]) -> tuple[Array, Exception | None]:
        """Return the subsets' scores, and the first error."""
        scores, failure = np.full(len(subsets), np.nan), None
        for i, units in enumerate(subsets):
            split, chosen = self.splits(units), mask_of(units, self.n_units)
            try:
                with np.errstate(all="ignore"):  # A constant column makes some classifiers divide by 0.
                    outputs = [fold_result(*split(f).fit(chosen), self.scoring, f) for f in range(len(self.folds))]
                scores[i] = score_results(outputs, self.scoring)
            except Exception as error:
                failure = failure or error
        return scores, failure
