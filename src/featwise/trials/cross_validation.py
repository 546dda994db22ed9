"""Trying a recipe on one fold of a table."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.splits import Fold
from featwise.interrupts import unwrapping_interrupts
from featwise.kernels.threads import single_threaded
from featwise.methods.base import Method
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.encoded import EncodedClassifier
from featwise.methods.score.ranker import Ranker
from featwise.methods.training import fit_chain
from featwise.operations.base import Operation
from featwise.operations.structure import Chain
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe
from featwise.recipes.sizing import simplified
from featwise.table import Labelled, Schema, Table

_KEPT_BYTES = 200 * 2**20
"""Prepared tables are kept for the next recipe up to this size. Past it, only the fitted steps are."""
_KEPT_BYTES_IF_LARGE = 40 * 2**20
"""A large or sparse table needs the room for the trials themselves."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The classes' probabilities for a fold's test rows, or why there are none.

    Times ``factors``, they are the scores by which the recipe itself would decide. ``columns`` are the input columns
    that were needed, ``n_features`` counts those that the classifier saw, and ``seconds`` is the CPU time of a fit and
    its predictions from scratch.
    """

    probabilities: Array = field(default_factory=lambda: np.empty((0, 0)))
    factors: Array = field(default_factory=lambda: np.empty(0))
    columns: Array = field(default_factory=lambda: np.empty(0, np.intp))
    n_features: int = 0
    seconds: float = 0.0
    error: str | None = None
    lacks_library: bool = False
    """The error is that a library could not be loaded, which says nothing about the recipe."""


def _read_by(classifier: Classifier, schema: Schema) -> Array:
    """Return the mask of the features that a fitted classifier reads. An encoding passes over constant ones."""
    every = np.ones(schema.width, bool)
    if not isinstance(classifier, EncodedClassifier) or classifier.constant_ is not None:
        return every
    return classifier.encoding_.needs(schema, np.ones(len(classifier.encoding_.origins), bool))


@dataclass(frozen=True, eq=False)
class _Prepared:
    train: Labelled
    test: Table
    operations: tuple[Operation, ...] = ()
    seconds: float = 0.0


class CrossValidator:
    """A table and its folds, on which recipes are tried.

    A trial depends only on the table, the fold, the recipe and the seed. Steps that recipes share are fitted once.
    """

    def __init__(self, data: Labelled, folds: Sequence[Fold], seed: int) -> None:
        self.data, self.folds, self.seed = data, folds, seed
        self._trials: dict[tuple[int, Recipe], Trial] = {}
        self._fitted: dict[tuple[int, Recipe], tuple[Method, float]] = {}
        self._tables: dict[tuple[int, Recipe], _Prepared] = {}
        self._kept = 0

    def __reduce__(self) -> tuple[type, tuple[Labelled, Sequence[Fold], int]]:
        return CrossValidator, (self.data, self.folds, self.seed)

    def release(self) -> None:
        """Free the memory of the shared steps. A later trial fits them again."""
        self._fitted, self._tables, self._kept = {}, {}, 0

    def trial(self, fold: int, recipe: Recipe) -> Trial:
        """Fit a recipe on a fold's training rows and score its test rows. A failure is a result too."""
        recipe = simplified(recipe, self.data.table.schema.width)
        if (fold, recipe) not in self._trials:
            try:
                with unwrapping_interrupts(), single_threaded():
                    self._trials[fold, recipe] = self._run(fold, recipe)
            except Exception as error:
                self._trials[fold, recipe] = Trial(
                    error=str(error) or type(error).__name__, lacks_library=isinstance(error, ImportError)
                )
        return self._trials[fold, recipe]

    def _run(self, fold: int, recipe: Recipe) -> Trial:
        prepared = self._prepared(fold, recipe.reducer)
        start = time.thread_time()
        classifier = estimators(recipe, self.seed, 1)[-1]
        probabilities = classifier.learn(prepared.train).probabilities(prepared.test)
        seconds = prepared.seconds + time.thread_time() - start
        if not np.isfinite(probabilities).all():
            return Trial(error="Some of its scores are not numbers.")
        width = prepared.test.schema.width
        needed = Chain(prepared.operations).needs(self.data.table.schema, _read_by(classifier, prepared.test.schema))
        return Trial(probabilities, classifier.factors_, np.flatnonzero(needed), width, seconds)

    def _prepared(self, fold: int, reducer: Recipe) -> _Prepared:
        if (fold, reducer) in self._tables:
            return self._tables[fold, reducer]
        if reducer.steps:
            prepared = self._extended(self._prepared(fold, Recipe(reducer.steps[:-1])), fold, reducer)
        else:
            train_rows, test_rows = self.folds[fold]
            prepared = _Prepared(self.data.rows(train_rows), self.data.table.rows(test_rows))
        size = prepared.train.table.nbytes + prepared.test.nbytes
        large = self.data.table.is_sparse or self.data.table.nbytes > _KEPT_BYTES // 2
        if self._kept + size <= (_KEPT_BYTES_IF_LARGE if large else _KEPT_BYTES):
            self._kept += size
            self._tables[fold, reducer] = prepared
        return prepared

    def _extended(self, before: _Prepared, fold: int, reducer: Recipe) -> _Prepared:
        """Run the reducer's last step, which is fitted once. A ranker's scores serve every feature count."""
        step = reducer.steps[-1]
        ranks = issubclass(step.entry.method, Ranker)
        uncounted = replace(step, settings=tuple(pair for pair in step.settings if pair[0] != "k"))
        key = fold, reducer.with_step(-1, uncounted) if ranks else reducer
        start, seconds_saved = time.thread_time(), 0.0

        def fit_once(method: Method, train: Labelled) -> Method:
            nonlocal seconds_saved
            if key not in self._fitted:
                self._fitted[key] = method.learn(train), time.thread_time() - start
                return method
            fitted, seconds_saved = self._fitted[key]
            return fitted.reselected(method.n_features_to_select) if ranks else fitted

        operation, train = fit_chain(estimators(Recipe((step,)), self.seed, 1), before.train, fit_once)
        test = operation.apply(before.test)
        seconds = before.seconds + seconds_saved + time.thread_time() - start
        return _Prepared(train, test, (*before.operations, operation), seconds)
