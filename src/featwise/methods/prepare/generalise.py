"""Moving values up a concept hierarchy."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import pandas as pd

from featwise.cells.spelling import spell
from featwise.errors import InputError
from featwise.methods.base import check_number, estimator
from featwise.methods.prepare.columns import ColumnStep, LevelMaker, check_numeric
from featwise.operations.base import Operation
from featwise.operations.recode import EachColumn, Ranges, Relabel, normal_form
from featwise.table import Labelled

OTHER = "other"
Range = tuple[float, float, str]


@estimator
class Generaliser(ColumnStep, LevelMaker):
    """Replace values by broader concepts: a city by its country, or an age by "young".

    A concept at the top stays as it is, a value outside the hierarchy becomes ``other``, and a missing one stays
    missing. Han and Kamber, *Data Mining: Concepts and Techniques*, chapter 3.

    Parameters
    ----------
    parents : {value: its parent}
        A cycle is refused.
    ranges : {label: (low, high)}
        For numbers from ``low`` up to, but not including, ``high``. ``None`` is unbounded. This is the first step up,
        and ``parents`` may continue from its labels.
    steps : int
        How far to move up.
    columns : names, positions or a mask
        The columns that the hierarchy describes. They must be given.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import Generaliser
    >>> ages = Generaliser(ranges={"young": (0, 30), "older": (30, None)}, columns="age")
    >>> ages.fit_transform(pd.DataFrame({"age": [29, 30, -1]}))["age"].tolist()
    ['young', 'older', 'other']
    """

    parents: Mapping[object, object] | None = None
    ranges: Mapping[object, Sequence[float | None]] | None = None
    steps: int = 1

    def _learn(self, data: Labelled) -> Operation:
        check_number("steps", self.steps, 1, 100, whole=True)
        if self.columns is None or not (self.parents or self.ranges):
            raise InputError(
                "Give columns and a hierarchy, as in generalise(columns=city, parents={Brno: Czechia}) or "
                "generalise(columns=age, ranges={young: [0, 30], older: [30, none]})."
            )
        schema, parents = data.table.schema, _hierarchy(self.parents or {})
        columns = self._chosen(schema, schema.nominal)
        if self.ranges:
            check_numeric(schema, columns, "A hierarchy of ranges")
            ranges = [(low, high, _above(label, parents, self.steps - 1)) for low, high, label in _ranges(self.ranges)]
            return EachColumn.of(dict.fromkeys(columns.tolist(), _named_ranges(ranges)))
        above = {value: _above(value, parents, self.steps) for value in (*parents, *parents.values())}
        return EachColumn.of(
            {j: _renaming(above) if schema.nominal[j] else _named_ranges(_points(above)) for j in columns.tolist()}
        )


def _hierarchy(given: object) -> dict[str, str]:
    if not isinstance(given, Mapping) or any(isinstance(p, Mapping | list | tuple | None) for p in given.values()):
        raise InputError("parents must give one parent for each value, as in {Brno: Czechia, Czechia: Europe}.")
    parents = {normal_form(spell(value), False): normal_form(spell(parent), False) for value, parent in given.items()}
    try:
        TopologicalSorter({value: [parent] for value, parent in parents.items()}).prepare()
    except CycleError as error:
        value = error.args[1][0]
        raise InputError(
            f"The hierarchy has a cycle: {value!r} is its own ancestor. Remove one of its links."
        ) from None
    return parents


def _above(value: str, parents: dict[str, str], steps: int) -> str:
    for _ in range(steps):
        value = parents.get(value, value)
    return value


def _ranges(given: object) -> list[Range]:
    if not isinstance(given, Mapping) or not all(isinstance(e, list | tuple) and len(e) == 2 for e in given.values()):
        raise InputError("ranges must give two ends for each label, as in {young: [0, 30], older: [30, none]}.")
    ranges = []
    for label, (low, high) in given.items():
        low, high = -np.inf if low is None else low, np.inf if high is None else high
        for end in (low, high):
            check_number(f"Each end of the range {label!r}", end, -np.inf)
        if low >= high:
            raise InputError(f"The range {label!r} is empty: it runs from {low:g} up to, but not including, {high:g}.")
        ranges.append((float(low), float(high), spell(label)))
    return ranges


def _points(above: dict[str, str]) -> list[Range]:
    """Return the values that are numbers, each as a range that holds nothing else."""
    numbers = pd.to_numeric(pd.Series(list(above), dtype=object), errors="coerce").astype(float).tolist()
    points = [
        (x, np.nextafter(x, np.inf), label) for x, label in zip(numbers, above.values(), strict=True) if np.isfinite(x)
    ]
    if not points:
        raise InputError("A column holds numbers, but parents lists none. Give ranges, as in {young: [0, 30]}.")
    return points


def _named_ranges(ranges: list[Range]) -> Ranges:
    ranges = sorted(ranges)
    for (_, high, first), (low, _, second) in pairwise(ranges):
        if low < high:
            raise InputError(f"The ranges of {first!r} and {second!r} overlap. Let one end where the other starts.")
    positions = _numbered([label for _, _, label in ranges])
    targets = np.full(2 * len(ranges) + 1, positions[OTHER])
    targets[1::2] = [positions[label] for _, _, label in ranges]
    return Ranges(np.array([(low, high) for low, high, _ in ranges]).ravel(), targets, tuple(positions))


def _renaming(above: dict[str, str]) -> Relabel:
    positions = _numbered(list(above.values()))
    targets = np.array([positions[label] for label in above.values()])
    return Relabel(tuple(above), targets, tuple(positions), fold_case=False, other=positions[OTHER])


def _numbered(labels: list[str]) -> dict[str, int]:
    return {label: code for code, label in enumerate(dict.fromkeys([*labels, OTHER]))}
