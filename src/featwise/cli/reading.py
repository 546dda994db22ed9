"""The flags that say how to read a file, and the one call that does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

if TYPE_CHECKING:
    from featwise.table import Table


@Parameter(name="*")
@dataclass(kw_only=True)
class Reading:
    target: str | None = None
    """Column of labels: a name, or a position from 1. The default is the last column."""


def read(file: str, reading: Reading, *, labels: bool = True) -> tuple["Table", Any]:
    """Return a file's table and its labels (a named pandas column), printing each guess as a note.

    With ``labels=False`` no column is taken for the target unless ``--target`` names one; then the labels are None.
    """
    raise NotImplementedError
