"""The flags that join or stack further files, and reading the combined table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Group, Parameter

from featwise.cli.reading import Reading, read_all
from featwise.errors import InputError, listed, warn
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
    from featwise.cells.spelling import FORMULA_START
    from featwise.files.write import write_table

    if bool(combining.join) != bool(combining.on):
        raise InputError("A join needs both --join FILE and --on COLUMN.")
    if not (combining.stack or combining.join or combining.rename):
        return read_all(file, reading, labels=labels, whole=True)
    # As one file, each column gets its kind from all its cells, and every flag works as it does on any other.
    with TemporaryDirectory() as folder:
        path = Path(folder, "combined.csv")
        cells, nominal, notations = _combined(file, reading, combining)
        write_table(cells, path)
        said = (*reading.numeric, *reading.text, *reading.date)
        plain = replace(reading, format="csv", sheet=None, encoding="utf-8", separator=",", quote='"', decimal=None)
        plain = replace(plain, header=True, skip=0, all_rows=True)
        plain.categorical = [*reading.categorical, *_except(nominal, said, list(cells.columns))]
        data = read_all(str(path), plain, labels=labels, whole=True)
    # New rows will be written as the files were, and not as this copy of them.
    schema = data.table.schema
    learned = replace(schema.reading, notations={**schema.reading.notations, **notations})
    data = replace(data, table=replace(data.table, schema=replace(schema, reading=learned)))
    # The writer put an apostrophe before each cell that looks like a formula.
    return replace(data, written=data.written.replace(f"^'({FORMULA_START})", r"\1", regex=True))


def _combined(file: str, reading: Reading, combining: Combining) -> tuple[Any, list[str], dict[str, Any]]:
    """Return the combined cells, the columns that are always categorical, and those with decimal commas."""
    from featwise.methods.prepare.combine import joining, stacking
    from featwise.recipes.apply import looks_like_classes

    files = (file, *combining.stack, *combining.join)
    typed, written, notations = zip(*(_read(name, reading) for name in files), strict=True)
    before = [list(frame.columns) for frame in typed]
    typed, written = _renamed(typed, combining.rename), _renamed(written, combining.rename)
    commas: dict[str, Any] = {}
    for old_names, frame, reading_of in reversed(list(zip(before, typed, notations, strict=True))):
        commas.update(zip(frame.columns, map(reading_of, old_names), strict=True))  # The first file decides.
    commas = {name: notation for name, notation in commas.items() if notation.decimal == "comma"}
    _reconcile_dates(typed, written)
    last, n = typed[0].iloc[:, -1], 1 + len(combining.stack)
    keys = [name for given in combining.on for name in _named(given, list(typed[0].columns))]
    plan = stacking(typed[:n])
    parts = plan.aligned(typed[:n])
    cells = plan.gather(written[:n])
    if combining.join:
        sides = [plan.gather(typed[:n]), *typed[n:]]
        plan = joining(sides, keys, combining.how)
        parts += plan.aligned(sides)[1:]
        cells = plan.gather([cells, *written[n:]], sides)
    if reading.target is None and looks_like_classes(last) and last.name not in keys:
        cells[last.name] = cells.pop(last.name)  # The likely target stays last, where commands look for it.
    others = {name for part in parts for name, dtype in part.dtypes.items() if dtype != "category"}
    return cells, [name for name in cells.columns if name not in others], commas


def _read(file: str, reading: Reading) -> tuple[Any, Any, Any]:
    """Return a file's typed columns, its cells as written, and the way to each column's notation."""
    from featwise.files.verbatim import copies, typed_columns

    dialect = {flag.name: getattr(reading, flag.name) for flag in fields(Dialect)}
    data = read_all(file, Reading(**dialect), labels=False, whole=True)
    typed = typed_columns(data)
    written = copies(data, list(typed.columns), as_text=True)
    for name, column in written.items():
        if column.dtype.kind in "iu" and typed[name].dtype.kind == "f" and typed[name].abs().max() >= 2**53:
            typed[name] = column.astype("str").astype("category")  # As floats, different keys could be equal.
    return typed, written, data.table.schema.reading.of


def _reconcile_dates(typed: Sequence[Any], written: Sequence[Any]) -> None:
    """Respell dates with the year first if some have the day first and others the month, as one file could not."""
    found = []
    for frame, cells in zip(typed, written, strict=True):
        for name, dates in frame.select_dtypes("datetime").items():
            first = cells[name].astype("str").str.extract(r"^\s*(\d\d?)[-/.]\d", expand=False).astype(float)
            if (telling := first.notna() & dates.notna() & (dates.dt.day != dates.dt.month)).any():
                found.append((cells, name, dates, (first == dates.dt.day)[telling].all()))
    if len({day_first for *_, day_first in found}) > 1:
        names = dict.fromkeys(name for _, name, *_ in found)
        warn(f"Written with the year first, since the order of day and month differs: {listed(names)}.")
        for cells, name, dates, _ in found:
            cells[name] = dates.astype("str")


def _renamed(frames: Sequence[Any], renames: Sequence[str]) -> tuple[Any, ...]:
    from featwise.methods.prepare.combine import renamed

    if bad := [pair for pair in renames if not all(pair.partition("="))]:
        raise InputError(f"--rename takes OLD=NEW, not {bad[0]!r}.")
    names = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    pairs = (pair.split("=", 1) for pair in renames)
    return tuple(renamed(frames, {name: new for old, new in pairs for name in _named(old, names)}))


def _named(given: str, names: list[str]) -> list[str]:
    """Return the columns for which ``given`` stands. An unknown name is left for the join to match or to refuse."""
    from featwise.files.columns import find_columns

    try:
        return [names[j] for j in find_columns([given], names).tolist()]
    except InputError:
        return [given]


def _except(names: list[str], said: Sequence[str], columns: list[str]) -> list[str]:
    from featwise.files.columns import find_columns

    taken = {columns[j] for j in find_columns(said, columns).tolist()}
    return [name for name in names if name not in taken]
