"""TuRF: ReliefF again and again, each time without the worst columns."""

from dataclasses import KW_ONLY

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import check_choice, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.score.relief import ReliefF
from featwise.table import Labelled

_STEP_DOWN = 1e-12


@estimator
class TuRF(ReliefF):
    """Rank columns by scoring them with :class:`ReliefF`, dropping the worst and scoring the rest again.

    In a very wide table the useless columns decide which rows are near, and hide an interaction. Each round sharpens
    the neighbourhoods for the next. A column that lasts longer ranks higher. The ranking does not depend on
    ``n_features_to_select``.

    Moore and White (2007), "Tuning ReliefF for genome-wide genetic analysis".

    Parameters
    ----------
    drop : float
        The share of the remaining columns that each round drops. All rounds cost about ``1 / drop`` single ones.
    min_features : int
        The columns that the last round scores. It should exceed the number that interact.
    method : "relieff" or "multisurf"
        What scores each round. The other parameters are those of :class:`ReliefF`.

    Attributes
    ----------
    last_scores_ : each column's score in the last round that it took part in
    scores_ : those, with each round's dropped columns lowered just enough to stand below the ones that stayed

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import TuRF
    >>> X = np.random.default_rng(0).integers(2, size=(600, 100))
    >>> TuRF(3).fit(X, X[:, 7] ^ X[:, 8] ^ X[:, 9]).get_feature_names_out().tolist()
    ['x7', 'x8', 'x9']
    """

    _: KW_ONLY
    drop: float = 0.25
    min_features: int = 10
    method: str = "relieff"

    def cost(self, size: Size) -> float:
        return 5 * super().cost(size)

    def _neighbour_count(self) -> int | None:
        check_choice("method", self.method, ("relieff", "multisurf"))
        return super()._neighbour_count() if self.method == "relieff" else None

    def _score(self, data: Labelled) -> Array:
        check_number("drop", self.drop, 0.01, 1)
        check_number("min_features", self.min_features, 1, whole=True)
        values, levels = data.table.dense(), data.table.schema.levels
        self.last_scores_ = last = super()._score(data)
        columns, dropped = np.arange(len(levels)), []
        while len(columns) > self.min_features:
            staying = max(self.min_features, int(len(columns) * (1 - self.drop)))
            ranked = columns[np.argsort(-last[columns], kind="stable")]
            columns = np.sort(ranked[:staying])
            dropped.append(ranked[staying:])
            last[columns], _ = self._score_columns(data, values[:, columns], levels[columns], self.n_samples_)
        return _in_order_of_leaving(last, columns, dropped)

    def _relevant(self) -> Array:
        return self._above_noise(self.last_scores_)


def _in_order_of_leaving(last: Array, final: Array, dropped: list[Array]) -> Array:
    scores = last.copy()
    ceiling = scores[final].min()
    for columns in reversed(dropped):
        scores[columns] -= max(0.0, scores[columns].max() - ceiling + _STEP_DOWN)
        ceiling = scores[columns].min()
    return scores
