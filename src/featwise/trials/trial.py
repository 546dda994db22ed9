"""One recipe on one fold."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.splits import Fold
from featwise.interrupts import unwrapping_interrupts
from featwise.kernels.threads import single_threaded
from featwise.methods.classify.combine import mean_of, tempers, threshold_shift
from featwise.methods.classify.encoded import EncodedClassifier
from featwise.methods.score.ranker import Ranker
from featwise.model.operation import Operation
from featwise.model.operations.structure import Chain
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe, Step
from featwise.recipes.sizing import simplified
from featwise.table import Labelled, Schema, Table

_KEPT_BYTES = 200 * 2**20
"""Prepared tables are kept for the next recipe up to this size. Past it, only the fitted steps are."""
_KEPT_BYTES_IF_LARGE = 40 * 2**20
"""A large or sparse table needs the room for the trials themselves."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The class scores of a fold's test rows, or why there are none.

    ``columns`` are the input columns that were needed, ``n_features`` counts those that the classifier saw, and
    ``seconds`` is the CPU time of a fit and its predictions from scratch.
    """

    scores: Array = field(default_factory=lambda: np.empty((0, 0)))
    columns: Array = field(default_factory=lambda: np.empty(0, np.intp))
    n_features: int = 0
    seconds: float = 0.0
    error: str | None = None
    lacks_library: bool = False
    """The error is that a library could not be loaded, which says nothing about the recipe."""


def members_of(recipe: Recipe) -> tuple[Recipe, ...]:
    """Return the recipes from whose trials this one's follows without any fit, if there are such."""
    derived = len(recipe.steps) == 1 and recipe.steps[0].key in ("vote", "threshold")
    return recipe.steps[0].nested if derived else ()


def changes_of(step: Step, data: Labelled) -> list[Operation]:
    """Return what a vote or a threshold does to each member's scores."""
    if step.key == "threshold":
        return [threshold_shift(step.value("at"), data.position_of(step.value("positive")), data.n_classes)]
    return tempers(step.value("powers"), len(step.nested), data.n_classes)


def combined(step: Step, members: Sequence[Trial], data: Labelled) -> Trial:
    """Return the trial of a vote or a threshold from its members' trials."""
    if failed := [member for member in members if member.error]:
        return failed[0]
    scores = mean_of([member.scores for member in members], changes_of(step, data))
    columns = np.unique(np.concatenate([member.columns for member in members]))
    return Trial(scores, columns, max(m.n_features for m in members), sum(m.seconds for m in members))


def _read_by(classifier: Any, schema: Schema) -> Array:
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


class Bench:
    """A table and its folds, on which recipes are tried.

    A trial depends only on the table, the fold, the recipe and the seed. Steps that recipes share are fitted once.
    """

    def __init__(self, data: Labelled, folds: Sequence[Fold], seed: int, own: Any = None) -> None:
        self.data, self.folds, self.seed, self.own = data, folds, seed, own
        self._trials: dict[tuple[int, Recipe], Trial] = {}
        self._fitted: dict[tuple[int, Recipe], tuple[Any, float]] = {}
        self._tables: dict[tuple[int, Recipe], _Prepared] = {}
        self._kept = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Bench, (self.data, self.folds, self.seed, self.own)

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
        if members := members_of(recipe):
            return combined(recipe.steps[0], [self.trial(fold, member) for member in members], self.data)
        prepared = self._prepared(fold, recipe.reducer)
        start = time.thread_time()
        classifier = estimators(recipe, self.seed, 1, self.own)[-1]
        scores = classifier.learn(prepared.train).scores(prepared.test)
        seconds = prepared.seconds + time.thread_time() - start
        if not np.isfinite(scores).all():
            return Trial(error="Some of its scores are not numbers.")
        width = prepared.test.schema.width
        needed = Chain(prepared.operations).needs(self.data.table.schema, _read_by(classifier, prepared.test.schema))
        return Trial(scores, np.flatnonzero(needed), width, seconds)

    def _prepared(self, fold: int, reducer: Recipe) -> _Prepared:
        if (fold, reducer) in self._tables:
            return self._tables[fold, reducer]
        if reducer.steps:
            before = self._prepared(fold, Recipe(reducer.steps[:-1]))
            method, seconds = self._method(fold, reducer, before.train)
            start = time.thread_time()
            train, test = method.training_rows(before.train), method.operation_.apply(before.test)
            seconds += before.seconds + time.thread_time() - start
            prepared = _Prepared(train, test, (*before.operations, method.operation_), seconds)
        else:
            train_rows, test_rows = self.folds[fold]
            prepared = _Prepared(self.data.rows(train_rows), self.data.table.rows(test_rows))
        size = prepared.train.table.nbytes + prepared.test.nbytes
        large = self.data.table.is_sparse or self.data.table.nbytes > _KEPT_BYTES // 2
        if self._kept + size <= (_KEPT_BYTES_IF_LARGE if large else _KEPT_BYTES):
            self._kept += size
            self._tables[fold, reducer] = prepared
        return prepared

    def _method(self, fold: int, reducer: Recipe, train: Labelled) -> tuple[Any, float]:
        """Return the reducer's last step, fitted, and its seconds. A ranker's scores serve every feature count."""
        step = reducer.steps[-1]
        ranks = issubclass(step.entry.estimator_class, Ranker)
        uncounted = replace(step, settings=tuple(pair for pair in step.settings if pair[0] != "k"))
        key = fold, reducer.with_step(-1, uncounted) if ranks else reducer
        if key not in self._fitted:
            start = time.thread_time()
            method = estimators(Recipe((step,)), self.seed, 1)[0].learn(train)
            self._fitted[key] = method, time.thread_time() - start
        method, seconds = self._fitted[key]
        return method.reselected(step.value("k")) if ranks else method, seconds
