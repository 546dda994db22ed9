"""Moving between tables and other libraries' containers."""

from typing import Any

import numpy as np
import pandas as pd

from featwise.errors import InputError
from featwise.table.cells import SECONDS_PER_DAY
from featwise.table.table import Table


def unwrap(X: Any) -> tuple[Any, list[Any] | None]:
    """Return ``X`` as a pandas frame, a NumPy array or a CSR matrix, and its column labels if it has any."""
    if isinstance(X, pd.DataFrame):
        return X, X.columns.tolist()
    if isinstance(X, np.ndarray):
        return np.asarray(X), None
    if hasattr(X, "tocsr"):
        matrix = X.tocsr()
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        return matrix, None
    if is_dask(X):
        raise InputError("This needs a table in memory. Call compute() on the Dask DataFrame, or on a sample of it.")
    if (frame := _other_frame(X)) is not None:
        numeric = all(dtype.is_float() or dtype.is_integer() for dtype in set(frame.schema.dtypes()))
        return frame.to_numpy() if numeric and frame.columns else frame.to_pandas(), frame.columns
    array = np.asarray(X)
    return np.asarray(X, object) if array.dtype.kind in "US" else array, None


def is_dask(X: Any) -> bool:
    """Tell a Dask DataFrame or Series, without importing Dask."""
    return hasattr(type(X), "map_partitions") and hasattr(type(X), "to_delayed")


def to_pandas(table: Table, index: Any = None) -> Any:
    """Return a pandas frame in which nominal columns are categorical, and text and dates are themselves again."""
    schema = table.schema
    if table.is_sparse:
        return pd.DataFrame.sparse.from_spmatrix(table.values, index=index, columns=list(schema.names))
    if not schema.categories and not schema.dates:
        return pd.DataFrame(table.values, index=index, columns=list(schema.names))
    return pd.DataFrame({name: _column(table, j) for j, name in enumerate(schema.names)}, index=index)


def like(table: Table, X: Any) -> Any:
    """Return a table in the kind of container that ``X`` is. Sparse values stay a sparse matrix."""
    if isinstance(X, Table):
        return table
    if table.is_sparse:
        return table.values
    if isinstance(X, pd.DataFrame):
        return to_pandas(table, X.index if len(X) == len(table) else None)
    if not isinstance(X, np.ndarray) and (frame := _other_frame(X)) is not None:
        import narwhals as nw
        import pyarrow

        arrow = pyarrow.Table.from_pandas(to_pandas(table), preserve_index=False)
        return nw.from_arrow(arrow, backend=frame.implementation).to_native()
    return _array(table)


def _array(table: Table) -> Any:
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


def _other_frame(X: Any) -> Any:
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True, pass_through=True)
    return frame if isinstance(frame, nw.DataFrame) else None


def _column(table: Table, j: int) -> Any:
    schema, values = table.schema, table.values[:, j]
    if j in schema.text:
        return pd.array(table.strings(j), dtype="str")
    if j in schema.categories:
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.intp), list(schema.categories[j]))
    if j in schema.dates:
        return pd.to_datetime(np.round(values * SECONDS_PER_DAY * 1e3), unit="ms").array
    return values
