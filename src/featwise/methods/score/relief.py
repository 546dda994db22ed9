"""Relief, ReliefF and MultiSURF: scores from the differences between rows and their neighbours."""

from dataclasses import KW_ONLY, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from featwise.arrays import Array
from featwise.errors import warn
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.score.ranker import Ranker
from featwise.methods.score.relief_scores import Neighbourhoods
from featwise.table import Labelled

_SPILL = 0.15
"""The share of the best score that useless columns often reach when the nearest rows of other classes are far away."""


@estimator
class NeighbourRanker(Ranker):
    """What the Relief family shares. A subclass supplies ``_neighbour_count``."""

    _: KW_ONLY
    n_samples: int | str = "auto"
    random_state: Seed = 0
    n_jobs: int | None = None

    finds_interactions = True

    def cost(self, size: Size) -> float:
        # Every pair of rows is compared, up to the size at which a sample takes over.
        return 0.001 + 1e-8 * size.cells * (1 + size.classes / 3) + min(3e-11 * size.rows**2 * (size.width + 30), 13)

    def fit(self, X: object, y: object = None, *, row_weights: ArrayLike | None = None) -> Self:
        """Score the columns of ``X`` by the classes ``y``.

        ``row_weights`` say how much each row counts in the mean and in the class shares; a row of weight 0 is left
        out. Unlike scikit-learn's ``sample_weight`` they do not repeat rows, whose copies would be their neighbours.
        """
        return self.learn(self.read(X, y, row_weights))

    def _neighbour_count(self) -> int | None:
        """Return the number of neighbours in each class, or ``None`` for MultiSURF's rule."""
        raise NotImplementedError

    def _score(self, data: Labelled) -> Array:
        scores, self.n_samples_ = self._score_columns(data, data.table.dense(), data.table.schema.levels)
        return scores

    def _relevant(self) -> Array:
        return self._above_noise(self.scores_)

    def _above_noise(self, scores: Array) -> Array:
        """Return the mask of the scores that exceed the spread of the negative ones, and what spills from the best.

        Their spread, not their depth: in a narrow table all useless columns may score well below zero, since they are
        the only ones in which a row's nearest hits can differ. MultiSURF takes no far rows, so nothing spills.
        """
        negative = scores[scores < 0]
        spill = 0 if self._neighbour_count() is None else _SPILL * scores.max()
        return np.asarray(scores > max(spill, np.ptp(negative) if len(negative) else 0))

    def _score_columns(self, data: Labelled, values: Array, levels: Array, count: int = 0) -> tuple[Array, int]:
        """Return the scores and the number of rows scored, which is ``count`` if given, or else by ``n_samples``."""
        rows = Neighbourhoods(values, levels, data.y, data.weights, self._neighbour_count(), self.n_jobs)
        count = count or self._sample_size(rows)
        return rows.scores(count, self._seed), count

    def _sample_size(self, rows: Neighbourhoods) -> int:
        if self.n_samples not in ("auto", "all"):
            check_number('n_samples, unless "auto" or "all",', self.n_samples, 1, whole=True)
            return min(int(self.n_samples), len(rows))
        count = rows.affordable() if self.n_samples == "auto" else len(rows)
        if count < len(rows):
            warn(
                f"{type(self).__name__} scored a sample of {count:,} of the {len(rows):,} rows, with neighbours from "
                'all of them. Set n_samples to another number, or to "all".'
            )
        return count


@estimator
class ReliefF(NeighbourRanker):
    """Score columns by how much more they differ between near rows of other classes than of the same class.

    For each row, take the ``n_neighbors`` nearest rows of every class. A column gains its mean difference to the
    other classes' rows, weighted by the shares of those classes, and loses its mean difference to the rows of the
    row's own class. The score is the mean over the rows, from -1 to 1. It finds columns that matter only together.

    A difference is ``|a - b| / range`` for numbers and 0 or 1 for levels, and a distance is their sum. Missing values
    are treated as in Weka. Rows tied at the last place share it, so the order of the rows does not matter.

    Kononenko (1994), "Estimating attributes: analysis and extensions of RELIEF".

    Parameters
    ----------
    n_features_to_select : int, (least, most), "auto" or "all"
        ``"auto"`` keeps the columns whose scores exceed the spread of the negative scores, which are noise, and 15 % of
        the best score.
    n_neighbors : int
        Neighbours in each class. A smaller class supplies what it has.
    n_samples : int, "auto" or "all"
        How many rows to score; their neighbours come from all the rows. ``"auto"`` is all of them unless the table
        is very large, and then a sample, with a warning.
    random_state : int
        Seeds that sample.
    n_jobs : int, optional
        Threads; every core by default.

    Attributes
    ----------
    scores_, ranking_ : each column's score, and its place from 1
    n_samples_ : the number of rows scored

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import ReliefF
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> ReliefF(2).fit(X, X[:, 1] * X[:, 5] > 0).get_feature_names_out().tolist()
    ['x1', 'x5']
    """

    _: KW_ONLY
    n_neighbors: int = 10

    def _neighbour_count(self) -> int | None:
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        return self.n_neighbors


@estimator
class Relief(NeighbourRanker):
    """The original Relief: :class:`ReliefF` with one neighbour in each class, and otherwise the same parameters.

    Kira and Rendell (1992), "A practical approach to feature selection".

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import Relief
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> Relief(2).fit(X, X[:, 1] * X[:, 5] > 0).get_feature_names_out().tolist()
    ['x1', 'x5']
    """

    def _neighbour_count(self) -> int | None:
        return 1


@estimator
class MultiSURF(NeighbourRanker):
    """:class:`ReliefF` with no number of neighbours to choose, and otherwise the same parameters.

    A row's neighbours are the rows strictly closer than the mean of its distances less half their standard
    deviation. A column gains its mean difference to the neighbours of all other classes, pooled, and loses its mean
    difference to those of the row's own class.

    Urbanowicz et al. (2018), "Benchmarking Relief-based feature selection methods for bioinformatics data mining".

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import MultiSURF
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> MultiSURF(2).fit(X, X[:, 1] * X[:, 5] > 0).get_feature_names_out().tolist()
    ['x1', 'x5']
    """

    def cost(self, size: Size) -> float:
        return 2 * super().cost(replace(size, classes=2))

    def _neighbour_count(self) -> int | None:
        return None
