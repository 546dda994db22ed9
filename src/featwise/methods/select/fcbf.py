"""The fast correlation-based filter."""

from dataclasses import KW_ONLY

from featwise.arrays import Array
from featwise.methods.base import check_number, estimator
from featwise.methods.select.greedy import add_survivors
from featwise.methods.select.stepwise import SubsetFilter, descending, rounded
from featwise.methods.selector import Request
from featwise.table import Labelled


@estimator
class FCBF(SubsetFilter):
    """Keep each column unless a better one says as much about it as it says about the target (Yu and Liu 2003).

    Both are measured by symmetrical uncertainty.

    Parameters
    ----------
    threshold : float
        Only columns whose symmetrical uncertainty with the target exceeds this are considered.
    missing : "spread", "separate" or "drop"
        As in :class:`InfoGain`.

    The other parameters and the attributes are those of :class:`SubsetFilter`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import FCBF
    >>> FCBF().fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    _: KW_ONLY
    threshold: float = 0.0
    missing: str = "spread"

    def _choose(self, data: Labelled, request: Request) -> list[int]:
        check_number("threshold", self.threshold, 0, 1)
        coded = self._code(data, self.missing)
        relevance = coded.against(coded.classes).symmetrical_uncertainty
        self._set_relevance(coded.columns, relevance)

        def survives(candidate: int, rest: Array) -> Array:
            overlap = coded.against(coded.variable(candidate), rest).symmetrical_uncertainty
            return rounded(overlap) < rounded(relevance[rest])

        order = descending(relevance)
        order = order[relevance[order] > self.threshold]
        return add_survivors(request.kept.tolist(), order, request.unit_of[coded.columns], survives, request.most)
