"""Moving between tables and other libraries' containers."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array, Matrix
from featwise.cells.arrow import TEXT
from featwise.cells.reading import PLAIN, Reading
from featwise.cells.typed import SECONDS_PER_DAY
from featwise.errors import InputError
from featwise.table.table import Table

_READING = "featwise_reading"


def unwrap(X: Any) -> tuple[Any, list[object] | None]:
    """Return ``X`` as a pandas frame, a NumPy array or a CSR matrix, and its column labels if it has any."""
    if isinstance(X, pd.DataFrame):
        return X, X.columns.tolist()
    if isinstance(X, np.ndarray):
        return unwrap(pd.DataFrame(X)) if X.dtype.names else (unmasked(X), None)
    if hasattr(X, "tocsr"):
        matrix = X.tocsr()
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        return matrix, None
    if is_dask(X):
        raise InputError("This needs a table in memory. Call compute() on the Dask DataFrame, or on a sample of it.")
    if _is_records(X):
        return unwrap(_records(X))
    if (frame := other_frame(X)) is not None:
        numeric = all(dtype.is_float() or dtype.is_integer() for dtype in set(frame.schema.dtypes()))
        return frame.to_numpy() if numeric and frame.columns else frame.to_pandas(), frame.columns
    array = np.asarray(X)
    return np.asarray(X, object) if array.dtype.kind in "US" else array, None


def unmasked(array: Array) -> Array:
    """Return a plain array, in which the cells of a masked one are missing."""
    if not np.ma.is_masked(array):
        return np.asarray(array)
    holder: Any = {"f": array.dtype, "i": float, "u": float}.get(array.dtype.kind, object)
    return np.asarray(np.ma.filled(array.astype(holder), np.nan))


def _is_records(X: object) -> bool:
    return isinstance(X, Mapping) or (isinstance(X, list | tuple) and bool(X) and isinstance(X[0], Mapping))


def _records(X: Any) -> pd.DataFrame:
    """Return a frame of a dict of columns, a dict of one row's cells, or a list of those."""
    rows = [X] if isinstance(X, Mapping) and not all(map(pd.api.types.is_list_like, X.values())) else X
    try:
        return pd.DataFrame(dict(rows) if isinstance(rows, Mapping) else list(map(dict, rows)))
    except (ValueError, TypeError) as error:
        raise InputError(
            "A dict must hold one row's cells, or columns of equal length, and a list one dict for each row."
        ) from error


def attach_reading(frame: pd.DataFrame, reading: Reading) -> None:
    """Let a frame tell a model what its types cannot: how its file wrote numbers, dates and missing cells."""
    # The user may yet rescale the numbers, so their sizes are left for the model to measure.
    notations = {
        name: replace(notation, percent=False, span=None)
        for name, notation in reading.notations.items()
        if notation.decimal == "comma" or "," in notation.marks or notation.gap_levels or notation.last_year
    }
    if notations or reading.missing or reading.exact:
        frame.attrs[_READING] = json.dumps(replace(reading, notations=notations).to_json())


def attached_reading(source: object) -> Reading:
    saved = source.attrs.get(_READING) if isinstance(source, pd.DataFrame) else None
    return PLAIN if saved is None else Reading.from_json(json.loads(saved))


def is_dask(X: object) -> bool:
    """Tell a Dask DataFrame or Series, without importing Dask."""
    return hasattr(type(X), "map_partitions") and hasattr(type(X), "to_delayed")


def to_pandas(table: Table, index: pd.Index | None = None) -> pd.DataFrame:
    """Return a pandas frame in which nominal columns are categorical, and text and dates are themselves again."""
    schema = table.schema
    if table.is_sparse:
        return pd.DataFrame.sparse.from_spmatrix(table.values, index=index, columns=list(schema.names))
    if not schema.categories and not schema.dates:
        return pd.DataFrame(table.values, index=index, columns=list(schema.names), copy=True)
    return pd.DataFrame({name: _column(table, j) for j, name in enumerate(schema.names)}, index=index)


def like(table: Table, X: Any) -> Any:
    """Return a table in the kind of container that ``X`` is. Sparse values stay a sparse matrix."""
    if isinstance(X, Table):
        return table
    if table.is_sparse:
        return table.values
    if isinstance(X, pd.DataFrame):
        return to_pandas(table, X.index if len(X) == len(table) else None)
    if _is_records(X):
        return to_pandas(table)
    if (frame := other_frame(X, collect=False)) is not None:
        import narwhals as nw

        arrow = pa.Table.from_pandas(to_pandas(table), preserve_index=False)
        return nw.from_arrow(arrow, backend=frame.implementation).to_native()
    return _array(table)


def _array(table: Table) -> Matrix:
    """Return a NumPy array with levels in place of their codes: of floats, unless a level is not a number."""
    if not table.schema.categories:
        return table.values
    cells = table.values.astype(object)
    for j in table.schema.categories:
        cells[:, j] = table.strings(j)
    try:
        return cells.astype(np.float64)
    except ValueError:
        return cells


def other_frame(X: Any, *, collect: bool = True) -> Any:
    """Return a frame of another library than pandas, such as polars, in narwhals's wrapping, or else ``None``."""
    if isinstance(X, pd.DataFrame | np.ndarray | list | dict):
        return None
    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return (frame if collect else frame.head(0)).collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _column(table: Table, j: int) -> Array | pd.api.extensions.ExtensionArray:
    schema, values = table.schema, table.values[:, j]
    if j in schema.text:
        return pd.array(table.strings(j), dtype=TEXT)
    if j in schema.categories:
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.intp), list(schema.categories[j]))
    if j in schema.dates:
        return np.round(values.astype(np.float64) * SECONDS_PER_DAY * 1e3).astype("M8[ms]").astype("M8[us]")
    return values
