"""The flags that say how to read a file."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from featwise.files.options import Dialect, Options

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
