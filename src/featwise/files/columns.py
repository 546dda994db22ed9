"""Columns as the user names them: by name, position, range or pattern."""

import fnmatch
import re
from collections.abc import Sequence

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, unknown
from featwise.files.spelling import Matcher


def find_column(given: str, names: Sequence[str], what: str = "column") -> int:
    """Return the position of the name, or else of the number counted from 1, or else of the name in another case."""
    if given in names:
        return names.index(given)
    if re.fullmatch("[0-9]{1,18}", given):
        if not 1 <= int(given) <= len(names):
            raise InputError(f"There is no {what} {given}: positions run from 1 to {len(names):,}.")
        return int(given) - 1
    if (name := Matcher(names).loosely(given)) is not None:
        return names.index(name)
    raise unknown(what, given, names)


def find_columns(given: Sequence[str], names: Sequence[str]) -> Array:
    """Return the positions of all that ``given`` names, each once. An item may be a list with commas."""
    found = [j for item in given for j in _matches(item, names)]
    return np.array(list(dict.fromkeys(found)), np.intp)


def _matches(item: str, names: Sequence[str]) -> Sequence[int]:
    if item in names:
        return [names.index(item)]
    if "," in item:
        return [j for part in item.split(",") if part.strip() for j in _matches(part.strip(), names)]
    if span := re.fullmatch("([0-9]{1,18})-([0-9]{1,18})", item):
        first, last = sorted(map(int, span.groups()))
        if first < 1 or last > len(names):
            raise InputError(f"There are no columns {item}: positions run from 1 to {len(names):,}.")
        return range(first - 1, last)
    if set(item) & set("*?["):
        pattern = re.compile(fnmatch.translate(item))
        if found := [j for j, name in enumerate(names) if pattern.match(name)]:
            return found
    return [find_column(item, names)]
