"""Filters on what a column adds to each of the columns already chosen."""

from typing import ClassVar

import numpy as np
from scipy.special import chdtri

from featwise.arrays import Array
from featwise.methods.base import estimator
from featwise.methods.select.coded import Coded
from featwise.methods.select.greedy import greedy
from featwise.methods.select.stepwise import SubsetFilter
from featwise.methods.selector import Request
from featwise.table import Labelled

_ALPHA = 0.05


@estimator
class ConditionalFilter(SubsetFilter):
    """A filter on I(X; Y | S), what column X says about the target Y once a chosen column S is known.

    It starts from the column with the most information. Missing counts as a value. With a range or ``"auto"``
    (1 to 100) it adds only columns whose contribution passes a G-test, at 5 % over the number of columns.
    """

    _combine: ClassVar[np.ufunc]

    def _choose(self, data: Labelled, request: Request) -> list[int]:
        coded = self._code(data, "separate")
        criterion = _Conditional(coded, self._combine, _ALPHA / self.n_features_in_, request.least < request.most)
        self._set_relevance(coded.columns, criterion.relevance)
        return greedy(criterion, coded.columns, request, self._greedy_limit(request))


@estimator
class JMI(ConditionalFilter):
    """Joint mutual information: add the column with the largest Σ I(X, S; Y) over the chosen S (Yang and Moody 1999).

    It finds a column that matters only together with a chosen one. The parameters and attributes are those of
    :class:`SubsetFilter`, and :class:`ConditionalFilter` says where it stops.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from featwise import JMI
    >>> JMI(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 0, 12]
    """

    _combine = np.add


@estimator
class CMIM(ConditionalFilter):
    """Conditional mutual information maximisation: add the column with the largest min I(X; Y | S) (Fleuret 2004).

    One chosen column that makes X useless rules it out. The parameters and attributes are those of
    :class:`SubsetFilter`, and :class:`ConditionalFilter` says where it stops.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from featwise import CMIM
    >>> CMIM(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 0, 12]
    """

    _combine = np.minimum


class _Conditional:
    """Each candidate's I(X; Y | S), and how far its G statistic exceeds chance, combined over the chosen S."""

    def __init__(self, coded: Coded, combine: np.ufunc, alpha: float, tested: bool) -> None:
        self.coded, self.combine, self.alpha, self.tested = coded, combine, alpha, tested
        self.alone = coded.against(coded.classes)
        self.relevance = self.alone.information
        self.information, self.excess = self.relevance.copy(), self._excess(self.relevance, self.alone.df)
        self.started = False

    def take(self, candidate: int, rest: Array) -> None:
        chosen = self.coded.variable(candidate)
        joint = self.coded.against(chosen.paired(self.coded.classes), rest)
        pair = self.coded.against(chosen, rest)
        information = joint.information - pair.information
        information[information < 1e-12] = 0
        excess = self._excess(information, np.maximum(joint.df - pair.df, 1))
        if self.started:
            information = self.combine(self.information[rest], information)
            excess = self.combine(self.excess[rest], excess)
        self.information[rest], self.excess[rest], self.started = information, excess, True

    def gains(self, rest: Array, *, optional: bool) -> Array:
        return np.where(self.excess[rest] > 0, self.information[rest], -np.inf) if optional else self.information[rest]

    def _excess(self, information: Array, df: Array) -> Array:
        if not self.tested:
            return np.zeros(len(df))
        distinct, which = np.unique(np.maximum(df, 1), return_inverse=True)
        total = self.coded.target.weights.sum()
        return np.asarray(2 * np.log(2) * total * information - chdtri(distinct, self.alpha)[which])
