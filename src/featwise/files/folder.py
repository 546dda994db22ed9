"""A folder of Parquet files with the same columns, read as one table in parts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from featwise.arrays import Array
from featwise.atomic import located
from featwise.errors import InputError, listed
from featwise.files.column_order import Origin
from featwise.files.columns import find_column
from featwise.files.folder_listing import parquet_files, partition_keys
from featwise.files.options import Options
from featwise.files.parquet import Parquet
from featwise.files.reread import reread
from featwise.kernels.threads import imap
from featwise.partitions.parts import Parts, Runner, added
from featwise.partitions.sampling import RawSample, draw_sample
from featwise.table import Schema, Table, conform

_BATCH_CELLS = 1 << 20


def in_threads(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], n_jobs: int | None = None) -> Any:
    """Be a ``Runner`` in this process."""
    return added(imap(lambda arguments: function(*arguments), calls, n_jobs))


@contextmanager
def sample_file(path: str, options: Options, run: Runner | None) -> Iterator[tuple[Path, str, RawSample]]:
    """Write a stratified sample of the rows to a temporary file. Yield that file, its target, and how it was drawn."""
    root = located(path)
    files = parquet_files(root)
    if not files:
        raise InputError(f"{path} is a folder with no Parquet files. Give the name of a file, or of a folder of them.")
    with _naming(files[0]):
        first, stored = Parquet(files[0]), pq.read_schema(files[0])
    keys = [key for key in partition_keys(root, files[0]) if key not in first.names]
    names = [*first.names, *keys]
    target = names[-1 if options.target is None else find_column(options.target, names, "target")]
    reader = _Files(root, files[0].name, names, keys, target, options)
    drawn = draw_sample(Parts(files, reader, run or in_threads), len(names))
    with TemporaryDirectory() as scratch:
        coded = [*keys, *(field.name for field in stored if pa.types.is_dictionary(field.type))]
        sample = Path(scratch, "sample.parquet")
        metadata = stored.metadata
        pq.write_table(_joined(drawn.pieces, coded).replace_schema_metadata(metadata), sample, compression="none")
        drawn.pieces.clear()
        yield sample, target, drawn


@dataclass(frozen=True, eq=False)
class _Files:
    """Reads files with the columns ``names``. Those among them in ``keys`` come from folder names, as ``year=2024``."""

    root: Path
    first: str
    names: list[str]
    keys: list[str]
    target: str
    options: Options

    def labels(self, part: Path) -> Iterator[pd.Series]:
        return (batch[self.target].to_pandas() for batch in self._batches(part, [self.target]))

    def pick(self, part: Path, choose: Callable[[pd.Series], Array]) -> list[pa.Table]:
        return [batch.filter(choose(batch[self.target].to_pandas())) for batch in self._batches(part, self.names)]

    def tables(self, part: Path, schema: Schema, used: Array) -> Iterator[Table]:
        wanted = schema.take(used)
        keyed = np.isin(wanted.names, self.keys)
        with _naming(part):
            if not pq.read_metadata(part).num_rows:
                return
            for table, _ in reread(part, schema, used[~keyed], self.options, Origin(), ()):
                yield self._with_keys(part, table, wanted, keyed) if keyed.any() else table

    def _with_keys(self, part: Path, table: Table, wanted: Schema, keyed: Array) -> Table:
        row = conform(pd.DataFrame([partition_keys(self.root, part)]), wanted, "the folder", np.flatnonzero(keyed))
        both = table.join(Table(np.repeat(row.values, len(table), axis=0), row.schema))
        return both.take(both.schema.find(wanted.names))

    def _batches(self, part: Path, columns: list[str]) -> Iterator[pa.Table]:
        with _naming(part):
            file, keys = pq.ParquetFile(part, pre_buffer=False, buffer_size=1 << 16), partition_keys(self.root, part)
            if absent := sorted(set(self.names) - {*file.schema_arrow.names, *keys}):
                raise InputError(f"It lacks {listed(absent)}, which {self.first} has. Give all files the same columns.")
            stored = [name for name in columns if name not in self.keys]
            for batch in file.iter_batches(max(100, _BATCH_CELLS // len(columns)), columns=stored):
                cells = {name: _decoded(batch[name]) for name in stored}
                cells |= {name: pa.repeat(pa.scalar(keys[name], pa.string()), len(batch)) for name in self.keys}
                yield pa.table({name: cells[name] for name in columns})


def _decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _joined(pieces: list[pa.Table], coded: list[str]) -> pa.Table:
    try:
        table = pa.concat_tables(pieces, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"The files give a column different types. Save them alike. ({error})") from error
    names = table.column_names
    return pa.table([pc.dictionary_encode(table[name]) if name in coded else table[name] for name in names], names)


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    """Say which of the files is at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"{file} cannot be read as Parquet: {str(error).splitlines()[0][:200]}") from error
