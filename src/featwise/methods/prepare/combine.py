"""Joining or stacking tables whose columns are named differently."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.cells.source import Kind
from featwise.cells.spelling import spell
from featwise.cells.typed import codes_of, kind_of
from featwise.cells.values import by_value
from featwise.errors import InputError, listed, unknown, warn
from featwise.methods.base import check_choice


def stack_tables(tables: Sequence[pd.DataFrame], rename: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Return pandas frames one below the other. Cells of a column that a table lacks are missing, with a warning.

    Names that differ only in case, spaces, hyphens, dots or underscores are one column, spelled as it first appears.
    ``rename`` maps other names to theirs.

    >>> import pandas as pd
    >>> from featwise import stack_tables
    >>> old, new = pd.DataFrame({"Age": [30], "sex": ["F"]}), pd.DataFrame({"gender": ["M"], "age": [41]})
    >>> stack_tables([old, new], rename={"gender": "sex"}).to_dict("list")
    {'Age': [30, 41], 'sex': ['F', 'M']}
    """
    tables = renamed(tables, rename or {})
    return stacking(tables).gather(tables)


def join_tables(
    tables: Sequence[pd.DataFrame], on: str | Sequence[str], how: str = "left", rename: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Return the first pandas frame with the other frames' columns, from the rows that have the same key ``on``.

    Names are matched as in :func:`stack_tables`. Keys are compared as text, and a missing key matches nothing. A key
    that repeats in a later table is refused, since it would copy rows. In a column that several tables have, the
    first known value wins, and conflicts are reported. ``how`` keeps all the first table's rows (``"left"``), or
    those that every table has (``"inner"``).

    >>> import pandas as pd
    >>> from featwise import join_tables
    >>> orders, people = pd.DataFrame({"customer": [2, 1]}), pd.DataFrame({"id": [1, 2], "age": [30, 41]})
    >>> join_tables([orders, people], on="customer", rename={"id": "customer"}).to_dict("list")
    {'customer': [2, 1], 'age': [41, 30]}
    """
    tables = renamed(tables, rename or {})
    return joining(tables, on, how).gather(tables)


@dataclass(frozen=True)
class Combination:
    """How tables fit together: each one's column names and, for a join, its row for each result row, or -1."""

    names: list[list[str]]
    rows: list[Array] | None = None

    def gather(self, tables: Sequence[pd.DataFrame], typed: Sequence[pd.DataFrame] | None = None) -> pd.DataFrame:
        """Combine the tables. If they hold cells as written, their ``typed`` twins tell which cells are missing."""
        parts = self.aligned(tables)
        if self.rows is None:
            stacked = pd.concat(parts, ignore_index=True)
            for name in stacked.columns[stacked.dtypes == "object"]:
                stacked[name] = stacked[name].infer_objects()
            return stacked
        columns: dict[str, pd.Series] = {}
        gaps: dict[str, pd.Series] = {}
        for part, twin in zip(parts, parts if typed is None else self.aligned(typed), strict=True):
            for name, column in part.items():
                if name not in columns:
                    columns[name], gaps[name] = column, twin[name].isna()
                elif (filled := gaps[name] & twin[name].notna()).any():
                    columns[name] = columns[name].astype(object).mask(filled, column.astype(object)).infer_objects()
                    gaps[name] &= ~filled
        return pd.DataFrame(columns)

    def aligned(self, tables: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
        parts = [t.set_axis(names, axis=1).reset_index(drop=True) for t, names in zip(tables, self.names, strict=True)]
        if self.rows is not None:
            parts = [part.reindex(rows).reset_index(drop=True) for part, rows in zip(parts, self.rows, strict=True)]
        return parts


def stacking(tables: Sequence[pd.DataFrame]) -> Combination:
    plan = Combination(_unified_names(tables))
    counts = Counter(name for names in plan.names for name in names)
    if partial := [name for name, count in counts.items() if count < len(tables)]:
        warn(f"Not every table has {listed(partial)}, so cells are missing. Rename columns that are the same.")
    kinds = {(name, kind_of(c)) for part in plan.aligned(tables) for name, c in part.items() if c.notna().any()}
    kinds = {(name, Kind.CATEGORICAL if kind == Kind.STRING else kind) for name, kind in kinds}
    if mixed := sorted(name for name, count in Counter(name for name, _ in kinds).items() if count > 1):
        warn(f"The tables hold different kinds of value in {listed(mixed)}, which are therefore categories.")
    return plan


def joining(tables: Sequence[pd.DataFrame], on: str | Sequence[str], how: str) -> Combination:
    check_choice("kind of join", how, ("left", "inner"))
    names = _unified_names(tables)
    keys = [on] if isinstance(on, str) else list(on)
    if not keys:
        raise InputError("A join needs the key column that the tables share.")
    first, *others = _key_numbers(Combination(names).aligned(tables), keys)
    rows = [np.arange(len(first))]
    for number, other in enumerate(others, 2):
        known = np.flatnonzero(other >= 0)
        index = pd.Index(other[known])
        if repeats := int(index.duplicated().sum()):
            raise InputError(
                f"In table {number}, {repeats:,} rows repeat a key of {listed(keys)}, so a join would copy rows. "
                "Merge them first, with aggregate."
            )
        rows.append(np.append(known, -1)[index.get_indexer(first)])
        if (rows[-1] < 0).all():
            raise InputError(f"No key of {listed(keys)} is in both table 1 and table {number}. Check their spelling.")
        if unmatched := int((rows[-1] < 0).sum()):
            fate = "have missing cells" if how == "left" else "are left out"
            warn(f"{unmatched:,} of {len(first):,} rows have no match in table {number}, and {fate}.")
    kept = np.min(rows, axis=0) >= (0 if how == "inner" else -1)
    plan = Combination(names, [found[kept] for found in rows])
    _report_conflicts(plan.aligned(tables))
    return plan


def renamed(tables: Sequence[pd.DataFrame], rename: Mapping[str, str]) -> list[pd.DataFrame]:
    """Rename columns in each frame that has them."""
    if not isinstance(tables, list | tuple) or not tables or not all(isinstance(t, pd.DataFrame) for t in tables):
        raise InputError("Give the tables as a list of pandas DataFrames.")
    present = dict.fromkeys(str(name) for table in tables for name in table.columns)
    if absent := [name for name in rename if name not in present]:
        raise unknown("column to rename", absent[0], present)
    result = []
    for number, table in enumerate(tables, 1):
        own = [rename.get(str(name), str(name)) for name in table.columns]
        if twice := [name for name, count in Counter(own).items() if count > 1]:
            raise InputError(f"Table {number} would have two columns called {twice[0]!r}. Rename one of them.")
        result.append(table.set_axis(own, axis=1))
    return result


def _unified_names(tables: Sequence[pd.DataFrame]) -> list[list[str]]:
    spellings: dict[str, str] = {}
    result: list[list[str]] = []
    for own in (table.columns.tolist() for table in tables):
        alike, earlier = Counter(map(_bare, own)), {name for names in result for name in names}
        # Names that one table tells apart, such as x and X, are different columns.
        loose = [name for name in own if alike[_bare(name)] == 1 and name not in earlier]
        unified = {name: spellings.setdefault(_bare(name), name) for name in loose}
        result.append([unified.get(name, name) for name in own])
    return result


def _bare(name: str) -> str:
    """Drop case and separators, except those that may belong to a number, as in 1.5 or -1."""
    return re.sub(r"(?<!\d)[\s_]+|[\s_.-]+(?![\d\s_.-])", "", name).casefold()


def _key_codes(columns: list[pd.Series]) -> Array:
    """Number the cells of one key in all tables. Where a table holds it as numbers, its 7 is another's only 007."""
    levels: tuple[str, ...] = ()
    found = {}
    for k in sorted(range(len(columns)), key=lambda k: kind_of(columns[k]) == Kind.NUMERIC):
        column = columns[k]
        if levels and kind_of(column) == Kind.NUMERIC:
            spellings = {value: texts[0] for value, texts in by_value(levels).items() if len(texts) == 1}
            column = column.astype(object).map(lambda cell, known=spellings: known.get(cell, cell))
        found[k], levels = codes_of(column, levels)
    return np.concatenate([found[k] for k in range(len(columns))])


def _key_numbers(parts: list[pd.DataFrame], keys: list[str]) -> list[Array]:
    """Number the keys alike in all tables, with -1 for a key that has a missing part."""
    codes = []
    for key in keys:
        columns = []
        for number, part in enumerate(parts, 1):
            names = [key] if key in part else [name for name in part.columns if _bare(name) == _bare(key)]
            if not names:
                raise InputError(f"Table {number} has no column {key!r} to join on. Rename one of {listed(part)}.")
            columns.append(part[names[0]])
        codes.append(_key_codes(columns))
    numbers = pd.DataFrame(np.column_stack(codes)).groupby(list(range(len(keys)))).ngroup().fillna(-1)
    return np.split(numbers.to_numpy(np.intp), np.cumsum([len(part) for part in parts])[:-1])


def _report_conflicts(parts: list[pd.DataFrame]) -> None:
    first: dict[str, pd.Series] = {}
    for number, part in enumerate(parts, 1):
        for name, column in part.items():
            if first.setdefault(name, column) is column:
                continue
            mine, levels = codes_of(first[name])
            rows = np.flatnonzero(np.abs(mine - codes_of(column, levels)[0]) > 0)
            if len(rows):
                kept, lost = spell(first[name].iloc[rows[0]]), spell(column.iloc[rows[0]])
                warn(
                    f"Table {number} disagrees about {name} in {len(rows):,} rows, first in row {rows[0] + 1:,} "
                    f"({lost!r} against {kept!r}). The earlier table's values are kept."
                )
