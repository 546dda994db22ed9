"""What a column is likely to be, where nobody has said and there may be no labels."""

import pandas as pd

from featwise.files.read import Dataset
from featwise.screening.identifiers import identifiers
from featwise.table import Table
from featwise.table.frames import to_pandas


def identifier_names(data: Dataset) -> list[str]:
    """Return the columns that name or number the rows."""
    return [data.table.schema.names[j] for j in identifiers(data.table)]


def last_column(table: Table) -> pd.Series:
    last = table.take([table.schema.width - 1])
    return to_pandas(Table(last.dense(), last.schema)).iloc[:, 0]


def looks_like_classes(column: pd.Series) -> bool:
    """Tell whether a pandas column could be the labels: text or a few whole numbers, whose values repeat."""
    known = column.dropna()
    count = known.nunique()
    if column.dtype.kind in "mM" or not 0 < 2 * count <= len(known):
        return False
    if column.dtype.kind not in "iuf":
        return True
    numbered = known.min() in (0, 1) and known.max() - known.min() == count - 1
    return bool((known % 1 == 0).all() and count <= max(2, min(100 if numbered else 10, len(known) / 5)))
