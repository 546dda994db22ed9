"""Checking the parameters of a classifier that is made of several."""

from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import check_number


def count_members(estimators: Any) -> int:
    if not isinstance(estimators, list | tuple) or not estimators:
        raise InputError(f"estimators must be a list of at least one classifier, not {estimators!r}.")
    return len(estimators)


def one_for_each(name: str, numbers: Any, count: int, least: float, most: float) -> Array:
    """Return a parameter that gives each of ``count`` members a number from ``least`` to ``most``."""
    if np.array(numbers, object).shape != (count,):
        raise InputError(f"{name} must list one number for each of the {count} members, not {numbers!r}.")
    for number in numbers:
        check_number(f"Each of {name}", number, least, most)
    return np.array(numbers, np.float64)
