"""What the selectors that fit models share: row weights and groups in ``fit``."""

from typing import Any, Self

from featwise.methods.base import estimator
from featwise.methods.selector import Selector
from featwise.table import Labelled


@estimator
class WeightedSelector(Selector):
    """A selector whose ``fit`` takes row weights and groups of rows."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Select columns of ``X``. Rows with the same label in ``groups`` are never split between training and test."""
        return self.learn(self.read(X, y, sample_weight, groups))


def weighty_rows(data: Labelled) -> Labelled:
    """Return the rows whose weight is not zero."""
    return data if data.weights is None or data.weights.all() else data.rows(data.weights > 0)
