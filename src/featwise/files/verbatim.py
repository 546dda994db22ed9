"""A file's columns in the form in which they are copied to another file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.cells.numbers import parse_numbers, without_limits
from featwise.errors import listed, warn
from featwise.files.read import Dataset
from featwise.table.frames import to_pandas


def typed_columns(data: Dataset) -> pd.DataFrame:
    """Return a pandas frame of the features and the target as they were read, in the file's order."""
    frame = to_pandas(data.table)
    if data.y is not None:
        frame = pd.concat([frame, data.y], axis=1)
    return frame[[name for name in data.columns if name in frame]]


def copies(data: Dataset, names: Sequence[str], *, as_text: bool) -> pd.DataFrame:
    """Return a pandas frame of these columns, cell for cell as written.

    Text that spells numbers or dates becomes those, unless the copy is to be text too. Even then decimal commas do,
    since they would be misread in comma-separated text.
    """
    typed = typed_columns(data)[list(names)]
    if data.written is None:
        return typed
    columns = {name: data.written[name] for name in names}
    texts = [name for name, column in columns.items() if column.dtype == "str"]
    if not as_text:
        columns.update({name: _stored(typed[name], columns[name]) for name in texts})
    elif commas := [name for name in texts if _has_decimal_commas(typed[name], columns[name])]:
        warn(f"Written with decimal points, as the output's other numbers are: {listed(commas)}.")
        columns.update({name: typed[name] for name in commas})
    return pd.DataFrame(columns, index=typed.index)


def _stored(typed: pd.Series, written: pd.Series) -> pd.Series:
    """Return a column of text as a format with types should hold it."""
    if typed.dtype.kind != "f":
        return typed if typed.dtype.kind in "iM" else written.mask(typed.isna())
    values = np.nan_to_num(typed.to_numpy())
    return typed.astype("Int64") if ((values == np.round(values)) & (np.abs(values) < 2**53)).all() else typed


def _has_decimal_commas(typed: pd.Series, written: pd.Series) -> bool:
    """Tell whether the numbers would change if every comma were taken to separate thousands."""
    if typed.dtype.kind != "f":
        return False
    cells = pa.array(written.str.replace(",", "").to_numpy(object, na_value=None), pa.string())
    plain, values = parse_numbers(without_limits(cells)[0])[0], typed.to_numpy()
    return not np.allclose(plain[~np.isnan(values)], values[~np.isnan(values)], rtol=1e-6, atol=0)
