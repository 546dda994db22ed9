"""Reading several files as one table, by stacking and joining them."""

from collections.abc import Sequence
from dataclasses import fields, replace

import pandas as pd

from featwise.cells.arrow import TEXT
from featwise.cells.reading import Notation
from featwise.errors import InputError, listed, warn
from featwise.files.columns import find_columns
from featwise.files.memory import TextFrame
from featwise.files.options import Dialect, Options
from featwise.files.read import Dataset
from featwise.files.verbatim import copies, typed_columns
from featwise.methods.prepare.combine import joining, renamed, stacking
from featwise.workflows.guesses import looks_like_classes
from featwise.workflows.reading import Combining, read_whole


def read_combined(file: str, options: Options, combining: Combining, *, labels: bool) -> Dataset:
    """Read all the rows of a file and of those combined with it. Options about columns speak of the combined table."""
    if bool(combining.join) != bool(combining.on):
        raise InputError("A join needs both --join FILE and --on COLUMN.")
    if not (combining.stack or combining.join or combining.rename):
        return read_whole(file, options, labels=labels)
    cells, nominal, commas = _combined(file, options, combining)
    source = TextFrame(cells)
    declared = {source.names[j] for j in find_columns([*options.numeric, *options.text, *options.date], source.names)}
    categorical = [*options.categorical, *(name for name in nominal if name not in declared)]
    data = read_whole(source, replace(options, decimal=None, categorical=categorical), labels=labels)
    # The combined cells have decimal points, but new rows will be written as the files were.
    schema = data.table.schema
    reading = replace(schema.reading, notations={**schema.reading.notations, **commas})
    return replace(data, table=replace(data.table, schema=replace(schema, reading=reading)))


def _combined(file: str, options: Options, combining: Combining) -> tuple[pd.DataFrame, list[str], dict[str, Notation]]:
    """Return the combined cells, the columns that are always categorical, and those with decimal commas."""
    files = (file, *combining.stack, *combining.join)
    as_typed, as_written, notations = zip(*(_read(name, options) for name in files), strict=True)
    rename = _new_names(as_typed, combining.rename)
    typed, written = renamed(as_typed, rename), renamed(as_written, rename)
    # The first file that has a column decides its notation.
    first = {rename.get(name, name): notation for own in reversed(notations) for name, notation in own.items()}
    commas = {name: notation for name, notation in first.items() if notation.decimal == "comma"}
    _reconcile_dates(typed, written)
    last = typed[0].iloc[:, -1]
    n = 1 + len(combining.stack)
    keys = [name for given in combining.on for name in _named(given, list(typed[0].columns))]
    plan = stacking(typed[:n])
    parts = plan.aligned(typed[:n])
    cells = plan.gather(written[:n])
    if combining.join:
        sides = [plan.gather(typed[:n]), *typed[n:]]
        plan = joining(sides, keys, combining.how)
        parts += plan.aligned(sides)[1:]
        cells = plan.gather([cells, *written[n:]], sides)
    if options.target is None and looks_like_classes(last) and last.name not in keys:
        cells[last.name] = cells.pop(last.name)  # The likely target stays last, where commands look for it.
    others = {name for part in parts for name, dtype in part.dtypes.items() if dtype != "category"}
    return cells, [name for name in cells.columns if name not in others], commas


def _read(file: str, options: Options) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Notation]]:
    """Return a file's typed columns, its cells as written, and each column's notation."""
    data = read_whole(file, Options(**{flag.name: getattr(options, flag.name) for flag in fields(Dialect)}))
    typed = typed_columns(data)
    written = copies(data, list(typed.columns), as_text=True)
    for name, column in written.items():
        if column.dtype.kind in "iu" and typed[name].dtype.kind == "f" and typed[name].abs().max() >= 2**53:
            typed[name] = column.astype(TEXT).astype("category")  # As floats, different keys could be equal.
    return typed, written, {name: data.table.schema.reading.of(name) for name in typed.columns}


def _reconcile_dates(typed: Sequence[pd.DataFrame], written: Sequence[pd.DataFrame]) -> None:
    """Respell dates with the year first if some have the day first and others the month, as one file could not."""
    found = []
    for frame, cells in zip(typed, written, strict=True):
        for name, dates in frame.select_dtypes("datetime").items():
            first = cells[name].astype(TEXT).str.extract(r"^\s*(\d\d?)[-/.]\d", expand=False).astype(float)
            if (telling := first.notna() & dates.notna() & (dates.dt.day != dates.dt.month)).any():
                found.append((cells, name, dates, (first == dates.dt.day)[telling].all()))
    if len({day_first for *_, day_first in found}) > 1:
        names = dict.fromkeys(name for _, name, *_ in found)
        warn(f"Written with the year first, since the order of day and month differs: {listed(names)}.")
        for cells, name, dates, _ in found:
            cells[name] = dates.astype(TEXT)


def _new_names(frames: Sequence[pd.DataFrame], renames: Sequence[str]) -> dict[str, str]:
    if bad := [pair for pair in renames if not all(pair.partition("="))]:
        raise InputError(f"--rename takes OLD=NEW, not {bad[0]!r}.")
    names = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    pairs = (pair.split("=", 1) for pair in renames)
    return {name: new for old, new in pairs for name in _named(old, names)}


def _named(given: str, names: list[str]) -> list[str]:
    """Return the columns for which ``given`` stands. An unknown name is left for the join to match or to refuse."""
    try:
        return [names[j] for j in find_columns([given], names).tolist()]
    except InputError:
        return [given]
