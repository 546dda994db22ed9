"""Selection by one score per column."""

from copy import copy
from dataclasses import field
from typing import Self

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import estimator
from featwise.methods.selector import FeatureCount, Request, Selector
from featwise.operations.base import mask_of
from featwise.table import Labelled

_MANY_COLUMNS = 5_000
"""From here on NumPy's two vectorised sorts are quicker than its one stable sort."""


@estimator
class Ranker(Selector):
    """A selector that keeps the best-scoring columns. A subclass supplies ``_score``.

    Attributes
    ----------
    scores_ : one score per input column; higher is better
    ranking_ : each column's place, from 1; ties go to the earlier column
    """

    n_features_to_select: FeatureCount = field(default="auto", kw_only=False)

    def _score(self, data: Labelled) -> Array:
        raise NotImplementedError

    def _relevant(self) -> Array:
        """Return the mask of the columns that ``"auto"`` keeps.

        A useless column scores below zero as often as above it, so the lowest score shows how far noise reaches.
        """
        return np.asarray(self.scores_ > max(0.0, -self.scores_.min()))

    def _select(self, data: Labelled, request: Request) -> Array:
        self.scores_ = self._score(data)
        order = _descending(self.scores_)
        self.ranking_ = np.empty_like(order)
        self.ranking_[order] = np.arange(1, len(order) + 1)
        return self._best_units(request)

    def reselected(self, n_features_to_select: FeatureCount) -> Self:
        """Return a fitted copy that keeps another number of features, without scoring them again."""
        other = copy(self)
        other.n_features_to_select = n_features_to_select
        request = other._request(self.schema_)
        other.operation_ = other._take(request, other._best_units(request))
        return other

    def _best_units(self, request: Request) -> Array:
        # A unit stands where its best column does, behind the units that must be kept.
        width = len(self.ranking_)
        places = np.full(request.n_units, width)
        np.minimum.at(places, request.unit_of, self.ranking_)
        count = request.least
        if request.least < request.most:
            relevant = np.union1d(request.unit_of[self._relevant()], request.kept)
            places[~mask_of(relevant, request.n_units)] += width
            count = int(np.clip(len(relevant), request.least, request.most))
        places[request.kept] = 0
        return np.argpartition(places, count - 1)[:count]


def _descending(scores: Array) -> Array:
    """Return the columns by falling score, the earlier first on ties."""
    width = len(scores)
    if width < _MANY_COLUMNS:
        return np.argsort(-scores, kind="stable")
    order = np.argsort(-scores)
    falling = scores[order]
    tiers = np.append(0, np.cumsum(falling[1:] != falling[:-1])) * width
    return np.asarray(np.sort(tiers + order) - tiers)
