"""A file and its columns as the user names them. Import nothing heavy here: ``--help`` loads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from featwise.errors import InputError, warn
from featwise.files.options import Options

if TYPE_CHECKING:
    from featwise.cells.source import Source
    from featwise.files.read import Dataset
    from featwise.partitions.parts import Runner


@dataclass(kw_only=True)
class Combining:
    """Other files that belong with the first."""

    stack: Sequence[str] = field(default_factory=list)
    """A file whose rows go below the first file's. May be repeated."""
    join: Sequence[str] = field(default_factory=list)
    """A file whose columns are added to the rows with the same key, after any stacking. May be repeated."""
    on: Sequence[str] = field(default_factory=list)
    """The key column of a join. May be repeated."""
    how: Literal["left", "inner"] = "left"
    """Keep the rows that find no match (left, the default), or leave them out (inner)."""
    rename: Sequence[str] = field(default_factory=list)
    """OLD=NEW renames a column in every file that has it. May be repeated."""


def read_all(file: str, options: Options, run: "Runner | None" = None) -> "Dataset":
    """Return a file's labelled rows. A folder of Parquet files gives a sample of them, read by ``run``."""
    from featwise.files.read import read_labelled

    return _noting_target(read_labelled(file, options, run), options)


def read_whole(file: "str | Source", options: Options, *, labels: bool = False) -> "Dataset":
    """Return every row, and the cells as written. Without ``labels`` the last column is not taken for the target."""
    from featwise.files.read import read_dataset

    return _noting_target(read_dataset(file, options, labels=labels, whole=True), options)


def _noting_target(data: "Dataset", options: Options) -> "Dataset":
    if options.target is None and data.y is not None:
        place = "last" if data.y.name == data.columns[-1] else "first"
        warn(f"The target is the {place} column, {data.y.name} (--target).")
    return data


def columns_named(found: "Dataset", given: Sequence[str]) -> list[str]:
    """Return the file's columns for which the user's names, positions, ranges and patterns stand."""
    from featwise.files.columns import find_columns

    return [found.columns[j] for j in find_columns(given, found.columns)]


def features_named(found: "Dataset", given: Sequence[str]) -> list[str]:
    """Return :func:`columns_named`, all of which must be features."""
    names = columns_named(found, given)
    if absent := sorted(set(names) - set(found.table.schema.names)):
        raise InputError(f"The column {absent[0]!r} is the target or is ignored, so it cannot have another role.")
    return names


def feature_named(found: "Dataset", flag: str, given: str | None) -> str | None:
    """Return the one feature that a flag names, if it is given."""
    if not given:
        return None
    names = features_named(found, [given])
    if len(names) != 1:
        raise InputError(f"--{flag} takes one column, and {given!r} stands for {len(names)}.")
    return names[0]
