"""Rankers on the contingency table of a column and the classes."""

from dataclasses import KW_ONLY

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_choice, estimator
from featwise.methods.score.cells import Cells, check_bins, in_classes
from featwise.methods.score.counts import MISSING, Association, Counts
from featwise.methods.score.significance import Test
from featwise.methods.score.target import Target
from featwise.methods.score.univariate import Scored, Univariate
from featwise.table import Table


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
    """

    _: KW_ONLY
    bins: int | str = "mdl"
    missing: str = "spread"

    def _measure(self, tables: Association) -> Array:
        raise NotImplementedError

    def _prepare(self, table: Table, target: Target) -> Target:
        check_bins(self.bins)
        check_choice("missing", self.missing, MISSING)
        return in_classes(target)

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        cells = Cells.of(values, target)
        counts = cells.counts(cells.marks(target, self.bins))
        return self._scored(counts, cells.counts(cells.quantile_marks(target.n_bins)) if self.bins == "mdl" else counts)

    def _nominal(self, codes: Array, levels: Array, target: Target) -> Scored:
        counts = Counts.of(codes, levels, target)
        return self._scored(counts, counts)

    def _scored(self, scored: Counts, tested: Counts) -> Scored:
        # Cells that were spread are no evidence.
        test = Test.of_independence(tested.association("drop" if self.missing == "spread" else self.missing))
        return self._measure(scored.association(self.missing)), *test


@estimator
class InfoGain(ContingencyRanker):
    """Information gain, or mutual information, in bits: I = H(X) + H(Y) − H(X, Y).

    It favours columns with many levels. The parameters are those of :class:`ContingencyRanker`.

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
