"""Nearest neighbours."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.encoded import DistanceClassifier
from featwise.methods.score.relief import ReliefF
from featwise.operations.base import Operation
from featwise.operations.neighbour_votes import NeighbourVotes
from featwise.table import Labelled, Schema, Table


@estimator
class KNN(DistanceClassifier):
    """The vote of a row's ``n_neighbors`` nearest training rows, by Euclidean distance.

    With ``by_distance`` nearer rows weigh more. A tied vote goes to the nearest row. The model holds the training rows.

    >>> from featwise import KNN
    >>> KNN(n_neighbors=1).fit([[0], [1], [5]], ["a", "a", "b"]).predict([[4]]).tolist()
    ['b']
    """

    n_neighbors: int = 3
    by_distance: bool = False

    def cost(self, size: Size) -> float:
        return 1e-3 + 1e-8 * size.cells + 1e-11 * size.rows**2 * (size.width + 40)

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        k = min(int(self.n_neighbors), len(y))
        self.votes_ = NeighbourVotes(matrix, y, weights, int(y.max()) + 1, k, bool(self.by_distance))

    def _encoded_importances(self) -> Array:
        """Return ReliefF's scores, which say how far each column keeps neighbours of different classes apart."""
        table = Table(self.votes_.points, Schema(self.votes_.points.shape[1]))
        data = Labelled(table, self.votes_.labels, np.arange(self.votes_.n_classes))
        return np.asarray(np.maximum(ReliefF("all").learn(data).scores_, 0))

    def _learned(self) -> Operation:
        return self.votes_
