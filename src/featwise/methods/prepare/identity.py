"""The method that every other has to beat."""

from featwise.methods.base import Method, estimator
from featwise.operations.base import Operation
from featwise.operations.structure import Chain
from featwise.table import Labelled


@estimator
class NoReduction(Method):
    """Keeps every column as it is. Its recipe is ``none``.

    >>> from featwise import NoReduction
    >>> NoReduction().fit_transform([[1.0, 2.0]]).tolist()
    [[1.0, 2.0]]
    """

    target = "none"

    def _learn(self, data: Labelled) -> Operation:
        return Chain(())
