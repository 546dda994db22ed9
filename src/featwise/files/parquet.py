"""Parquet files."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from featwise.arrays import Array
from featwise.cells.arrow import Cells, one_chunk, side_by_side
from featwise.cells.source import Block, Kind, Source
from featwise.cells.typed import kind_of_arrow
from featwise.errors import InputError, listed, warn
from featwise.files.limits import check_cells, check_columns, check_memory
from featwise.files.source import column_names

_BATCH_CELLS = 1 << 20
_BATCH_COLUMNS = 1000
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


class Parquet(Source):
    def __init__(self, path: Path) -> None:
        with _readable():
            self._file = pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16)
            schema = self._file.schema_arrow
            index, categorical = _pandas_columns(schema)
        check_columns(len(schema))
        given, types = schema.names, schema.types
        if nested := [name for name, kind in zip(given, types, strict=True) if pa.types.is_nested(kind)]:
            warn(f"Left out {listed(nested)}: a cell of lists or records is not a feature.")
        if len(set(given)) < len(given):
            raise InputError("The Parquet file repeats a column name. Rename the columns and save it again.")
        # pandas writes its index last, where the target is looked for.
        order = sorted(range(len(given)), key=lambda j: given[j] not in index)
        skipped = {*nested, *filter(_UNNAMED_INDEX.fullmatch, given)}
        order = [j for j in order if given[j] not in skipped]
        if not order:
            raise InputError("The Parquet file has no columns of numbers, text or dates.")
        self._fields = [given[j] for j in order]
        super().__init__(column_names(self._fields))
        described = {kind: (kind_of_arrow(kind), _is_single(kind)) for kind in set(types)}
        self.kinds[:], single = np.array([described[types[j]] for j in order]).T
        self.kinds[[name in categorical for name in self._fields]] = Kind.CATEGORICAL
        self._single = single.astype(bool)
        self.stored = self.kinds == Kind.NUMERIC
        self.rows = self._file.metadata.num_rows

    def blocks(self) -> Iterator[Block]:
        """Yield one block that reads columns when they are asked for, straight into their matrix."""
        if self.rows:
            yield _Columns(self.rows, self._single, lambda columns: self._file.read(self._named(columns)).columns)

    def batches(self, columns: Array) -> Iterator[Block]:
        fields = self._named(columns) or self._fields[:1]
        with _readable():
            for batch in self._file.iter_batches(max(100, _BATCH_CELLS // len(fields)), columns=fields):
                yield _Columns(len(batch), self._single, lambda wanted, b=batch: b.select(self._named(wanted)).columns)

    def is_readable(self, column: int) -> bool:
        kind = self._file.schema_arrow.field(self._fields[column]).type
        if pa.types.is_dictionary(kind):
            return bool(pa.types.is_string(kind.value_type))
        return any(test(kind) for test in (pa.types.is_integer, pa.types.is_string, pa.types.is_large_string))

    def _named(self, columns: Array) -> list[str]:
        return [self._fields[j] for j in columns.tolist()]


class _Columns(Block):
    def __init__(self, rows: int, single: Array, fetch: Callable[..., list[pa.Array | pa.ChunkedArray]]) -> None:
        self._rows, self._single, self._fetch = rows, single, fetch

    def __len__(self) -> int:
        return self._rows

    def cells(self, columns: Array) -> Cells:
        with _readable():
            return side_by_side([_as_text(column) for column in self._each(columns)], self._rows)

    def numbers(self, columns: Array) -> Array:
        dtype = np.dtype(np.float32 if self._single[columns].all() else np.float64)
        check_memory(self._rows, len(columns), dtype.itemsize)
        values = np.empty((self._rows, len(columns)), dtype, order="F")
        with _readable():
            for k, column in enumerate(self._each(columns)):
                if pa.types.is_duration(column.type):
                    values[:, k] = column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
                else:
                    plain = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
                    values[:, k] = (column if plain else column.cast(pa.float64())).to_numpy(zero_copy_only=False)
        return values

    def untouched(self, columns: Array) -> list[pd.api.extensions.ExtensionArray]:
        with _readable():
            return [pd.arrays.ArrowExtensionArray(column) for column in self._each(columns)]

    def _each(self, columns: Array) -> Iterator[pa.Array | pa.ChunkedArray]:
        step = min(_BATCH_COLUMNS, max(2, _BATCH_CELLS // self._rows))
        for start in range(0, len(columns), step):
            yield from self._fetch(columns[start : start + step])


def _pandas_columns(schema: pa.Schema) -> tuple[list[object], set[str]]:
    """Return the fields that pandas had as its index, and as categories: Parquet keeps only those of text as such."""
    metadata = schema.pandas_metadata or {}
    categorical = (column for column in metadata.get("columns", []) if column.get("pandas_type") == "categorical")
    return metadata.get("index_columns", []), {column.get("field_name") for column in categorical}


def _is_single(kind: pa.DataType) -> bool:
    """Tell whether float32 holds every value of a type."""
    floating = pa.types.is_floating(kind)
    return bool((floating or pa.types.is_integer(kind)) and kind.bit_width <= (32 if floating else 16))


def _as_text(column: pa.Array | pa.ChunkedArray) -> Cells:
    column = one_chunk(column)
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    elif isinstance(column.type, pa.BaseExtensionType):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    text = column.cast(pa.large_string())
    check_cells(text)
    return text


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"The Parquet file is truncated or damaged, or holds binary cells: {reason}") from error
