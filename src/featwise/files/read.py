"""Reading a labelled table from a file of any format."""

import os
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.atomic import located
from featwise.cells.dates import looks_like_date
from featwise.cells.source import Kind, Source
from featwise.errors import InputError, warn
from featwise.files.column_order import Origin
from featwise.files.columns import find_column, find_columns
from featwise.files.formats import open_source
from featwise.files.infer import build_table, scan
from featwise.files.labels import read_labels
from featwise.files.options import Options
from featwise.files.source import Expected, as_written
from featwise.partitions.parts import PartitionedTable, Runner
from featwise.partitions.sampling import describe
from featwise.table import Table
from featwise.table.frames import attach_reading, to_pandas

_MOST_KEYS = 8
_LISTS = ("ignore", "numeric", "categorical", "text", "date", "missing")


@dataclass(frozen=True, eq=False)
class Dataset:
    """All that a file gives."""

    table: Table
    y: pd.Series
    """The labels as a named pandas column, or ``None``."""
    weights: Array | None
    """Row weights, which ARFF files may have."""
    ignored: tuple[str, ...]
    origin: Origin
    written: pd.DataFrame = None
    """If asked for and the file is not sparse, a pandas frame of all its cells: their own text, or Parquet's types."""
    partitioned: PartitionedTable | None = None
    """For a folder, the way to all its rows, of which the table is a sample."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all the file's columns, in its order."""
        return self.origin.columns

    @property
    def remembered(self) -> dict[str, Any]:
        """What a model keeps under ``about["file"]``, so that new files are read as this one was."""
        return self.origin.to_json()


def read_table(
    path: str | os.PathLike[str], target: str | int | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Read delimited text, Excel, Parquet, ARFF or svmlight into a pandas frame of features and a column of labels.

    The content decides the format, and each guess that matters is given as a ``FeatwiseWarning``. Nominal columns are
    categorical, free text is ``str``, dates are datetimes, and a sparse file gives sparse columns. Rows without a
    label are left out. The row weights of an ARFF file are in ``X.attrs["weights"]``.

    Parameters
    ----------
    path : str or path
        The file, which may be compressed. A folder of Parquet files that is too large to hold gives a stratified
        sample, with a warning, and its weights.
    target : str or int, optional
        The column of labels: a name, or a position from 1. The default is the last column.
    **options
        The command line's flags: ``ignore``, ``numeric``, ``categorical``, ``text``, ``date``, ``missing``,
        ``format``, ``sheet``, ``encoding``, ``separator``, ``quote``, ``header``, ``skip``, ``all_rows``,
        ``decimal``, ``date_order``, ``last_year`` and ``exact``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from featwise import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pets.csv")
    ...     _ = path.write_text("kind,weight\\ncat,4.5\\ndog,21\\n")
    ...     X, y = read_table(path, target="kind")
    >>> X["weight"].tolist(), y.tolist()
    ([4.5, 21.0], ['cat', 'dog'])
    """
    for name in options.keys() & _LISTS:
        given = options[name]
        options[name] = [str(given)] if isinstance(given, str | int | float) else list(map(str, given or ()))
    if options.get("sheet") is not None:
        options["sheet"] = str(options["sheet"])
    data = read_labelled(path, Options(target=None if target is None else str(target), **options))
    X = to_pandas(data.table)
    attach_reading(X, data.table.schema.reading)
    if data.weights is not None:
        X.attrs["weights"] = tuple(data.weights.tolist())
    return X, data.y


def read_labelled(path: str | os.PathLike[str], options: Options, run: Runner | None = None) -> Dataset:
    """Read the labelled rows of a file, or a stratified sample of those of a folder of Parquet files.

    A caller that gives ``run`` goes on to use all the folder's rows, and says itself what comes from the sample.
    """
    if not (path and located(path).is_dir()):
        return read_dataset(path, options)
    from featwise.files.folder import sample_file  # It loads Parquet's library.

    with sample_file(str(path), options, run) as (file, target, drawn):
        data = read_dataset(file, replace(options, target=target), whole=True)
    partitioned = drawn.to_table(data.table, data.y, target)
    if run is None and not partitioned.in_memory:
        warn(f"The results come from {describe(partitioned)}.")
    sample, y = partitioned.sample, _plain_integers(data.y.dropna().reset_index(drop=True))
    return Dataset(sample.table, y, sample.weights, data.ignored, data.origin, partitioned=partitioned)


def read_dataset(
    path: str | os.PathLike[str] | Source, options: Options, *, labels: bool = True, whole: bool = False
) -> Dataset:
    """Read a file. With ``labels=False`` it has a target only if ``options`` names one or its format has one.

    Rows without a label are left out, unless the ``whole`` file is asked for; then the cells also come as written.
    """
    known = [options.target] if options.target and not options.target.isdigit() else []
    with nullcontext(path) if isinstance(path, Source) else open_source(path, options, Expected(known)) as source:
        target = _target(source, options, labels)
        ignored = np.setdiff1d(find_columns(options.ignore, source.names), target)
        features = np.delete(np.arange(len(source.names)), [*ignored, *target])
        if not len(features):
            advice = "Ignore fewer columns." if len(ignored) else "Check the file and its --separator."
            raise InputError(f"The table has no column of features. {advice}")
        kinds = _kinds(source, options)
        as_text = bool(target) and kinds[target[0]] in (Kind.CATEGORICAL, Kind.TEXT)
        kinds[target] = Kind.TEXT
        # An ignored column may still tell which rows belong together.
        keys = [j for j in ignored[:_MOST_KEYS].tolist() if labels and not source.sparse and source.is_readable(j)]
        kinds[keys] = Kind.TEXT
        found = scan(source, np.sort(np.r_[features, target, keys].astype(np.intp)), kinds, options)
        written = _written(source) if whole and not source.sparse else None
    y, keep = None, np.ones(found.rows, bool)
    for j in target:
        y = read_labels(found.texts.pop(j), source.names[j], options, source.levels.get(j, ()), as_text)
        if not whole and not (keep := np.asarray(y.notna())).all():
            warn(f"Left out {np.count_nonzero(~keep):,} of {len(keep):,} rows, which have no label in {y.name}.")
            y = y[keep].reset_index(drop=True)
        y = _plain_integers(y)
    texts = {source.names[j]: found.texts.pop(j).cleaned(options.missing) for j in keys}
    codes = {name: key.floats()[keep] for name, key in texts.items() if not any(map(looks_like_date, key.texts[:3]))}
    table = replace(build_table(found, source, features, kinds, keep, options), ignored=codes)
    weights = None if found.weights is None else found.weights[keep]
    origin = Origin(source.names, None if y is None else y.name, tuple(source.headers))
    return Dataset(table, y, weights, tuple(source.names[j] for j in ignored), origin, written)


def _plain_integers(y: pd.Series) -> pd.Series:
    return y.astype(np.int64) if y.dtype == "Int64" and not y.hasnans else y


def _written(source: Source) -> pd.DataFrame:
    everything = np.arange(len(source.names))
    return pd.concat([as_written(block, everything, source.names) for block in source.blocks()], ignore_index=True)


def _target(source: Source, options: Options, labels: bool) -> list[int]:
    """Return the target's position, or nothing."""
    if options.target is not None:
        return [find_column(options.target, source.names, "target")]
    return [source.target % len(source.names)] if labels or source.target >= 0 else []


def _kinds(source: Source, options: Options) -> Array:
    kinds = source.kinds.copy()
    declared = np.zeros(len(kinds), bool)
    for kind in (Kind.NUMERIC, Kind.CATEGORICAL, Kind.TEXT, Kind.DATE):
        columns = find_columns(getattr(options, kind.name.lower()), source.names)
        if len(twice := columns[declared[columns]]):
            raise InputError(f"Column {source.names[twice[0]]!r} is given two kinds. Choose one.")
        kinds[columns], declared[columns] = kind, True
    return kinds
