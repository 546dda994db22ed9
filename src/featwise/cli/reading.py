"""The flags that say how to read a file, and the one call that does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from featwise.errors import warn
from featwise.files.options import Dialect, Options

if TYPE_CHECKING:
    from featwise.files.read import Dataset
    from featwise.partitions.parts import Runner

_FLAGS = Parameter(name="*", group=Group("Reading the file", sort_key=1), negative_iterable="", show_default=False)

File = Annotated[
    str, Parameter(allow_leading_hyphen=True, help="CSV, Excel, Parquet, ARFF or svmlight file; - for standard input.")
]


@_FLAGS
@dataclass(kw_only=True)
class Reading(Options):
    """The flags of a command that learns from a file."""


@_FLAGS
@dataclass(kw_only=True)
class Rereading(Dialect):
    """The flags of a command that reads a file for a model, which knows the columns."""


def read_all(
    file: str, reading: Reading, *, labels: bool = True, whole: bool = False, run: "Runner | None" = None
) -> "Dataset":
    """Return a file's table, labels and row weights, printing each guess as a note.

    With ``labels=False`` no column is taken for the target unless ``--target`` names one.
    With ``whole=True`` rows without a label stay, and the cells of a dense file also come as they are written.
    Otherwise a folder of Parquet files gives a sample of its labelled rows, read by ``run``.
    """
    from featwise.files.read import read_dataset, read_labelled

    if labels and not whole:
        data = read_labelled(file, reading, run)
    else:
        data = read_dataset(file, reading, labels=labels, whole=whole)
    if reading.target is None and data.y is not None:
        place = "last" if data.y.name == data.columns[-1] else "first"
        warn(f"The target is the {place} column, {data.y.name} (--target).")
    return data
