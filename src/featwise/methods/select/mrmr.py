"""Minimum redundancy, maximum relevance."""

from collections.abc import Callable
from dataclasses import KW_ONLY

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import check_choice, estimator
from featwise.methods.score.target import table_and_target
from featwise.methods.score.variance import ANOVA
from featwise.methods.select.correlations import Correlations
from featwise.methods.select.greedy import greedy
from featwise.methods.select.stepwise import SubsetFilter, descending
from featwise.methods.selector import Request
from featwise.operations.base import mask_of
from featwise.table import Labelled

_FLOOR = 1e-4
_PATIENCE = 10


@estimator
class MRMR(SubsetFilter):
    """Add the column that says most about the target and least about those chosen (Peng, Long and Ding 2005).

    Parameters
    ----------
    n_features_to_select : int, (least, most), "auto" or "all"
        With a range or ``"auto"`` (1 to 100), the order is cut off where the merit of :class:`CFS` peaks.
    criterion : "mid", "miq" or "fcq"
        Mutual information with the target less, or over, its mean with the chosen columns. Or, with no cutting of
        numbers, ANOVA's F over the mean absolute correlation. Columns of no relevance come last.
    missing : "spread", "separate" or "drop"
        As in :class:`InfoGain`. With ``"fcq"`` a missing number counts as its column's mean.

    The other parameters and the attributes are those of :class:`SubsetFilter`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from featwise import MRMR
    >>> MRMR(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 0, 12]
    """

    _: KW_ONLY
    criterion: str = "mid"
    missing: str = "spread"

    def _choose(self, data: Labelled, request: Request) -> list[int]:
        check_choice("criterion", self.criterion, ("mid", "miq", "fcq"))
        columns, trade_off = self._by_correlation(data) if self.criterion == "fcq" else self._by_information(data)
        units = greedy(trade_off, columns, request, self._greedy_limit(request))
        if len(units) <= request.least:
            return units
        # The merit of the first k units is the one reached when the last of their columns was taken.
        sizes = np.bincount(request.unit_of[columns], minlength=request.n_units)[units].cumsum()
        merits = np.array([0.0, *trade_off.merits])[sizes]
        return units[: request.least + int(np.argmax(merits[request.least - 1 :]))]

    def _by_information(self, data: Labelled) -> tuple[Array, "_TradeOff"]:
        coded = self._code(data, self.missing)
        alone = coded.against(coded.classes)
        self._set_relevance(coded.columns, alone.information)
        useful = np.flatnonzero(alone.information > 0)

        def overlap(candidate: int, rest: Array) -> tuple[Array, Array]:
            tables = coded.against(coded.variable(useful[candidate]), useful[rest])
            return tables.information, tables.symmetrical_uncertainty

        relevance, strength = alone.information[useful], alone.symmetrical_uncertainty[useful]
        return coded.columns[useful], _TradeOff(relevance, strength, overlap, quotient=self.criterion == "miq")

    def _by_correlation(self, data: Labelled) -> tuple[Array, "_TradeOff"]:
        self.relevance_ = ANOVA("all", n_jobs=self.n_jobs)._score(data)
        useful = np.flatnonzero(self.relevance_ > 0)
        table, target = table_and_target(data)
        correlations, order = Correlations(table, target), descending(self.relevance_[useful])

        def overlap(candidate: int, rest: Array) -> tuple[Array, Array]:
            likely = useful[order[mask_of(rest, len(useful))[order]]]
            sizes = np.abs(correlations.of(useful[candidate], likely))[useful[rest]]
            return sizes, sizes

        df = max(target.n_classes - 1, 1)
        strength = np.sqrt(1 / (1 + max(target.weights.sum() - df - 1, 1) / (df * self.relevance_[useful])))
        return useful, _TradeOff(self.relevance_[useful], strength, overlap, quotient=True)


class _TradeOff:
    """Relevance against mean redundancy.

    ``overlap`` gives a candidate's redundancy with others, and the same on the scale of ``strength``, from 0 to 1.
    The merit after each step is worked out from those two.
    """

    def __init__(
        self, relevance: Array, strength: Array, overlap: Callable[[int, Array], tuple[Array, Array]], *, quotient: bool
    ) -> None:
        self.relevance, self.strength, self.overlap, self.quotient = relevance, strength, overlap, quotient
        self.redundancy, self.shared = np.zeros((2, len(relevance)))
        self.taken: list[int] = []
        self.merits: list[float] = []

    def take(self, candidate: int, rest: Array) -> None:
        self.taken.append(candidate)
        spread = len(self.taken) + 2 * self.shared[self.taken].sum()
        self.merits.append(self.strength[self.taken].sum() / np.sqrt(spread))
        if len(rest):
            redundancy, shared = self.overlap(candidate, rest)
            self.redundancy[rest] += redundancy
            self.shared[rest] += shared

    def gains(self, rest: Array, *, optional: bool) -> Array:
        if not self.taken:
            return self.relevance[rest]
        if optional and len(self.merits) - np.argmax(self.merits) > _PATIENCE:
            return np.full(len(rest), -np.inf)
        mean = self.redundancy[rest] / len(self.taken)
        return np.asarray(self.relevance[rest] / (mean + _FLOOR) if self.quotient else self.relevance[rest] - mean)
