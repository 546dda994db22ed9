"""What the filters that choose columns one after another share."""

from dataclasses import KW_ONLY, field

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import TakesWeights, check_choice, estimator
from featwise.methods.cost import Size
from featwise.methods.score.cells import check_bins, in_classes
from featwise.methods.score.counts import MISSING
from featwise.methods.score.target import table_and_target
from featwise.methods.select.coded import Coded
from featwise.methods.selector import FeatureCount, Request, Selector
from featwise.table import Labelled

MOST_BY_DEFAULT = 100
"""Where ``"auto"`` ends a greedy search that nothing else has ended."""


@estimator
class SubsetFilter(TakesWeights, Selector):
    """A filter that weighs columns against each other as well as against the target.

    A continuous target is cut into bins of equal frequency. If fewer columns are chosen than were asked for, the most
    relevant of the others make up the number.

    Parameters
    ----------
    bins : "mdl" or int
        Cut numeric columns by Fayyad and Irani's rule, or into so many bins of equal frequency.
    adjusted : bool
        Take off the information that a column's number of levels gains by luck.

    Attributes
    ----------
    order_ : the positions of the selected columns, in the order in which they were chosen
    relevance_ : how much each input column alone says about the target, by the method's own measure
    """

    n_features_to_select: FeatureCount = field(default="auto", kw_only=False)
    _: KW_ONLY
    bins: int | str = "mdl"
    adjusted: bool = False
    n_jobs: int | None = None

    target = "any"
    keeps_sparse = True

    def cost(self, size: Size) -> float:
        return 3e-3 + size.width * (5e-8 * size.rows + min(size.width, 50) * (3e-7 + 1e-10 * size.rows))

    def _choose(self, data: Labelled, request: Request) -> list[int]:
        """Set ``relevance_``, and return units in the order of choice. The kept ones need not be among them."""
        raise NotImplementedError

    def _select(self, data: Labelled, request: Request) -> Array:
        units = list(dict.fromkeys(request.kept.tolist() + self._choose(data, request)))
        if len(units) < request.least:
            units = list(dict.fromkeys(units + request.unit_of[descending(self.relevance_)].tolist()))[: request.least]
        chosen = np.array(units, np.intp)
        places = np.full(request.n_units, len(chosen))
        places[chosen] = np.arange(len(chosen))
        columns = np.flatnonzero(request.columns(chosen))
        self.order_ = columns[np.argsort(places[request.unit_of[columns]], kind="stable")]
        return chosen

    def _code(self, data: Labelled, missing: str) -> Coded:
        check_bins(self.bins)
        check_choice("missing", missing, MISSING)
        table, target = table_and_target(data)
        return Coded.of(table, in_classes(target), self.bins, missing, self.n_jobs, self.adjusted)

    def _set_relevance(self, columns: Array, values: Array) -> None:
        self.relevance_ = np.zeros(self.n_features_in_)
        self.relevance_[columns] = values

    def _greedy_limit(self, request: Request) -> int:
        automatic = isinstance(self.n_features_to_select, str) and self.n_features_to_select == "auto"
        return min(request.most, max(request.least, MOST_BY_DEFAULT)) if automatic else request.most


def rounded(scores: Array) -> Array:
    """Drop the last digits, so that rounding cannot part scores that are equal, and the earlier column wins."""
    mantissas, exponents = np.frexp(scores)
    return np.asarray(np.ldexp(np.rint(mantissas * 2.0**36), exponents - 36))


def descending(scores: Array) -> Array:
    return np.argsort(-rounded(scores), kind="stable")
