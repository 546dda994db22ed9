"""The flags that give a column a role other than feature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cyclopts import Group, Parameter

from featwise.cli.options import Independent
from featwise.errors import InputError

if TYPE_CHECKING:
    from featwise.advisor.settings import Settings
    from featwise.files.read import Dataset


@Parameter(name="*", group=Group("How the rows are related", sort_key=0))
@dataclass(kw_only=True)
class Roles:
    groups: str | None = None
    """Column whose equal values mark rows that belong together, such as a patient's. They stay in one fold."""
    time: str | None = None
    """Column of times. Earlier rows then predict later ones."""
    gap: float = 0
    """Time between training and test rows, in the time column's units, or in days for dates."""
    weights: str | None = None
    """Column of row weights."""
    independent: Independent = False

    def applied(self, settings: "Settings", found: "Dataset") -> "Settings":
        """Return the settings with these flags in them."""
        groups, time, weights = (
            feature_named(found, flag, name) if name else None
            for flag, name in (("groups", self.groups), ("time", self.time), ("weights", self.weights))
        )
        return replace(settings, groups=groups, time=time, weights=weights, gap=self.gap, independent=self.independent)


def columns_named(found: "Dataset", given: Sequence[str]) -> list[str]:
    """Return the file's columns for which the user's names, positions, ranges and patterns stand."""
    from featwise.files.columns import find_columns

    return [found.columns[j] for j in find_columns(given, found.columns)]


def features_named(found: "Dataset", given: Sequence[str]) -> list[str]:
    """Return :func:`columns_named`, all of which must be features."""
    names = columns_named(found, given)
    if absent := sorted(set(names) - set(found.table.schema.names)):
        raise InputError(f"The column {absent[0]!r} is the target or is ignored, so it cannot have another role.")
    return names


def feature_named(found: "Dataset", flag: str, given: str) -> str:
    """Return the one feature that a flag names."""
    names = features_named(found, [given])
    if len(names) != 1:
        raise InputError(f"--{flag} takes one column, and {given!r} stands for {len(names)}.")
    return names[0]


def identifier_names(found: "Dataset") -> list[str]:
    """Return the columns that name or number the rows, judged without labels."""
    from featwise.screening.identifiers import identifiers

    return [found.table.schema.names[j] for j in identifiers(found.table)]


def with_ignored(found: "Dataset", left_out: dict[str, str]) -> dict[str, str]:
    """Return the columns that are left out, each with its reason, starting with those that were never read."""
    return dict.fromkeys(found.ignored, "ignored") | left_out
