"""Tables from pandas, polars, Arrow, NumPy and SciPy input."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array, Matrix
from featwise.errors import InputError, listed, warn
from featwise.table import cells
from featwise.table.frames import to_pandas, unwrap
from featwise.table.schema import Schema, distinct
from featwise.table.table import Table

_MANY_COLUMNS = 50


def as_table(X: Any, categorical_features: Any = "from_dtype") -> Table:
    """Build a table, learning its schema.

    Text, boolean and categorical columns are nominal. So are those in ``categorical_features``: ``"all"``, or
    names, positions or a mask.
    """
    source, names = _source(X)
    schema = source.schema if isinstance(source, Table) else Schema(source.shape[1], names)
    if categorical_features is None or (isinstance(categorical_features, str) and categorical_features == "from_dtype"):
        declared = schema.find(None)
    elif isinstance(categorical_features, str) and categorical_features == "all":
        declared = np.arange(schema.width)
    else:
        declared = schema.find(categorical_features)
    if isinstance(source, Table):
        if schema.nominal[declared].all():
            return source
        source = to_pandas(source)
    matrix = _numeric_matrix(source)
    if matrix is not None and not len(declared):
        return without_infinity(Table(_floats(matrix), schema))
    if matrix is not None:
        source = matrix if isinstance(matrix, np.ndarray) else Table(matrix, schema).dense()
        if len(set(declared.tolist())) == schema.width and (small := cells.small_codes(source)):
            return Table(small[0], replace(schema, categories=dict(enumerate(small[1]))))
    return without_infinity(_infer_columns(pd.DataFrame(source, copy=False), schema, set(declared.tolist())))


def conform(X: Any, schema: Schema, owner: str, columns: Array | None = None) -> Table:
    """Build a table of new rows by a known schema, or by its ``columns`` alone.

    Columns are matched by name where both sides have names, and by position otherwise. ``owner`` is who is named
    in an error.
    """
    source, names = _source(X)
    if isinstance(source, Table):
        if source.schema is schema:
            return source if columns is None else source.take(columns)
        source = source.values if not source.schema.categories and not source.schema.dates else to_pandas(source)
    source = _pick(source, locate(names, source.shape[1], schema, owner, columns))
    wanted = schema if columns is None else schema.take(columns)
    matrix = _numeric_matrix(source)
    if matrix is not None and not wanted.categories and not wanted.dates:
        return without_infinity(Table(_floats(matrix), wanted))
    if not isinstance(source, np.ndarray | pd.DataFrame):
        source = Table(source, wanted).dense()
    values = np.empty(source.shape, order="F")
    categories = {}
    for j, column in _beyond_numbers(pd.DataFrame(source, copy=False), {*wanted.categories, *wanted.dates}, values):
        if j in wanted.categories:
            values[:, j], categories[j] = cells.codes_of(column, wanted.categories[j])
        else:
            values[:, j] = (cells.days_of if j in wanted.dates else cells.numbers_of)(column, wanted.names[j])
    return without_infinity(Table(values, replace(wanted, categories=categories)))


def take_like(X: Any, schema: Schema, owner: str, columns: Array) -> Any:
    """Return some of the schema's columns from ``X``, untouched and in the same kind of container."""
    import narwhals as nw

    frame = None if isinstance(X, pd.DataFrame) else nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        found = locate(tuple(frame.columns), len(frame.columns), schema, owner, columns)
        return frame[:, found.tolist()].to_native()
    source, names = _source(X)
    picked = _pick(source, locate(names, source.shape[1], schema, owner, columns))
    return picked.copy() if picked is source else picked


def locate(names: tuple[str, ...] | None, width: int, schema: Schema, owner: str, columns: Array | None) -> Array:
    """Return where the schema's ``columns`` (all, if ``None``) stand in input with these names and this width."""
    wanted = np.arange(schema.width) if columns is None else columns
    if names is None or schema.given_names is None:
        if width != schema.width:
            raise InputError(f"X has {width} features, but {owner} is expecting {schema.width} features as input.")
        return wanted
    if names == schema.given_names:
        return wanted
    positions = {name: j for j, name in enumerate(names)}
    needed = [schema.given_names[j] for j in wanted.tolist()]
    if absent := [repr(name) for name in needed if name not in positions]:
        plural = "s" if len(absent) > 1 else ""
        raise InputError(f"The table lacks the column{plural} {listed(absent)}, which {owner} needs.")
    return np.array([positions[name] for name in needed], np.intp)


def _source(X: Any) -> tuple[Any, tuple[str, ...] | None]:
    """Return ``X`` as a table, a pandas frame, an array or a CSR matrix, and its column names if it has any."""
    if isinstance(X, Table):
        return X, X.schema.given_names
    source, labels = unwrap(X)
    if source.ndim != 2:
        raise InputError(
            f"X must be a table of rows and columns, but has {source.ndim} dimension(s). "
            "Reshape your data with X.reshape(-1, 1) for one column or X.reshape(1, -1) for one row."
        )
    for size, what in zip(source.shape, ("sample", "feature"), strict=True):
        if not size:
            raise InputError(f"The table has 0 {what}(s) (shape={source.shape}) while a minimum of 1 is required.")
    named = labels is not None and any(isinstance(label, str) for label in labels)
    return source, distinct([str(label) for label in labels or ()]) if named else None


def _pick(source: Any, positions: Array) -> Any:
    if np.array_equal(positions, np.arange(source.shape[1])):
        return source
    return source.iloc[:, positions] if isinstance(source, pd.DataFrame) else source[:, positions]


def _numeric_matrix(source: Any) -> Matrix | None:
    """Return the source as one matrix if that needs no work column by column."""
    if not isinstance(source, pd.DataFrame):
        return source if source.dtype.kind in "biuf" else None
    dtypes = set(source.dtypes.tolist())
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        return source.to_numpy()
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes):
        return source.sparse.to_coo().tocsr()
    return None


def _floats(matrix: Matrix) -> Matrix:
    if matrix.dtype in (np.float32, np.float64):
        return matrix
    return matrix.astype(np.float32 if matrix.dtype.itemsize <= 2 else np.float64)


def _beyond_numbers(frame: Any, special: set[int], values: Array) -> Iterable[tuple[int, Any]]:
    """Return the columns that need work one by one. If many are plain numbers, copy those into ``values`` at once."""
    if frame.shape[1] - len(special) < _MANY_COLUMNS:
        return enumerate(column for _, column in frame.items())
    kinds = [dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in frame.dtypes.tolist()]
    plain = np.array([kind in "iuf" and j not in special for j, kind in enumerate(kinds)])
    values[:, plain] = frame.iloc[:, plain].to_numpy()
    return zip(np.flatnonzero(~plain).tolist(), (column for _, column in frame.iloc[:, ~plain].items()), strict=True)


def _infer_columns(frame: Any, schema: Schema, declared: set[int]) -> Table:
    values = np.empty(frame.shape, order="F")
    categories, text, dates = {}, set(), set()
    for j, column in _beyond_numbers(frame, declared, values):
        kind = "nominal" if j in declared else cells.kind_of(column)
        if kind == "numeric":
            values[:, j] = cells.numbers_of(column, schema.names[j])
        elif kind == "date":
            values[:, j] = cells.days_of(column, schema.names[j])
            dates.add(j)
        else:
            values[:, j], categories[j] = cells.codes_of(column)
            free = j not in declared and not isinstance(column.dtype, pd.CategoricalDtype)
            if free and cells.looks_like_text(categories[j], int(np.count_nonzero(~np.isnan(values[:, j])))):
                text.add(j)
    return Table(values, replace(schema, categories=categories, text=frozenset(text), dates=frozenset(dates)))


def without_infinity(table: Table) -> Table:
    """Turn infinite cells into missing ones, with a warning."""
    if not table.has_missing:
        return table
    infinite = np.isinf(table.values.data if table.is_sparse else table.values)
    if not infinite.any():
        return table
    values = table.values.copy()
    (values.data if table.is_sparse else values)[infinite] = np.nan
    columns = np.unique(values.indices[infinite]) if table.is_sparse else np.flatnonzero(infinite.any(axis=0))
    warn(f"Infinite values in {listed(table.schema.take(columns).names)} are treated as missing.")
    return Table(values, table.schema)
