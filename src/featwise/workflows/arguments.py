"""The arguments of a Python call, in the form in which a command gives them."""

from dataclasses import replace

import pandas as pd
from numpy.typing import ArrayLike

from featwise.advisor.settings import Columns
from featwise.files.column_order import Origin
from featwise.files.read import Dataset
from featwise.table import as_table
from featwise.table.frames import unwrap
from featwise.table.labelled import per_row
from featwise.table.schema import distinct


def dataset_of(X: object, y: ArrayLike | None, categorical_features: Columns | None) -> Dataset:
    """Return ``X`` as if it were a file with ``y`` in its last column. Only a frame's cells count as written."""
    if isinstance(X, Dataset):
        return X
    table = as_table(X, categorical_features)
    names = table.schema.labels or table.schema.names
    table = replace(table, schema=replace(table.schema, given_names=names))
    labels = None
    if y is not None:
        name = getattr(y, "name", None)
        target = distinct([*names, "target" if name is None else str(name)])[-1]
        labels = pd.Series(per_row(y, len(table), "y"), name=target)
    written = None
    if isinstance(frame := unwrap(X)[0], pd.DataFrame) and not table.is_sparse:
        written = pd.concat([frame.set_axis(names, axis=1).reset_index(drop=True), labels], axis=1)
    origin = Origin(names) if labels is None else Origin((*names, target), target)
    return Dataset(table, labels, None, (), origin, written)
