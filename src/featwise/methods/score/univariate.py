"""What every ranker that looks at one column at a time shares."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.evaluation.task import Regression
from featwise.methods.base import TakesWeights, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.score.blocks import SORTED_CELLS, assemble, map_columns
from featwise.methods.score.merging import Summariser, Summed, sum_parts
from featwise.methods.score.ranker import Ranker
from featwise.methods.score.significance import Significance, Test
from featwise.methods.score.target import Target, table_and_target
from featwise.table import Labelled, Table
from featwise.table.frames import is_dask

Scored = tuple[Any, ...]
"""A block's scores, then the parts of their ``Test``, then any further figures."""


@estimator
class Univariate(TakesWeights, Ranker):
    """A ranker that scores each column alone, nominal or numeric, against classes or a continuous target.

    Parameters
    ----------
    n_features_to_select : int, (least, most), "auto" or "all"
        ``"auto"`` keeps the columns that are significant at the false discovery rate ``alpha``, or else the best one.
    continuous_target : bool
        Take numeric labels for measurements even though they look like classes, as grades from 1 to 5 do.

    Attributes
    ----------
    pvalues_ : one p-value per input column; 1 where nothing can be tested
    adjusted_pvalues_ : the same after Benjamini and Hochberg's adjustment
    """

    _: KW_ONLY
    alpha: float = 0.05
    continuous_target: bool = False
    n_jobs: int | None = None

    target = "any"
    merges: ClassVar[bool] = False
    """Whether the scores follow from sums over the rows. If so, the class has ``summariser`` and ``_from_sums``."""
    _block_cells: ClassVar[int] = SORTED_CELLS
    _n_further: ClassVar[int] = 0
    _useless: ClassVar[float] = 0.0
    """The score of a constant column."""

    keeps_sparse = True

    def cost(self, size: Size) -> float:
        return 1e-3 + 5e-8 * size.cells

    @property
    def pvalues_(self) -> Array:
        check_is_fitted(self)
        return self._significance.pvalues

    @property
    def adjusted_pvalues_(self) -> Array:
        check_is_fitted(self)
        return self._significance.adjusted

    def fit(self, X: object, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows of ``X`` and their labels ``y``. A whole weight counts as that many rows.

        ``X`` may be a Dask DataFrame of any size, with ``y`` a Dask Series or the name of a column.
        """
        if not (self.merges and is_dask(X)):
            return super().fit(X, y, sample_weight)
        partitioned = self._read_parts(X, y, sample_weight)
        if partitioned.in_memory:
            return self.learn(partitioned.sample)
        return self.learn(sum_parts([self], partitioned, [type(self).__name__])[0])

    def summariser(self, sample: Table, target: Target) -> Summariser:
        """Return the function that sums up rows like the sample's, whose columns are all numeric or all nominal."""
        raise NotImplementedError

    def cuts_numbers(self, sample: Labelled) -> bool:
        """Tell whether the sums depend on intervals that come from the sample."""
        return False

    def _from_sums(self, sums: Any) -> Scored:
        raise NotImplementedError

    def _prepare(self, table: Table, target: Target) -> Target:
        """Check the parameters, and return the target as the two methods below take it."""
        return target

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        raise NotImplementedError

    def _nominal(self, codes: Array, levels: Array, target: Target) -> Scored:
        raise NotImplementedError

    def table_and_target(self, data: Labelled) -> tuple[Table, Target]:
        """Return the rows that count, and the target as the parameters define it."""
        check_number("alpha", self.alpha, 0, 1)
        table, target = table_and_target(data)
        if self.continuous_target and target.task.has_classes:
            if data.classes.dtype.kind not in "biuf":
                raise InputError("continuous_target needs a target of numbers, and this one is text.")
            target = Target(target.task.decode(target.y).astype(np.float64), Regression(), target.weights)
        return table, target

    def _by_blocks(self, data: Labelled) -> list[tuple[Array, Scored]]:
        if isinstance(data, Summed):
            self._n_rows = float(data.n_rows)
            return [(columns, self._from_sums(sums)) for columns, sums in data.sums]
        table, target = self.table_and_target(data)
        self._n_rows = float(target.weights.sum())
        target = self._prepare(table, target)
        return map_columns(
            table,
            target.n_classes,
            lambda values: self._numeric(values, target),
            lambda codes, levels: self._nominal(codes, levels, target),
            self.n_jobs,
            self._block_cells,
        )

    def _score(self, data: Labelled) -> Array:
        figures = assemble(self._by_blocks(data), 5 + self._n_further, data.table.schema.width)
        self._significance, self._further = Significance(Test(*figures[1:5])), figures[5:]
        return np.asarray(np.maximum(figures[0], self._useless))

    def _relevant(self) -> Array:
        return np.asarray(self._significance.discoveries(self.alpha) & (self.scores_ > self._useless))
