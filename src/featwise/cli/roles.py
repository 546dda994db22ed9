"""The flags that give a column a role other than feature."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cyclopts import Group, Parameter

from featwise.cli.options import Independent
from featwise.workflows.reading import feature_named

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
        groups = feature_named(found, "groups", self.groups)
        time = feature_named(found, "time", self.time)
        weights = feature_named(found, "weights", self.weights)
        return replace(settings, groups=groups, time=time, weights=weights, gap=self.gap, independent=self.independent)
