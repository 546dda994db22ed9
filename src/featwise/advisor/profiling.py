"""Describing a user's table."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from featwise.advisor.copies import groups_with_copies
from featwise.advisor.leaks import leak_warning
from featwise.advisor.screen import screen
from featwise.errors import InputError
from featwise.measures.profile import measure
from featwise.methods.base import check_number
from featwise.table import as_table, labelled

MAX_SEED = 2**32 - 1


@dataclass(frozen=True, eq=False)
class TableProfile:
    """What ``featwise profile --json`` prints.

    ``data`` has the rows, features, classes and columns left out. ``measures`` holds each measure by name, NaN where
    it is undefined. ``interacting`` names the columns behind the measure ``interaction``, and ``suspects`` those that
    nearly decide the label alone. ``notes`` say what was sampled.
    """

    data: dict[str, Any]
    measures: dict[str, float]
    interacting: list[str]
    suspects: list[str]
    warnings: list[str]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def profile(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    keep: Any = None,
    ignore: Any = None,
    local: bool = False,
    categorical_features: Any = "from_dtype",
    random_state: int = 0,
) -> TableProfile:
    """Measure a labelled table: its size, shape, information, hidden interactions and the scores of cheap learners.

    Identifiers, constant columns and columns that restate the label are left out first, as ``Advisor`` does.

    Parameters
    ----------
    groups : one value per row
        Rows of one group stay in one fold.
    keep, ignore : names or positions of columns
        Those never left out, and those always left out.
    local : bool
        Also measure how regions of the table differ.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import profile
    >>> found = profile(*load_iris(return_X_y=True))
    >>> found.data["rows"], round(found.measures["canonical_correlation"], 2)
    (150, 0.98)
    """
    check_number("random_state", random_state, 0, MAX_SEED, whole=True)
    if y is None:
        raise InputError("A profile needs the rows' labels, but y is None.")
    table = as_table(X, categorical_features)
    aside = dict.fromkeys(table.schema.find(ignore).tolist(), "ignored")
    screening = screen(labelled(table, y, groups=groups), table.schema.find(keep).tolist(), aside)
    together, copies = groups_with_copies(screening.data)
    found = measure(replace(screening.data, groups=together), int(random_state), local)
    suspects, warnings = list(screening.suspects), list(screening.notes)
    if copies:
        warnings.append(f"Rows that repeat an earlier one: {copies:,}. The probes keep copies in one fold.")
    if suspects:
        warnings.append(leak_warning(suspects))
    return TableProfile(screening.summary(), found.measures, found.interacting, suspects, warnings, found.notes)
