"""Tables from pandas, polars, Arrow, NumPy and SciPy input, and from dicts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array, Matrix
from featwise.cells.conventions import Conventions
from featwise.cells.dates import DateColumn
from featwise.cells.kinds import Column, learn_columns
from featwise.cells.memory import Frame, Numbers
from featwise.cells.numbers import number
from featwise.cells.reading import PLAIN
from featwise.cells.source import Kind
from featwise.cells.typed import small_codes
from featwise.errors import InputError
from featwise.table.convert import Converter
from featwise.table.frames import attached_reading, other_frame, to_pandas, unwrap
from featwise.table.matching import locate
from featwise.table.schema import Schema, distinct
from featwise.table.table import Table, without_infinity


def as_table(X: Any, categorical_features: Any = "from_dtype") -> Table:
    """Build a table, learning its schema.

    Boolean and categorical columns are nominal. So is text, unless it spells measurements or dates, and so are the
    columns in ``categorical_features``: ``"all"``, or names, positions or a mask.
    """
    table = _as_table(X, categorical_features)
    return _with_literal_codes(table) if table.schema.reading.missing and table is not X else table


def _with_literal_codes(table: Table) -> Table:
    """Note the columns that still hold a code for missing of the frame's file. The user put those values there."""
    schema, reading = table.schema, table.schema.reading
    codes = np.array([value for code in reading.missing if (value := number(code)) is not None], table.values.dtype)
    if table.is_sparse:
        columns = np.unique(table.values.indices[np.isin(table.values.data, codes)])
    else:
        columns = np.flatnonzero(np.isin(table.values, codes).any(axis=0) & ~schema.nominal)
    marked = {name: replace(reading.of(name), literal=True) for name in schema.take(columns).names}
    return Table(table.values, replace(schema, reading=replace(reading, notations={**reading.notations, **marked})))


def _as_table(X: Any, categorical_features: Any) -> Table:
    source, labels = _source(X)
    schema = source.schema if isinstance(source, Table) else _unread_schema(source, labels)
    if isinstance(categorical_features, str) and categorical_features in ("from_dtype", "all"):
        declared = np.arange(schema.width if categorical_features == "all" else 0)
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
        if len(set(declared.tolist())) == schema.width and (small := small_codes(source)):
            return Table(small[0], replace(schema, categories=dict(enumerate(small[1]))))
    return without_infinity(_learn(pd.DataFrame(source, copy=False), schema, declared))


def conform(X: Any, schema: Schema, owner: str, columns: Array | None = None) -> Table:
    """Build a table of new rows by a known schema, or by its ``columns`` alone.

    Columns are matched by label where both sides have labels, and by position otherwise. ``owner`` is who is named
    in an error.
    """
    source, labels = _source(X)
    if isinstance(source, Table) and source.schema is schema:
        return source if columns is None else source.take(columns)
    positions = locate(labels, source.shape[1], schema, owner, columns)
    wanted = schema if columns is None else schema.take(columns)
    if isinstance(source, Table):
        table = _pick(source, positions)
        if table.schema.extends(wanted):  # Its cells have been read already.
            return Table(table.values, replace(wanted, categories=table.schema.categories))
        source = to_pandas(source)
    matrix = None if wanted.categories or wanted.dates else _numeric_matrix(_pick(source, positions))
    if matrix is not None and wanted.reading is PLAIN:
        return without_infinity(Table(_floats(matrix), wanted))
    cells: Numbers | Frame
    if matrix is not None:
        cells, positions = Numbers(_floats(matrix), wanted.names), np.arange(wanted.width)
    elif isinstance(source, pd.DataFrame):
        cells = Frame(source, distinct(labels) if labels else schema.names, positions)
    else:
        picked, positions = _pick(source, positions), np.arange(wanted.width)
        frame = pd.DataFrame(picked if isinstance(picked, np.ndarray) else Table(picked, wanted).dense(), copy=False)
        cells = Frame(frame, wanted.names, positions)
    converter = Converter(cells, wanted, positions, Conventions())
    table = converter.table(cells)
    converter.finish()
    return table


def take_like(X: Any, schema: Schema, owner: str, columns: Array) -> Any:
    """Return some of the schema's columns from ``X``, untouched and in the same kind of container."""
    if (frame := other_frame(X)) is not None:
        return frame[:, locate(frame.columns, len(frame.columns), schema, owner, columns).tolist()].to_native()
    source, labels = _source(X)
    picked = _pick(source, locate(labels, source.shape[1], schema, owner, columns))
    return picked.copy() if picked is source else picked


def _source(X: Any) -> tuple[Any, Sequence[object] | None]:
    """Return ``X`` as a table, a pandas frame, an array or a CSR matrix, and its column labels if it has any."""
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
    return source, labels


def _unread_schema(source: Table | pd.DataFrame | Matrix, labels: Sequence[object] | None) -> Schema:
    """Return a schema without kinds. As in scikit-learn, only labels with text among them are the features' names."""
    if labels is None:
        return Schema(source.shape[1])
    if any(isinstance(label, str) for label in labels):
        return Schema(len(labels), distinct(labels), reading=attached_reading(source))
    return Schema(len(labels), labels=distinct(labels))


def _pick(source: Any, positions: Array) -> Any:
    if np.array_equal(positions, np.arange(source.shape[1])):
        return source
    if isinstance(source, Table):
        return source.take(positions)
    return source.take(positions, axis=1) if isinstance(source, pd.DataFrame) else source[:, positions]


def _numeric_matrix(source: pd.DataFrame | Matrix) -> Matrix | None:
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


def _learn(frame: pd.DataFrame, schema: Schema, declared: Array) -> Table:
    source, given = Frame(frame, schema.names, np.arange(schema.width)), Conventions()
    kinds = source.kinds
    kinds[declared] = Kind.CATEGORICAL
    numbers = np.flatnonzero(kinds == Kind.NUMERIC)
    dates = np.flatnonzero((kinds == Kind.DATE) & source.stored_dates)
    written = np.delete(np.arange(schema.width), [*numbers, *dates])
    source.stored[written] = False
    columns = learn_columns(source, dict(zip(written.tolist(), source.coded(written), strict=True)), kinds, given)
    for j, days in zip(dates.tolist(), source.numbers(dates).T, strict=True):
        reader = DateColumn(source, j, given)
        reader.in_training_zone(days, source.zones(j))
        columns[j] = Column(Kind.DATE, days.view, notation=reader.notation(days))
    values = np.empty(frame.shape, order="F")
    values[:, numbers] = source.numbers(numbers)
    for j, column in columns.items():
        values[:, j] = column.values()
    return Table(values, schema.with_columns(columns))
