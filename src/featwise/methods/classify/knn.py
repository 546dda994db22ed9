"""Nearest neighbours."""

from typing import ClassVar

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_number, estimator
from featwise.methods.classify.encoded import DistanceClassifier
from featwise.model.operation import Operation
from featwise.model.operations.neighbour_votes import NeighbourVotes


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

    score_power: ClassVar[float] = 0.85

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        k = min(int(self.n_neighbors), len(y))
        self.votes_ = NeighbourVotes(matrix, y, weights, int(y.max()) + 1, k, bool(self.by_distance))

    def _learned(self) -> Operation:
        return self.votes_
