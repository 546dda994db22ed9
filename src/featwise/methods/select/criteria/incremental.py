"""The cross-validated score of the classifiers that need no refitting."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.kernels.threads import imap
from featwise.methods.external import ExternalClassifier
from featwise.methods.learn.base import Classifier
from featwise.methods.select.criteria.base import Batch, Move, Subset
from featwise.methods.select.criteria.bayes import BayesShortcut
from featwise.methods.select.criteria.discriminant import DiscriminantShortcut
from featwise.methods.select.criteria.neighbours import NeighboursShortcut
from featwise.methods.select.criteria.shortcut import Shortcut
from featwise.methods.select.criteria.split import Split, predictions
from featwise.methods.select.criteria.validated import Validated
from featwise.operations.base import mask_of

_BLOCK_CELLS = 4_000_000
_THREADS_FROM_CELLS = 20_000_000
_BLOCK_PAIRS = 2_000_000_000


def find_shortcut(model: Classifier) -> type[Shortcut] | None:
    inner = model.estimator if isinstance(model, ExternalClassifier) else model
    kinds: tuple[type[Shortcut], ...] = NeighboursShortcut, BayesShortcut, DiscriminantShortcut
    return next((kind for kind in kinds if kind.suits(inner)), None)


class Incremental(Validated):
    """Gives the scores of ``Validated`` from a ``Shortcut``, refitting only where that cannot be sure."""

    def __init__(self, kind: type[Shortcut], *arguments: Any) -> None:
        super().__init__(*arguments)
        self.kind, self._shortcuts = kind, dict[int, Shortcut]()
        n_test, classes = sum(len(test) for _, test in self.folds), self.data.n_classes
        cells = n_test * (classes + 8) + len(self.folds) * classes**2
        self.work = n_test * len(self.data) if kind is NeighboursShortcut else cells
        self.block = max(1, min(256, _BLOCK_CELLS // cells, _BLOCK_PAIRS // self.work))

    def scores(self, base: Subset, moves: Sequence[Move]) -> Array:
        batch = Batch.of(base, moves)
        n_jobs = self.n_jobs if self.work * len(moves) >= _THREADS_FROM_CELLS else 1
        try:
            results = list(imap(partial(self._fold, batch, self.splits(batch.units)), range(len(self.folds)), n_jobs))
            scores = self.scoring.of_predictions([outputs for outputs, _ in results])
        except ValueError:  # Refitting meets it too, subset by subset, and reports it in the classifier's words.
            return super().scores(base, moves)
        return np.where(np.any([failed for _, failed in results], axis=0), np.nan, scores)

    def _fold(self, batch: Batch, splits: Callable[[int], Split], fold: int) -> tuple[Array, Array]:
        split = splits(fold)
        with np.errstate(all="ignore"):
            shortcut = self._shortcuts.get(fold) or self.kind(split)
            if self.stores:
                self._shortcuts[fold] = shortcut
            outputs, refit = self._predict(shortcut, batch, len(split.test))
        failed = np.zeros(len(refit), bool)
        for m in np.flatnonzero(refit).tolist():
            try:
                with np.errstate(all="ignore"):
                    fitted, test = split.fit(mask_of(batch.units[batch.masks[m]], self.n_units))
                    outputs[m] = predictions(fitted, test, self.scoring)
            except Exception as error:
                failed[m], self.failure = True, self.failure or error
        return outputs, failed

    def _predict(self, shortcut: Shortcut, batch: Batch, n_test: int) -> tuple[Array, Array]:
        n_subsets, n_classes = len(batch.masks), self.data.n_classes
        if shortcut.usable:
            columns, base, masks = batch.over(shortcut.owners, self.n_units)
            scores, refit = shortcut.scores(columns, base, masks)
            refit |= ~(masks @ shortcut.varying[columns])
            scores[refit] = 1
        else:
            scores, refit = np.ones((n_subsets, len(shortcut.classes), n_test)), np.ones(n_subsets, bool)
        if not self.scoring.needs_probabilities:
            return shortcut.classes[_leaders(scores)], refit
        if shortcut.logarithmic:
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities = np.zeros((n_subsets, n_test, n_classes))
        probabilities[:, :, shortcut.classes] = (scores / scores.sum(axis=1, keepdims=True)).transpose(0, 2, 1)
        return probabilities, refit


def _leaders(scores: Array) -> Array:
    """Return ``scores.argmax(axis=1)``, which NumPy is slow at for two classes."""
    return np.asarray((scores[:, 1] > scores[:, 0]).astype(np.intp) if scores.shape[1] == 2 else scores.argmax(axis=1))
