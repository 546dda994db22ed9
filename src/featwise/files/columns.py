"""Columns as the user names them: by name, position, range or pattern."""

import fnmatch
import re
from collections.abc import Sequence

import numpy as np

from featwise.arrays import Array
from featwise.cells.spelling import Matcher
from featwise.errors import InputError, listed, unknown


def find_column(given: str, names: Sequence[str], what: str = "column") -> int:
    """Return the position of the one column that ``given`` stands for."""
    found = list(dict.fromkeys(_matches(given, names, what)))
    if len(found) != 1:
        those = f": {listed(names[j] for j in found)}" if found else ""
        raise InputError(f"One {what} is needed, and {given!r} stands for {len(found):,}{those}.")
    return found[0]


def find_columns(given: Sequence[str], names: Sequence[str]) -> Array:
    """Return the positions of all that ``given`` names, each once."""
    found = [j for item in given for j in _matches(item, names, "column")]
    return np.array(list(dict.fromkeys(found)), np.intp)


def _matches(item: str, names: Sequence[str], what: str) -> Sequence[int]:
    """Read an item as the first that fits: a name, a position from 1, a name in any case, a list, range or pattern."""
    if item in names:
        return [names.index(item)]
    if re.fullmatch("[0-9]{1,18}", item):
        if not 1 <= int(item) <= len(names):
            raise InputError(f"There is no {what} {item}: positions run from 1 to {len(names):,}.")
        return [int(item) - 1]
    if (name := Matcher(names).loosely(item)) is not None:
        return [names.index(name)]
    if "," in item:
        return [j for part in item.split(",") if part.strip() for j in _matches(part.strip(), names, what)]
    if span := re.fullmatch("([0-9]{1,18})-([0-9]{1,18})", item):
        first, last = sorted(map(int, span.groups()))
        if first < 1 or last > len(names):
            raise InputError(f"There are no columns {item}: positions run from 1 to {len(names):,}.")
        return range(first - 1, last)
    for case in (re.NOFLAG, re.IGNORECASE) if set(item) & set("*?[") else ():
        pattern = re.compile(fnmatch.translate(item), case)
        if found := [j for j, name in enumerate(names) if pattern.match(name)]:
            return found
    raise unknown(what, item, names)
