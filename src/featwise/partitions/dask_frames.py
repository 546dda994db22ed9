"""Dask: its data frames as tables in parts, and its workers as the place where parts are read."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.errors import InputError, unknown
from featwise.partitions.parts import PartitionedTable, Parts, added
from featwise.partitions.sampling import draw_sample
from featwise.table.build import as_table, conform
from featwise.table.frames import is_dask
from featwise.table.schema import Schema
from featwise.table.table import Table

_LABEL = "__featwise_label__"
_BATCH_CELLS = 1 << 22
_MERGED_AT_ONCE = 8


def on_dask(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], scheduler: object = None) -> Any:
    """Be a ``Runner`` on a Dask client, or else on Dask's current scheduler. The workers add the results in a tree."""
    from dask.delayed import delayed

    task = delayed(function, name="featwise", pure=False)
    tasks = [task(*arguments) for arguments in calls]
    while len(tasks) > 1:
        tasks = [delayed(added)(tasks[i : i + _MERGED_AT_ONCE]) for i in range(0, len(tasks), _MERGED_AT_ONCE)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return tasks[0].compute(scheduler=scheduler)


def read_frame(X: Any, y: Any, categorical_features: Any = "from_dtype") -> PartitionedTable:
    """Sample a Dask DataFrame whose labels are the Dask Series ``y``, or its column of that name."""
    if X.ndim != 2:
        raise InputError("X must be a table of rows and columns. Turn the Dask Series into one with to_frame().")
    if isinstance(y, str | int):
        if y not in X.columns:
            raise unknown("target", y, map(str, X.columns))
        X, y = X.drop(columns=y), X[y]
    if not is_dask(y) or y.ndim != 1:
        raise InputError("With a Dask DataFrame, y must be the name of one of its columns, or a Dask Series.")
    drawn = draw_sample(Parts(X.assign(**{_LABEL: y}).to_delayed(), _Partitions(), on_dask), max(1, len(X.columns)))
    rows = pd.concat(drawn.pieces, ignore_index=True)
    # Joining partitions with different categories loses the type, and numbered categories would become numbers.
    nominal = [name for name, dtype in drawn.pieces[0].dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    rows = rows.astype(dict.fromkeys(nominal, "category"))
    return drawn.to_table(as_table(rows.iloc[:, :-1], categorical_features), rows[_LABEL], _LABEL)


class _Partitions:
    """Reads pandas frames whose last column holds the labels."""

    def labels(self, part: pd.DataFrame) -> Iterator[pd.Series]:
        yield part[_LABEL]

    def pick(self, part: pd.DataFrame, choose: Callable[[pd.Series], Array]) -> list[pd.DataFrame]:
        return [part.iloc[np.flatnonzero(choose(part[_LABEL]))]]

    def tables(self, part: pd.DataFrame, schema: Schema, used: Array) -> Iterator[Table]:
        frame = part.set_axis(schema.names, axis=1)
        step = max(100, _BATCH_CELLS // len(used))
        for start in range(0, len(frame), step):
            yield conform(frame.iloc[start : start + step], schema, "the first rows", used)
