"""A file's columns in the form in which they are copied to another file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.errors import listed, warn
from featwise.files.numbers import parse_numbers
from featwise.files.read import Dataset
from featwise.table.frames import to_pandas


def typed_columns(data: Dataset) -> Any:
    """Return a pandas frame of the features and the target as they were read, in the file's order."""
    frame = to_pandas(data.table)
    if data.y is not None:
        frame = pd.concat([frame, data.y], axis=1)
    return frame[[name for name in data.columns if name in frame]]


def copies(data: Dataset, names: Sequence[str], *, as_text: bool) -> Any:
    """Return a pandas frame of these columns: for a text file, cell for cell as written.

    The exception is a column of decimal commas, which would be misread in comma-separated text.
    """
    typed = typed_columns(data)[list(names)]
    if not as_text or data.written is None:
        whole = [name for name, column in typed.items() if _whole(column)]
        return typed.astype(dict.fromkeys(whole, "Int64"))
    columns = {name: data.written[name] for name in names}
    if commas := [name for name in names if _has_decimal_commas(typed[name], columns[name])]:
        warn(f"Written with decimal points, as the output's other numbers are: {listed(commas)}.")
    return pd.DataFrame({**columns, **{name: typed[name] for name in commas}}, index=typed.index)


def _whole(column: Any) -> bool:
    if not isinstance(column.dtype, np.dtype) or column.dtype.kind != "f":
        return False
    values = np.nan_to_num(column.to_numpy())
    return bool(((values == np.round(values)) & (np.abs(values) < 2**53)).all())


def _has_decimal_commas(typed: Any, written: Any) -> bool:
    """Tell whether the numbers would change if every comma were taken to separate thousands."""
    if typed.dtype.kind != "f":
        return False
    plain = parse_numbers(pa.array(written.str.replace(",", "").to_numpy(object, na_value=None), pa.string()))[0]
    values = typed.to_numpy()
    return not np.allclose(plain[~np.isnan(values)], values[~np.isnan(values)], rtol=1e-6, atol=0)
