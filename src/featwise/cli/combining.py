"""The flags that join or stack further files, and reading the combined table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Group, Parameter

from featwise.cli.reading import Reading, read_all
from featwise.errors import InputError
from featwise.files.options import Dialect

if TYPE_CHECKING:
    from featwise.files.read import Dataset


@Parameter(name="*", group=Group("Adding other files", sort_key=2), negative_iterable="", show_default=False)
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


def read_combined(file: str, reading: Reading, combining: Combining, *, labels: bool) -> "Dataset":
    """Read all the rows of a file and of those combined with it. Flags about columns speak of the combined table."""
    from featwise.files.write import write_table

    if bool(combining.join) != bool(combining.on):
        raise InputError("A join needs both --join FILE and --on COLUMN.")
    if not (combining.stack or combining.join or combining.rename):
        return read_all(file, reading, labels=labels, whole=True)
    # As one file, each column gets its kind from all its cells, and every flag works as it does on any other.
    with TemporaryDirectory() as folder:
        path = Path(folder, "combined.csv")
        cells, nominal = _combined(file, reading, combining)
        write_table(cells, path)
        said = (*reading.numeric, *reading.text, *reading.date)
        plain = replace(reading, format="csv", sheet=None, encoding="utf-8", separator=",", quote='"', decimal=None)
        plain = replace(plain, header=True, skip=0, all_rows=True)
        plain.categorical = [*reading.categorical, *_except(nominal, said, list(cells.columns))]
        return read_all(str(path), plain, labels=labels, whole=True)


def _combined(file: str, reading: Reading, combining: Combining) -> tuple[Any, list[str]]:
    """Return the combined cells, and the names of the columns that are categorical in all the files that have them."""
    from featwise.methods.prepare.combine import joining, stacking
    from featwise.recipes.apply import looks_like_classes

    typed, written = zip(*(_read(name, reading) for name in (file, *combining.stack, *combining.join)), strict=True)
    typed, written = _renamed(typed, combining.rename), _renamed(written, combining.rename)
    last, n = typed[0].iloc[:, -1], 1 + len(combining.stack)
    plan = stacking(typed[:n])
    parts = plan.aligned(typed[:n])
    cells = plan.gather(written[:n])
    if combining.join:
        sides = [plan.gather(typed[:n]), *typed[n:]]
        plan = joining(sides, combining.on, combining.how)
        parts += plan.aligned(sides)[1:]
        cells = plan.gather([cells, *written[n:]], sides)
    if reading.target is None and looks_like_classes(last) and last.name not in combining.on:
        cells[last.name] = cells.pop(last.name)  # The likely target stays last, where commands look for it.
    others = {name for part in parts for name, dtype in part.dtypes.items() if dtype != "category"}
    return cells, [name for name in cells.columns if name not in others]


def _read(file: str, reading: Reading) -> tuple[Any, Any]:
    """Return a file's typed columns, and its cells as written."""
    from featwise.files.verbatim import copies, typed_columns

    dialect = {flag.name: getattr(reading, flag.name) for flag in fields(Dialect)}
    data = read_all(file, Reading(**dialect), labels=False, whole=True)
    typed = typed_columns(data)
    return typed, copies(data, list(typed.columns), as_text=True)


def _renamed(frames: Sequence[Any], renames: Sequence[str]) -> tuple[Any, ...]:
    from featwise.methods.prepare.combine import renamed

    if bad := [pair for pair in renames if not all(pair.partition("="))]:
        raise InputError(f"--rename takes OLD=NEW, not {bad[0]!r}.")
    return tuple(renamed(frames, dict(pair.split("=", 1) for pair in renames)))


def _except(names: list[str], said: Sequence[str], columns: list[str]) -> list[str]:
    from featwise.files.columns import find_columns

    taken = {columns[j] for j in find_columns(said, columns).tolist()}
    return [name for name in names if name not in taken]
