"""All-relevant selection against shuffled copies."""

from dataclasses import KW_ONLY, replace

import numpy as np
from scipy.special import bdtr

from featwise.arrays import Array
from featwise.errors import warn
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.select.embedded.trees import ForestSelector
from featwise.table import Labelled

REJECTED, TENTATIVE, CONFIRMED = range(3)
_LEAST_SHADOWS = 5


@estimator
class Boruta(ForestSelector):
    """Keeps every column that a forest finds more useful than shuffled columns (Kursa and Rudnicki 2010).

    Each round grows a forest on the columns still in play and a shuffled copy of each. A column scores a hit if it
    beats the best copy. It is confirmed, or rejected and removed, once its hits are too many or too few for a fair
    coin. Redundant columns are all kept: the aim is what is relevant, not the smallest subset.

    Parameters
    ----------
    alpha : the level of each one-sided binomial test, before Bonferroni's correction for the number of columns
    max_rounds : columns that are undecided after this many rounds stay tentative
    keep_tentative : whether ``"auto"`` keeps those too
    n_trees, max_depth, balanced : each round's forest, as in ``ForestSelector``

    Attributes
    ----------
    decisions_ : "confirmed", "tentative" or "rejected" for each column
    scores_ : 2, 1 or 0 for these, plus ``a / (a + b)`` for the column's importance a and the best copy's b
    n_rounds_ : how many rounds ran

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import Boruta
    >>> X = np.random.default_rng(0).normal(size=(300, 4))
    >>> Boruta().fit(X, X[:, 0] * X[:, 1] > 0).get_support().tolist()
    [True, True, False, False]
    """

    _: KW_ONLY
    alpha: float = 0.01
    max_rounds: int = 100
    keep_tentative: bool = False
    max_depth: int | None = 5

    def cost(self, size: Size) -> float:
        # Most columns are out after some rounds.
        early, late = min(self.max_rounds, 15), min(max(self.max_rounds - 15, 0), 60)
        wide = super().cost(replace(size, columns=2 * size.columns))
        return early * wide + late * super().cost(replace(size, columns=30))

    def _score(self, data: Labelled) -> Array:
        check_number("alpha", self.alpha, 1e-12, 0.5)
        check_number("max_rounds", self.max_rounds, 1, whole=True)
        rows, width = self._training_set(data), data.table.schema.width
        rng = np.random.default_rng(self._seed)
        state, hits = np.full(width, TENTATIVE), np.zeros(width, np.intp)
        own, rival = np.zeros(width), np.zeros(width)
        self.n_rounds_ = 0
        while self.n_rounds_ < self.max_rounds and (state == TENTATIVE).any():
            self.n_rounds_ += 1
            playing = state != REJECTED
            live = playing[rows.origins]
            ranks, origins = _with_shadows(rows.ranks[live], rows.origins[live], width, rng)
            shares = self._importances(rows._replace(ranks=ranks, origins=origins), width, rng)
            real, shadows = np.split(shares, [width])
            hits += real > shadows.max()
            own += real
            rival += playing * shadows.max()
            undecided, level = state == TENTATIVE, self.alpha / width
            state[undecided & (bdtr(self.n_rounds_ - hits, self.n_rounds_, 0.5) < level)] = CONFIRMED
            state[undecided & (bdtr(hits, self.n_rounds_, 0.5) < level)] = REJECTED
        self.decisions_ = np.array(["rejected", "tentative", "confirmed"], object)[state]
        if not (state == CONFIRMED).any():
            warn("Boruta confirmed no column. The best-scoring one is kept, but it may be noise.")
        return np.asarray(state + own / (own + rival + 1e-12))

    def _relevant(self) -> Array:
        return np.asarray(self.scores_ >= (TENTATIVE if self.keep_tentative else CONFIRMED))


def _with_shadows(ranks: Array, origins: Array, width: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Append shuffled copies, numbered from ``width``. A nominal column's indicators are shuffled alike."""
    places = np.unique(origins, return_inverse=True)[1]
    count = int(places[-1]) + 1
    columns, owners = [ranks], [origins]
    for copy in range(-(-_LEAST_SHADOWS // count)):
        for place, block in enumerate(np.split(ranks, np.flatnonzero(np.diff(places)) + 1)):
            columns.append(block.take(rng.permutation(ranks.shape[1]), axis=1))
            owners.append(np.full(len(block), width + copy * count + place))
    return np.concatenate(columns), np.concatenate(owners)
