"""One row per key, or per period."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import check_choice, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import date_mask, one_or_more
from featwise.methods.prepare.merging import STATISTICS, RowMerger, first_rows, summarise
from featwise.operations.base import Operation
from featwise.operations.calendar import PERIODS, PeriodStart
from featwise.operations.cells import Replace
from featwise.operations.groups import GroupOfOne
from featwise.operations.structure import Chain, TakeColumns
from featwise.table import Labelled, Schema, Table
from featwise.table.frames import like
from featwise.table.schema import distinct


@estimator
class Aggregator(RowMerger):
    """Merge the training rows that share a key, a period or both. A merged row gets its most frequent class.

    It acts in a recipe, or in ``Staged``. ``transform`` merges nothing: each new row is a group of one. A missing key
    is a key of its own, and missing cells are left out of a statistic.

    Parameters
    ----------
    by : names, positions or a mask
        The keys.
    period : "hour", "day", "week", "month", "quarter" or "year"
        Dates among the keys move back to the start of it. If there are none, the only date column becomes a key.
    how : a statistic, a list of them, or {column: either}
        Of mean, sum, min, max, median, count, first, last and mode. Unless the map says otherwise, numbers get the
        mean, dates the earliest and categories the mode. A column with several gets names such as ``price_sum``.
    size : str
        The name of an added column that counts each group's rows.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import Aggregator
    >>> sales = pd.DataFrame({"shop": list("aab"), "units": [1, 2, 5]})
    >>> Aggregator("shop", how="sum").merge(sales).to_numpy().tolist()
    [['a', 3.0], ['b', 5.0]]
    """

    by: Any = None
    period: str | None = None
    how: str | Sequence[str] | Mapping[str | int, str | Sequence[str]] = "mean"
    size: str | None = None

    target = "none"

    def cost(self, size: Size) -> float:
        return 3e-3 + 2e-7 * size.rows + 3e-8 * size.cells

    def merge(self, X: Any) -> Any:
        """Fit, and return the merged rows of ``X`` in the order of their keys."""
        data = self.read(X, None)
        return like(self.learn(data).training_rows(data).table, X)

    def _learn(self, data: Labelled) -> Operation:
        schema = data.table.schema
        self.keys_ = self._keys(schema)
        _check_exact(data.table.take(self.keys_))
        dates = self.keys_[date_mask(schema)[self.keys_]]
        self._floor: Operation = Chain(())
        if self.period is not None:
            self._floor = Replace(dates, Chain((TakeColumns(dates), PeriodStart(self.period))))
        plan = [(j, statistic) for j, statistics in enumerate(self._statistics(schema)) for statistic in statistics]
        origins, self._statistic_of = (np.array(part) for part in zip(*plan, strict=True))
        repeats = np.bincount(origins)
        names = [schema.names[j] + (f"_{statistic}" if repeats[j] > 1 else "") for j, statistic in plan]
        names += [] if self.size is None else [str(self.size)]
        self._single = GroupOfOne(origins, self._statistic_of == "count", distinct(names))
        return Chain((self._floor, self._single))

    def _keys(self, schema: Schema) -> Array:
        keys = list(dict.fromkeys(schema.find(self.by).tolist()))
        if self.period is not None:
            check_choice("period", self.period, PERIODS)
            if not schema.dates.intersection(keys):
                if len(schema.dates) != 1:
                    raise InputError(
                        f"A period needs a date column, and the table has {len(schema.dates)}. Name one in by."
                    )
                keys += schema.dates
        if not keys:
            raise InputError("Say which rows to merge, as in aggregate(by=shop) or aggregate(period=month).")
        return np.array(keys)

    def _statistics(self, schema: Schema) -> list[list[str]]:
        """Return the statistics of each column."""
        if isinstance(self.how, Mapping):
            named = {int(schema.find(column)[0]): _checked(how) for column, how in self.how.items()}
            for_numbers = ["mean"]
        else:
            named, for_numbers = {}, _checked(self.how)
        result = []
        for j, name in enumerate(schema.names):
            if schema.nominal[j]:
                default, unfit = ["mode"], {"mean", "sum", "min", "max", "median"}
            elif j in schema.dates:
                default, unfit = ["min"], {"sum"}
            else:
                default, unfit = for_numbers, set()
            statistics = named.get(j, default)
            if wrong := unfit.intersection(statistics):
                raise InputError(f"Column {name!r} does not hold numbers, so it has no {min(wrong)}.")
            if j in self.keys_ and j in named:
                raise InputError(f"Column {name!r} is a key, so how cannot name it. Count rows with size=rows.")
            result.append(["first"] if j in self.keys_ else statistics)
        return result

    def _merge(self, data: Labelled) -> tuple[Array, Table, Array | None]:
        table = self._floor.apply(data.table)
        values, origins = table.dense(), self._single.origins
        keys = pd.DataFrame(values[:, self.keys_])
        group = keys.groupby(list(keys), dropna=False).ngroup().to_numpy()
        sizes, schema = np.bincount(group), self._single.output(table.schema)
        out = np.empty((len(sizes), schema.width), order="F")
        out[:, len(origins) :] = sizes[:, None]
        for statistic in np.unique(self._statistic_of).tolist():
            places = np.flatnonzero(self._statistic_of == statistic)
            columns = origins[places]
            if np.isin(columns, self.keys_).all():
                out[:, places] = values[np.ix_(first_rows(group), columns)]
            else:
                out[:, places] = summarise(values[:, columns], group, statistic)
        weights = None if data.weights is None else np.bincount(group, data.weights) / sizes
        return group, Table(out, schema), weights


def _check_exact(keys: Table) -> None:
    """Refuse numbers so long that different keys may have been rounded to the same float."""
    if len(long := np.flatnonzero((np.abs(keys.dense()) >= 2**53).any(axis=0))):
        raise InputError(
            f"The keys in {keys.schema.names[long[0]]!r} have too many digits to be told apart as numbers. "
            "Read them as categories, with --categorical or categorical_features."
        )


def _checked(how: object) -> list[str]:
    return list(dict.fromkeys(one_or_more("statistic", how, STATISTICS)))
