"""Turning one column of a user's data into numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.errors import InputError

SECONDS_PER_DAY = 86_400
_TEXT_WORDS = 4
_TEXT_LEVELS = 20


def spell(value: Any) -> str:
    """Return a level's text, the same for ``1``, ``1.0`` and ``"1"``."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def codes_of(column: Any, known: Sequence[str] = ()) -> tuple[Array, tuple[str, ...]]:
    """Return a pandas column's codes (NaN if missing) and its levels, which begin with ``known``."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.dtype.categories.array
    else:
        try:
            codes, values = pd.factorize(column.array)
        except TypeError:  # Cells such as lists, which cannot be hashed.
            codes, values = pd.factorize(column.map(spell, na_action="ignore").array)
    found = np.asarray(values, object).tolist()
    spelled = [value if type(value) is str else spell(value) for value in found]
    positions = {level: code for code, level in enumerate(known)}
    for i in range(len(found)) if isinstance(column.dtype, pd.CategoricalDtype) else _order(found, spelled):
        positions.setdefault(spelled[i], len(positions))
    return np.array([*map(positions.__getitem__, spelled), np.nan])[codes], tuple(positions)


def _order(values: list[Any], spelled: list[str]) -> list[int]:
    """Sort numbers as numbers, and anything else by its text."""
    keys = values if all(isinstance(value, int | float) for value in values) else spelled
    return sorted(range(len(keys)), key=keys.__getitem__)


def small_codes(values: Array) -> tuple[Array, list[tuple[str, ...]]] | None:
    """Do :func:`codes_of` for a whole matrix at once if every cell is one of 0 to 7, as genotypes are."""
    with np.errstate(invalid="ignore"):
        small = values.astype(np.uint8)
    if small.max() > 7 or not np.array_equal(small, values):
        return None
    bits = np.left_shift(np.uint8(1), small)
    present = np.bitwise_or.reduce(bits, axis=0)
    if (present & (present + np.uint8(1))).any():  # Some column skips a value: count the levels below each cell.
        small = np.bitwise_count((bits - np.uint8(1)) & present)
    levels = {mask: tuple(str(v) for v in range(8) if mask >> v & 1) for mask in set(present.tolist())}
    return small.astype(np.float32), [levels[mask] for mask in present.tolist()]


def numbers_of(column: Any, name: str) -> Array:
    """Return a pandas column as floats. Blank text is missing, and other text is refused."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return np.asarray(column.values, np.float64)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    elif column.dtype.kind not in "biuf":
        cells = column.astype(object)
        column = pd.to_numeric(cells, errors="coerce")
        for cell in cells[column.isna() & cells.notna()].unique():
            if str(cell).strip().lower() not in ("", "nan"):
                raise InputError(f"Column {name!r} should hold numbers, but holds {cell!r}. Correct or empty the cell.")
    return np.asarray(column.to_numpy(np.float64, na_value=np.nan))


def days_of(column: Any, name: str) -> Array:
    """Return a pandas column of dates as days since 1970, by the clock of their own time zone."""
    try:
        moments = column if column.dtype.kind == "M" else pd.to_datetime(column.astype(object), format="ISO8601")
    except (ValueError, TypeError) as error:
        raise InputError(f"Column {name!r} should hold dates. Write them as 2024-12-31.") from error
    elapsed = moments.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")
    return numbers_of(elapsed, name) / SECONDS_PER_DAY


def kind_of(column: Any) -> str:
    """Return ``numeric``, ``date`` or ``nominal`` for a pandas column, by its type."""
    kind = column.dtype.kind
    if kind == "c":
        raise InputError("Complex data not supported: split it into real and imaginary columns.")
    if kind in "iufm":
        return "numeric"
    inferred = pd.api.types.infer_dtype(column) if column.dtype == object else ""
    if inferred in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return "numeric"
    return "date" if kind == "M" or inferred in ("date", "datetime") else "nominal"


def looks_like_text(levels: Sequence[str], n_known: int) -> bool:
    """Tell free text from categories: it has several words to a cell, and few cells repeat."""
    if len(levels) < max(_TEXT_LEVELS, n_known / 5):
        return False
    sample = levels[:: max(1, len(levels) // 200)]
    return sum(len(level.split()) for level in sample) >= (_TEXT_WORDS - 0.5) * len(sample)
