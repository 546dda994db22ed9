"""The target column: labels as the user wrote them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.categories import Coded
from featwise.cells.numbers import looks_like_code, parse_numbers
from featwise.errors import InputError, listed, warn
from featwise.files.options import Options

_MOST_SPELLED_NUMBERS = 20
_GAPS = ("na", "n/a", "nan", "null", "<na>", ".")


def read_labels(column: Coded, name: str, options: Options, declared: Sequence[str], as_text: bool) -> pd.Series:
    """Return the labels as a named pandas column, with gaps where a row has none."""
    column = column.cleaned(options.missing)
    numbers, odd = parse_numbers(pa.array(column.texts, pa.string()), options.decimal == "comma")
    gaps = {text for text, value in zip(column.texts, numbers, strict=True) if np.isnan(value)}
    # Among numbers NA can only be a gap, but None or - beside a few of them may be one more class.
    count = len(numbers) - len(gaps)
    numeric = not as_text and not declared and not odd.any() and count > 1
    numeric = numeric and (count > _MOST_SPELLED_NUMBERS or all(text.lower() in _GAPS for text in gaps))
    if numeric and not looks_like_code(pa.array(column.texts)).any():
        labels = _numbers(column, numbers)
    else:
        column = column.renamed(lambda text: None if numeric and text in gaps else text)
        labels = _words(column, name, options.exact or bool(declared), declared)
    if labels.isna().all():
        raise InputError(f"The target {name!r} is empty in every row. Name the column of labels with --target.")
    return labels.rename(name)


def _numbers(column: Coded, numbers: Array) -> pd.Series:
    """Return numbers where that keeps their spelling or they are measurements, and text such as ``+1`` otherwise."""
    present = ~np.isnan(numbers)
    found = numbers[present]
    whole = bool((np.abs(found) < 2**53).all() and (found == np.round(found)).all())
    texts = [text for text, given in zip(column.texts, present, strict=True) if given]
    if whole and texts == [str(int(value)) for value in found]:
        return pd.Series(column.values(numbers)).astype("Int64")
    if len(found) > _MOST_SPELLED_NUMBERS or (not whole and len(found) > max(2, len(column.codes) / 5)):
        return pd.Series(column.values(numbers))
    value_of = dict(zip(texts, found.tolist(), strict=True))
    usual = {value_of[texts[i]]: texts[i] for i in np.argsort(column.counts[present], kind="stable")}
    return _categorical(column.renamed(lambda text: usual[value_of[text]] if text in value_of else None))


def _words(column: Coded, name: str, exact: bool, declared: Sequence[str]) -> pd.Series:
    if not exact:
        column, slips = column.merged()
        if slips:
            warn(f"Labels merged in {name}: {listed(f'{a!r} into {b!r}' for a, b in slips.items())} (--exact).")
    if not declared and (gaps := [text for text in column.texts if text.lower() in _GAPS]):
        warn(f"{gaps[0]!r} in {name} is taken as a class. If it means no label, give --missing {gaps[0]}.")
    return _categorical(column.renamed(lambda text: text, list(filter(set(column.texts).__contains__, declared))))


def _categorical(column: Coded) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(column.codes, list(column.texts)))
