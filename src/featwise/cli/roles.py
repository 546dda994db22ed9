"""The flags that give a column a role other than feature."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from featwise.errors import InputError

if TYPE_CHECKING:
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

    def parameters(self, found: "Dataset") -> dict[str, Any]:
        """Return these flags as an ``Advisor``'s parameters."""
        given = {"groups": self.groups, "time": self.time, "weights": self.weights}
        columns = {role: features_named(found, [name]) for role, name in given.items() if name}
        for role, names in columns.items():
            if len(names) != 1:
                raise InputError(f"--{role} takes one column, and {given[role]!r} stands for {len(names)}.")
        return {"gap": self.gap} | {role: names[0] for role, names in columns.items()}


def features_named(found: "Dataset", given: list[str]) -> list[str]:
    """Return the features for which the user's names, positions and patterns stand."""
    from featwise.files.columns import find_columns

    names = [found.columns[j] for j in find_columns(given, found.columns)]
    if absent := sorted(set(names) - set(found.table.schema.names)):
        raise InputError(f"The column {absent[0]!r} is the target or is ignored, so it cannot have another role.")
    return names
