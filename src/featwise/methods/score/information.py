"""Rankers on the contingency table of a column and the classes."""

from dataclasses import KW_ONLY
from functools import partial

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.evaluation.task import task_of
from featwise.methods.base import check_choice, estimator
from featwise.methods.score.blocks import map_columns
from featwise.methods.score.cells import Cells, check_bins, in_classes
from featwise.methods.score.counts import MISSING, Association, Counts
from featwise.methods.score.luck import less_luck, with_rare_levels_pooled
from featwise.methods.score.merging import Summariser
from featwise.methods.score.significance import Test
from featwise.methods.score.target import Target
from featwise.methods.score.univariate import Scored, Univariate
from featwise.operations.bins import Bins
from featwise.table import Labelled, Table


@estimator
class ContingencyRanker(Univariate):
    """A ranker that counts. A continuous target is cut into bins of equal frequency.

    The p-value is that of the chi-squared test of independence. Cuts that were fitted to the classes would flatter
    it, so it always takes numeric columns in bins of equal frequency.

    Parameters
    ----------
    bins : "mdl" or int
        Cut numeric columns by Fayyad and Irani's rule (one with no cut scores 0), or into so many equal bins.
    missing : "spread", "separate" or "drop"
        Share a missing cell among the known values by their frequency, count it as a value, or leave its row out.
    adjusted : bool
        Take off what a column's number of levels gains by luck. Without it the scores are Weka's.
    """

    _: KW_ONLY
    bins: int | str = "mdl"
    missing: str = "spread"
    adjusted: bool = False

    merges = True

    def _measure(self, tables: Association) -> Array:
        raise NotImplementedError

    def _prepare(self, table: Table, target: Target) -> Target:
        check_bins(self.bins)
        check_choice("missing", self.missing, MISSING)
        return in_classes(target)

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        cells = Cells.of(values, target)
        return self._from_sums(tuple(map(cells.counts, self._marks(cells, target))))

    def _nominal(self, codes: Array, levels: Array, target: Target) -> Scored:
        codes = with_rare_levels_pooled(codes, levels, target.weights) if self.adjusted else codes
        return self._from_sums((Counts.of(codes, levels, target),))

    def _marks(self, cells: Cells, target: Target) -> list[Array]:
        """Return the cuts that are scored and, if they are others, those that are tested."""
        marks = cells.marks(target, self.bins)
        return [marks, cells.quantile_marks(target.n_bins)] if self.bins == "mdl" else [marks]

    def summariser(self, sample: Table, target: Target) -> Summariser:
        classes = self._prepare(sample, target)
        tops = None
        if not target.task.has_classes:
            tops = np.array([target.y[classes.y <= k].max() for k in range(classes.n_classes - 1)])
        if sample.schema.categories:
            return partial(_counts, [], tops)

        def cut(values: Matrix) -> list[tuple[Array, Array]]:
            cells = Cells.of(values, classes)
            return [cells.cuts(marks) for marks in self._marks(cells, classes)]

        blocks = [cuts for _, cuts in map_columns(sample, classes.n_classes, cut, lambda *_: [], self.n_jobs)]
        return partial(_counts, [_bins(cuts) for cuts in zip(*blocks, strict=True)], tops)

    def cuts_numbers(self, sample: Labelled) -> bool:
        return self.continuous_target or not task_of(sample).has_classes or not sample.table.schema.nominal.all()

    def _from_sums(self, sums: tuple[Counts, ...]) -> Scored:
        scored, tested = sums[0], sums[-1]
        # Cells that were spread are no evidence.
        test = Test.of_independence(tested.association("drop" if self.missing == "spread" else self.missing))
        tables = scored.association(self.missing)
        return self._measure(less_luck(tables) if self.adjusted else tables), *test


def _bins(blocks: tuple[tuple[Array, Array], ...]) -> Bins:
    """Join the blocks' cuts, given as ``Cells.cuts`` does."""
    sizes = np.concatenate([np.diff(starts) for _, starts in blocks])
    return Bins(np.arange(len(sizes)), sizes, np.concatenate([points for points, _ in blocks]))


def _counts(binnings: list[Bins], tops: Array | None, table: Table, target: Target) -> tuple[Counts, ...]:
    """Count numbers once for each binning, or else levels. ``tops`` end the bins of a continuous target."""
    if tops is not None:
        target = Target.of_codes(np.searchsorted(tops, target.y), len(tops) + 1, target.weights)
    if not binnings:
        return (Counts.of(table.values, table.schema.levels, target),)
    return tuple(Counts.of(bins.compute(table), bins.sizes + 1, target) for bins in binnings)


@estimator
class InfoGain(ContingencyRanker):
    """Information gain, or mutual information, in bits: I = H(X) + H(Y) − H(X, Y).

    Unless ``adjusted``, it favours columns with many levels. The parameters are those of :class:`ContingencyRanker`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import InfoGain
    >>> InfoGain().fit(*load_iris(return_X_y=True)).scores_.round(2).tolist()
    [0.7, 0.39, 1.42, 1.38]
    """

    def _measure(self, tables: Association) -> Array:
        return tables.information


@estimator
class GainRatio(ContingencyRanker):
    """Information gain over the column's own entropy, I / H(X) (Quinlan 1993).

    The parameters are those of :class:`ContingencyRanker`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import GainRatio
    >>> GainRatio().fit(*load_iris(return_X_y=True)).ranking_.tolist()
    [3, 4, 2, 1]
    """

    def _measure(self, tables: Association) -> Array:
        return tables.gain_ratio


@estimator
class SymmetricalUncertainty(ContingencyRanker):
    """Information gain on a scale from 0 to 1: 2I / (H(X) + H(Y)).

    The parameters are those of :class:`ContingencyRanker`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import SymmetricalUncertainty
    >>> SymmetricalUncertainty(2).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    def _measure(self, tables: Association) -> Array:
        return tables.symmetrical_uncertainty


@estimator
class ChiSquared(ContingencyRanker):
    """Pearson's Σ (O − E)² / E over the contingency table, with no continuity correction.

    scikit-learn's ``chi2`` is another statistic. The parameters are those of :class:`ContingencyRanker`.

    Examples
    --------
    >>> from featwise import ChiSquared
    >>> ChiSquared().fit([["a"], ["c"]] * 10 + [["b"]] * 20, [0] * 20 + [1] * 20).scores_.tolist()
    [40.0]
    """

    def _measure(self, tables: Association) -> Array:
        return tables.chi_squared
