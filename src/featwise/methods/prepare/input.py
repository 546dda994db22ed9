"""The first step of an advised pipeline."""

from typing import Any

import numpy as np

from featwise.methods.base import Method, estimator
from featwise.operations.base import Operation
from featwise.operations.structure import TakeColumns
from featwise.table import Labelled, conform
from featwise.table.frames import like, to_pandas


@estimator
class Columns(Method):
    """Passes on every column but those in ``drop``, in a form from which the next step can tell their kinds.

    >>> from featwise import Columns
    >>> Columns(drop=[0]).fit_transform([[1.0, 2.0]]).tolist()
    [[2.0]]
    """

    drop: Any = None

    target = "none"

    def _learn(self, data: Labelled) -> Operation:
        schema = data.table.schema
        self.columns_ = np.setdiff1d(np.arange(schema.width), schema.find(self.drop))
        return TakeColumns(self.columns_)

    def transform(self, X: Any) -> Any:
        """Return the remaining columns. The dropped ones need not be there."""
        table = conform(X, self.schema_, type(self).__name__, self.columns_)
        result = like(table, X)
        return to_pandas(table) if isinstance(result, np.ndarray) and table.schema.categories else result
