"""pandas columns, whose types say what their cells are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.categories import Coded
from featwise.cells.source import Kind
from featwise.cells.spelling import spell
from featwise.errors import InputError

SECONDS_PER_DAY = 86_400
_INFERRED = dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal", "empty"), Kind.NUMERIC)
_INFERRED |= dict.fromkeys(("date", "datetime", "datetime64"), Kind.DATE) | {"boolean": Kind.CATEGORICAL}


def array_of(column: pd.Series) -> Array | pd.api.extensions.ExtensionArray:
    """Return a column's own array. NumPy's comes without pandas' wrapper, at which ``factorize`` warns in pandas 2."""
    return column.to_numpy() if type(column.array) is pd.arrays.NumpyExtensionArray else column.array


def coded(column: pd.Series) -> Coded:
    """Return a column as codes into its distinct cells: in a categorical column's own order, and else sorted."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Coded(column.array.codes, list(map(spell, np.asarray(column.dtype.categories.array, object).tolist())))
    try:
        codes, values = pd.factorize(array_of(column))
    except (TypeError, pa.ArrowNotImplementedError):  # Cells such as lists, which cannot be hashed.
        codes, values = pd.factorize(array_of(column.astype(object).map(spell, na_action="ignore")))
    found = np.asarray(values, object).tolist()
    spelled = [value if type(value) is str else spell(value) for value in found]
    # Numbers are sorted as numbers, and anything else by its text.
    keys = found if all(isinstance(value, int | float) for value in found) else spelled
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return Coded(np.append(np.argsort(order), -1).take(codes), [spelled[i] for i in order])


def codes_of(column: pd.Series, known: Sequence[str] = ()) -> tuple[Array, tuple[str, ...]]:
    """Return a column's codes (NaN if missing) and its distinct levels, which begin with ``known``."""
    cells = coded(column)
    positions = {level: code for code, level in enumerate(known)}
    return cells.values([positions.setdefault(text, len(positions)) for text in cells.texts]), tuple(positions)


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


def numbers_of(column: pd.Series) -> Array:
    """Return a column that stores numbers as floats. Durations are in seconds, and dates in days since 1970."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return np.asarray(column.values, np.float64)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    elif column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return days_of(column)
    elif column.dtype.kind not in "biuf":
        column = column.astype(object)
    try:
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    except OverflowError as error:
        raise InputError(f"Column {column.name!r} holds a number past 1e308. Correct or empty the cell.") from error


def days_of(column: pd.Series) -> Array:
    """Return a column that stores dates as days since 1970, by the clock of their own time zone."""
    return numbers_of(_moments(column).dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")) / SECONDS_PER_DAY


def zones_of(column: pd.Series) -> Array:
    """Return the offsets from UTC of a column that stores dates, in minutes, or NaN if it has no zone."""
    moments = _moments(column)
    if moments.dt.tz is None:
        return np.full(len(column), np.nan)
    return numbers_of(moments.dt.tz_localize(None) - moments.dt.tz_convert(None)) // 60


def _moments(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.ArrowDtype):
        return pa.array(column).to_pandas(date_as_object=False)
    return column.dt.start_time if isinstance(column.dtype, pd.PeriodDtype) else column


def kind_of(column: pd.Series) -> Kind:
    """Return what a column's type says that it holds."""
    dtype = column.dtype
    if dtype.kind == "c":
        raise InputError("Complex data not supported: split it into real and imaginary columns.")
    if isinstance(dtype, pd.ArrowDtype):
        return kind_of_arrow(dtype.pyarrow_dtype)
    if dtype.kind in "iufm":
        return Kind.NUMERIC
    if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        return Kind.DATE
    if isinstance(dtype, pd.StringDtype):
        return Kind.STRING
    plain = isinstance(dtype, np.dtype) and dtype.kind == "O"
    return _INFERRED.get(pd.api.types.infer_dtype(column), Kind.STRING) if plain else Kind.CATEGORICAL


def kind_of_arrow(kind: pa.DataType) -> Kind:
    types = pa.types
    if any(test(kind) for test in (types.is_floating, types.is_integer, types.is_decimal, types.is_duration)):
        return Kind.NUMERIC
    if types.is_timestamp(kind) or types.is_date(kind):
        return Kind.DATE
    return Kind.CATEGORICAL if types.is_dictionary(kind) or types.is_boolean(kind) else Kind.STRING
