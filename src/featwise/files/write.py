"""Writing tables: whole or not at all, and with no cell that a spreadsheet would run as a formula."""

import gzip
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featwise.atomic import check_writable, located, replacing
from featwise.cells.arrow import TEXT, Cells, one_chunk
from featwise.cells.spelling import FORMULA_START
from featwise.errors import InputError
from featwise.files.folder_listing import is_part
from featwise.table.schema import distinct

Place = str | os.PathLike[str] | None

_HARMLESS = r"^([-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?|[-+]+)$"
_NOT_WRITTEN = (".xlsx", ".xls", ".xlsb", ".ods", ".arff", ".json", ".zip", ".bz2", ".xz", ".featwise")
_SLICE_CELLS = 2_000_000


def check_output(output: Place, *inputs: Place) -> None:
    """Refuse an output that cannot be written, or that is an input under whatever name. Call this before the work.

    An input that is a folder stands for the Parquet files in it, those that it has and those that it would get.
    """
    if output is None or os.fspath(output) == "-":
        return
    final = located(output)
    for given in (os.fspath(place) for place in inputs if place):
        if any(_is_same(final, source) for source in _sources(given)):
            raise InputError(f"Writing {output} would overwrite the input. Give the output another name.")
        if is_part(final) and any(_is_same(folder, located(given)) for folder in final.parents):
            raise InputError(f"{output} would become a part of the input, {given}. Write it outside that folder.")
    check_writable(output)


def is_parquet(path: Place) -> bool:
    """Tell whether an output of this name keeps its columns' types. All others are text."""
    return path is not None and os.fspath(path).lower().removesuffix(".gz").endswith((".parquet", ".pq"))


def write_table(frame: pd.DataFrame, path: Place) -> None:
    """Write a pandas frame without its index: as CSV, or by the extension as TSV or Parquet. ``None`` prints it."""
    with table_writer(path) as write:
        write(frame)


@contextmanager
def table_writer(path: Place) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yield a function that adds a frame's rows to the output, as :func:`write_table` would write them."""
    with ExitStack() as stack:
        if path is None or os.fspath(path) == "-":
            sys.stdout.flush()
            yield _in_slices(_text_writer(_print, ","))
            return
        name = Path(path).name.lower()
        suffix = Path(name.removesuffix(".gz")).suffix
        if suffix in _NOT_WRITTEN:
            raise InputError(f"Cannot write a table as {suffix}. Name the output .csv, .tsv or .parquet.")
        draft = stack.enter_context(replacing(path))
        file: BufferedIOBase = stack.enter_context(draft.open("wb"))
        if name.endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        if is_parquet(path):
            yield _in_slices(_parquet_writer(file, stack))
        else:
            yield _in_slices(_text_writer(file.write, "\t" if suffix in (".tsv", ".tab") else ","))


def _sources(given: str) -> list[Path | int]:
    """Return the files that an input stands for. Standard input is a file descriptor."""
    if given == "-":
        return [0]
    place = located(given)
    return [*filter(is_part, place.rglob("*"))] if place.is_dir() else [place]


def _is_same(output: Path, source: Path | int) -> bool:
    try:
        return output == source or os.path.samefile(output, source)  # noqa: PTH121
    except OSError:
        return False


def _print(data: bytes) -> None:
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        sys.stdout.write(data.decode())


def _in_slices(write: Callable[[pa.Table], None]) -> Callable[[pd.DataFrame], None]:
    """Hand on a frame as Arrow tables, so that a large or sparse one is never converted whole."""

    def write_frame(frame: pd.DataFrame) -> None:
        names = list(distinct(frame.columns))
        step = max(200, _SLICE_CELLS // len(names))
        for start in range(0, max(1, len(frame)), step):
            write(pa.table([_arrow(column) for _, column in frame.iloc[start : start + step].items()], names))

    return write_frame


def _arrow(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    elif column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
        column = column.astype(TEXT)
    cells = one_chunk(pa.array(column, from_pandas=True))
    if pa.types.is_dictionary(cells.type):  # pandas picks the width of the codes by the levels of each batch.
        return cells.cast(pa.dictionary(pa.int32(), cells.type.value_type))
    return cells


def _parquet_writer(file: BufferedIOBase, stack: ExitStack) -> Callable[[pa.Table], None]:
    import pyarrow.parquet as pq

    writer = None

    def write(table: pa.Table) -> None:
        nonlocal writer
        writer = writer or stack.enter_context(pq.ParquetWriter(file, table.schema))
        writer.write_table(table.cast(writer.schema))

    return write


def _text_writer(put: Callable[[bytes], object], separator: str) -> Callable[[pa.Table], None]:
    started = False

    def write(table: pa.Table) -> None:
        nonlocal started
        if not started:
            started = True
            put((separator.join(_safe(pa.array(table.column_names)).to_pylist()) + "\n").encode())
        if table.num_rows:
            empty = '""' if table.num_columns == 1 else ""  # An empty line would not count as a row.
            columns = [_cells(column.chunk(0)) for column in table.columns]
            lines = pc.binary_join_element_wise(*columns, separator, null_handling="replace", null_replacement=empty)
            put(("\n".join(lines.to_pylist()) + "\n").encode())

    return write


def _cells(column: pa.Array) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _cells(column.dictionary).take(column.indices)
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False")
    text = column.cast(pa.string())
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(text, r"( 00:00:00)?\.0+$| 00:00:00$", "")
    return text if pa.types.is_floating(kind) or pa.types.is_integer(kind) else _safe(text)


def _safe(text: Cells) -> Cells:
    """Disarm formulas with an apostrophe, and quote what any spreadsheet might cut into cells."""
    formula = pc.match_substring_regex(text, f"^({FORMULA_START})")
    formula = pc.and_not(formula, pc.match_substring_regex(text, _HARMLESS))
    text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[",;\t\r\n]'), quoted, text)
