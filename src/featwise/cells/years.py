"""The century of a year that is written with two digits."""

import datetime
from collections.abc import Collection

import numpy as np

from featwise.arrays import Array

_BREAK = 5
"""Years that lie further apart than this do not belong to one run."""
_AHEAD = 15


def guess_last_year(digits: Collection[int]) -> int:
    """Return the latest year for which these two-digit years may stand.

    Dates lie in the past, but due dates may run on from the present for some years. A run that goes on for longer is
    one of the last century, as births are, and is kept in one piece.
    """
    now = datetime.date.today().year

    def run(step: int) -> int:
        """Return how far the years go on from the present, forwards or backwards."""
        reach = 0
        for distance in range(100):
            reach = distance if (now + step * distance) % 100 in digits and distance - reach <= _BREAK else reach
        return reach

    ahead, behind = run(1), run(-1)
    present = any(year % 100 in digits for year in range(now - _BREAK, now + 2))
    if ahead <= _AHEAD:
        return now + ahead if present else now
    return now - behind - 1 if behind < _AHEAD and present else now


def last_year_around(first: int, last: int) -> int:
    """Return the end of a century that holds these years, with room on either side, and if possible this year."""
    middle = (first + last) // 2 + 50
    return max(last, min(max(middle, datetime.date.today().year), first + 99))


def years_of(days: Array) -> Array:
    return np.asarray(days[~np.isnan(days)].astype(np.int64).astype("M8[D]").astype("M8[Y]").astype(np.int64) + 1970)
