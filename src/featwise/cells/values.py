"""What is left of a text once a program has given it a type: a spreadsheet turns 007 into 7, and pandas into 7.0."""

import re
from collections.abc import Iterable

from featwise.cells.numbers import number
from featwise.cells.spelling import grouped

Value = float | str

_TRUTH = {"true": 1.0, "false": 0.0}
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)([ T]00:00(:00(\.0+)?)?)?")
_CLOCK = re.compile(r"([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?")
_EXACT_BELOW = 1e15
_LONGEST = 32


def value_of(text: str) -> Value | None:
    """Return the number, truth value, day or time that a text spells, if a typed cell would keep all of it."""
    if len(text) > _LONGEST:
        return None
    if day := _DAY.fullmatch(text):
        return day[1]
    if clock := _CLOCK.fullmatch(text):  # A spreadsheet's duration comes as seconds.
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3] or 0)
    value = _TRUTH.get(text.lower()) if text.isalpha() else number(text)
    return value if value is not None and abs(value) < _EXACT_BELOW else None


def by_value(texts: Iterable[str]) -> dict[Value, list[str]]:
    """Group the texts that spell a value by that value."""
    return grouped(texts, lambda text: value_of(text.strip()))
