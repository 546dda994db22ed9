"""The user's table and settings, checked, screened and made ready for the search."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from featwise.advisor.requirements import Requirements, make_requirements
from featwise.advisor.results import Data
from featwise.advisor.settings import Column, Settings
from featwise.advisor.splitting import Splitting, make_splitting
from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.splits import purged
from featwise.methods.base import check_number
from featwise.screening import Screening, screen
from featwise.screening.entities import group_names
from featwise.screening.result import stretches
from featwise.table import Labelled, Table, labelled

MIN_ROWS = 6
_RESAMPLED_STRETCHES = 30


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The arguments of ``fit``. From a file there also come the columns that were ``ignored``, and its ``layout``."""

    table: Table
    y: ArrayLike
    sample_weight: ArrayLike | None = None
    groups: ArrayLike | None = None
    ignored: Sequence[str] = ()
    layout: Mapping[str, object] = field(default_factory=dict)

    @property
    def target(self) -> str | None:
        name = getattr(self.y, "name", None)
        return None if name is None else str(name)


class Alternative(NamedTuple):
    """The problem as it would be if screening were wrong about ``columns``. ``name`` is its field in the results."""

    name: str
    stage: str
    columns: list[str]
    problem: "Problem"


@dataclass(frozen=True, eq=False)
class Problem:
    """``everything`` has all the columns, and ``data`` the rows and columns that may be learned from.

    ``group_names`` holds the group of each of those rows as the user knows it, if there are groups besides copies.
    """

    given: TrainingSet
    everything: Labelled
    screening: Screening
    data: Labelled
    requirements: Requirements
    splitting: Splitting
    group_names: Array | None

    def summary(self) -> Data:
        found = self.screening.summary()
        return Data(**found | {"left_out": dict.fromkeys(self.given.ignored, "ignored") | found["left_out"]})

    def alternatives(self) -> Iterator[Alternative]:
        """Yield the other forms of the table whose scores are reported beside the main one."""
        screening = self.screening
        if (data := screening.without_suspects(self.data)) is not None:
            stage = "Trying without the columns that may leak"
            yield Alternative("without_suspects", stage, screening.doubtful, self._with(data))
        if (data := screening.if_independent) is not None:
            stage = "Trying the rows as independent"
            yield Alternative("if_independent", stage, screening.entity_columns, self._with(data))

    def _with(self, data: Labelled) -> "Problem":
        keep = tuple(name for name in self.requirements.keep if name in data.table.schema.names)
        return replace(self, data=data, requirements=replace(self.requirements, keep=keep))


def make_problem(settings: Settings, given: TrainingSet) -> Problem:
    """Check the settings against a table, and screen its columns and rows."""
    if given.y is None:
        raise InputError("This requires y to be passed, but the target y is None.")
    check_number("n_jobs", settings.n_jobs or 1, -1024, 1024, whole=True)
    table, schema = given.table, given.table.schema
    aside = dict.fromkeys(schema.find(settings.ignore).tolist(), "ignored")
    groups = _role_values(table, settings.groups, "groups", aside)
    weights = _role_values(table, settings.weights, "weights", aside)
    times = _role_values(table, settings.time, "time", aside)
    if groups is not None and given.groups is not None:
        raise InputError("Give the groups as a column or as an argument of fit, not both.")
    if weights is not None and given.sample_weight is not None:
        weights = weights * labelled(table, None, given.sample_weight).weights
    row_groups = given.groups if groups is None else groups
    everything = _labelled(table, given.y, given.sample_weight if weights is None else weights, row_groups)
    if settings.independent and (times is not None or row_groups is not None):
        raise InputError("The rows cannot be independent and also have groups or a time. Choose one.")

    keep = schema.find(settings.keep).tolist()
    if both := [j for j in keep if aside.get(j) == "ignored"]:
        raise InputError(f"The column {schema.names[both[0]]!r} is both kept and ignored. Choose one.")
    aside = {j: why for j, why in aside.items() if j not in keep}
    splitting = make_splitting(settings, everything, times)
    folds_given = times is not None or splitting.given is not None
    screening = screen(everything, keep, aside, folds_given=folds_given, independent=settings.independent)

    data, splitting = screening.data, splitting.within(screening.rows, len(table))
    if splitting.given is not None:  # What the user's splitter does with their groups is up to it.
        splitting = replace(splitting, given=purged(splitting.given, screening.copies))
    if screening.times is not None:
        splitting = replace(splitting, times=screening.times)
        if data.groups is None:  # Rows of one stretch of time share their luck, so the bootstrap draws them together.
            data = replace(data, groups=stretches(screening.times, _RESAMPLED_STRETCHES))
    names = screening.entities
    if row_groups is not None:
        column = None if settings.groups is None else int(schema.find(settings.groups)[0])
        names = group_names(table, column, np.asarray(row_groups))[screening.rows]
    requirements = make_requirements(settings, data, tuple(dict.fromkeys(schema.names[j] for j in keep)))
    return Problem(given, everything, screening, data, requirements, splitting, names)


def _labelled(table: Table, y: ArrayLike, weights: ArrayLike | None, groups: ArrayLike | None) -> Labelled:
    if len(table) < MIN_ROWS:
        raise InputError(
            f"The table has {len(table)} row(s), too few samples to learn from. At least {MIN_ROWS} are needed."
        )
    data = labelled(table, y, weights, groups)
    if data.class_counts.max() < 2 or data.n_classes > max(20, len(table) / 2):
        raise InputError(
            f"The target has {data.n_classes:,} values in {len(table):,} rows, like an identifier. "
            "Choose a column of classes."
        )
    return data


def _role_values(table: Table, name: Column | None, role: str, aside: dict[int, str]) -> Array | None:
    """Return the values of the column that has a role, and note in ``aside`` that it is no feature."""
    if name is None:
        return None
    if not isinstance(name, str | int | np.integer):
        raise InputError(f"{role} names one column. Arrays of groups and weights go beside y.")
    position = int(table.schema.find(name)[0])
    values = table.take([position]).dense().ravel()
    if role != "groups" and (table.schema.nominal[position] or np.isnan(values).any()):
        what = "a number or a date" if role == "time" else "a number"
        raise InputError(f"The column {name!r} gives the {role}, so it must hold {what} in every row.")
    aside[position] = f"gives the {role}"
    return values
