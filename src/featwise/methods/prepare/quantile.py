"""Taking the skew and the long tails out of numeric columns."""

from dataclasses import KW_ONLY

import numpy as np
from scipy.special import ndtr, ndtri

from featwise.evaluation.sampling import uniform_rows
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import ColumnStep
from featwise.methods.prepare.order import SortedColumns
from featwise.operations.base import Operation
from featwise.operations.cells import Piecewise
from featwise.operations.structure import columns_of
from featwise.table import Labelled

MAX_ROWS = 10_000


@estimator
class QuantileNormaliser(ColumnStep):
    """Map each numeric column through its training quantiles to a standard normal scale.

    A training value of mid-rank r among n becomes Φ⁻¹((r − ½) / n). That holds exactly at the knots, which are evenly
    spaced on the normal scale and joined by lines; values beyond the training range get the score of its end.
    Columns with only two values pass unchanged. The quantiles come from at most 10,000 rows.

    Parameters
    ----------
    n_knots : int
    columns : names, positions or a mask
        The default is every numeric column.

    Examples
    --------
    >>> from featwise import QuantileNormaliser
    >>> QuantileNormaliser().fit_transform([[1], [10], [1000]]).round(2).tolist()
    [[-0.97], [0.0], [0.97]]
    """

    n_knots: int = 64
    _: KW_ONLY
    random_state: Seed = 0

    def cost(self, size: Size) -> float:
        return size.sorting_cost

    def _learn(self, data: Labelled) -> Operation:
        check_number("n_knots", self.n_knots, 2, 1000, whole=True)
        columns = self._numeric(data.table.schema)
        values = columns_of(data.table, columns).dense()[uniform_rows(len(data), MAX_ROWS, self._seed)]
        order = SortedColumns.of(values)
        known = np.maximum(order.known, 1)
        if len(values) <= self.n_knots:
            places = np.broadcast_to(np.arange(len(values)), order.rows.shape)
        else:
            counts, which = np.unique(known, return_inverse=True)
            shares = ndtr(ndtri(0.5 / counts[:, None]) * np.linspace(1, -1, self.n_knots))
            places = np.floor(shares[which.ravel()] * known)
        starts, stops = order.runs(places)
        varied = stops[:, 0] < starts[:, -1]  # Something lies between the lowest value and the highest.
        scores = ndtri((starts + stops)[varied] / (2 * known[varied]))
        return Piecewise(columns[varied], order.at(places)[varied], scores, sloped=True)
