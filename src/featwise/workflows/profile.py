"""Describing a user's table."""

from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import ArrayLike

from featwise.advisor.settings import Columns
from featwise.errors import InputError
from featwise.files.read import Dataset
from featwise.measures.profile import measure
from featwise.methods.base import check_number
from featwise.screening import Decision, screen
from featwise.table import as_table, labelled


@dataclass(frozen=True, eq=False)
class TableProfile:
    """What ``featwise profile --json`` prints.

    ``data`` has the rows, features, classes and columns left out. ``measures`` holds each measure by name, NaN where
    it is undefined. ``interacting`` names the columns behind the measure ``interaction``, and ``suspects`` those that
    may leak the label. ``notes`` say what was sampled, and ``screening`` what was decided about the table.
    """

    data: dict[str, Any]
    measures: dict[str, float]
    interacting: list[str]
    suspects: list[str]
    warnings: list[str]
    notes: list[str]
    screening: list[Decision]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def profile(
    X: object,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    keep: Columns | None = None,
    ignore: Columns | None = None,
    independent: bool = False,
    local: bool = False,
    categorical_features: Columns | None = "from_dtype",
    random_state: int = 0,
) -> TableProfile:
    """Measure a labelled table: its size, shape, information, hidden interactions and the scores of cheap learners.

    The table is screened first, as by ``Advisor``, and the learners' folds keep related rows together.

    Parameters
    ----------
    groups : one value per row, or the name of a column
        Rows of one group stay in one fold.
    keep, ignore : names or positions of columns
        Those never left out, and those always left out.
    independent : bool
        The rows are unrelated, so copies, entities and drift are not looked for.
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
    check_number("random_state", random_state, 0, 2**32 - 1, whole=True)
    if y is None:
        raise InputError("A profile needs the rows' labels, but y is None.")
    table, unread = (X.table, X.ignored) if isinstance(X, Dataset) else (as_table(X, categorical_features), ())
    aside = dict.fromkeys(table.schema.find(ignore).tolist(), "ignored")
    if isinstance(groups, str):
        column = table.schema.find(groups)
        aside[int(column[0])] = "groups"
        groups = table.take(column).dense()[:, 0]
    data = labelled(table, y, groups=groups)
    screening = screen(data, table.schema.find(keep).tolist(), aside, independent=independent)
    found = measure(screening.grouped(), int(random_state), local)
    summary = screening.summary() | {"left_out": dict.fromkeys(unread, "ignored") | screening.left_out}
    figures = summary, found.measures, found.interacting
    return TableProfile(*figures, list(screening.suspects), screening.warnings, found.notes, screening.decisions)
