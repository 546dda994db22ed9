"""Supervised discretisation."""

from dataclasses import KW_ONLY

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.methods.base import TakesWeights, check_choice, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import LevelMaker
from featwise.methods.score.blocks import map_columns
from featwise.methods.score.cells import Cells
from featwise.methods.score.target import table_and_target
from featwise.operations.bins import Bins
from featwise.table import Labelled, Table


@estimator
class MDLDiscretizer(TakesWeights, LevelMaker):
    """Cut each numeric column where that pays for itself in class information (Fayyad and Irani 1993).

    The best cut is kept, and both sides are cut again, for as long as the gain exceeds the length of describing it. A
    column with no such cut becomes constant. Nominal columns and missing cells stay as they are. A data frame comes
    back with intervals as categories, and an array with their numbers, from 0.

    Parameters
    ----------
    penalty : "rows" or "candidates"
        Naming a cut costs the log of the rows less one, as in the paper, or of the places between distinct values, as
        in featwise's scores and Weka's "better encoding".

    Attributes
    ----------
    cuts_ : each input column's cut points, or ``None`` for a nominal one

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import MDLDiscretizer
    >>> MDLDiscretizer().fit(*load_iris(return_X_y=True)).cuts_[3].tolist()
    [0.8, 1.75]
    """

    penalty: str = "rows"
    _: KW_ONLY
    n_jobs: int | None = None

    def cost(self, size: Size) -> float:
        return 1e-3 + 5e-8 * size.cells

    def _learn(self, data: Labelled) -> Bins:
        check_choice("penalty", self.penalty, ("rows", "candidates"))
        table, target = table_and_target(data.with_table(Table(data.table.dense(), data.table.schema)))

        def cut(values: Matrix) -> list[Array]:
            cells = Cells.of(values, target)
            points, starts = cells.cuts(cells.mdl_marks(target, by_candidates=self.penalty == "candidates"))
            return np.split(points, starts[1:-1])

        cuts = dict.fromkeys(np.flatnonzero(~table.schema.nominal).tolist(), np.empty(0))
        for columns, points in map_columns(table, target.n_classes, cut, lambda *_: [], self.n_jobs):
            cuts.update(zip(columns.tolist(), points, strict=False))
        self.cuts_ = [cuts.get(j) for j in range(table.schema.width)]
        return Bins.at(cuts)
