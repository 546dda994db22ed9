"""Describing a user's table."""

from dataclasses import asdict, dataclass
from typing import Any

from featwise.errors import InputError
from featwise.measures.profile import measure
from featwise.methods.base import check_number
from featwise.screening import Decision, screen
from featwise.table import as_table, labelled

MAX_SEED = 2**32 - 1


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
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    keep: Any = None,
    ignore: Any = None,
    independent: bool = False,
    local: bool = False,
    categorical_features: Any = "from_dtype",
    random_state: int = 0,
) -> TableProfile:
    """Measure a labelled table: its size, shape, information, hidden interactions and the scores of cheap learners.

    The table is screened first, as by ``Advisor``, and the learners' folds keep related rows together.

    Parameters
    ----------
    groups : one value per row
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
    check_number("random_state", random_state, 0, MAX_SEED, whole=True)
    if y is None:
        raise InputError("A profile needs the rows' labels, but y is None.")
    table = as_table(X, categorical_features)
    aside = dict.fromkeys(table.schema.find(ignore).tolist(), "ignored")
    data = labelled(table, y, groups=groups)
    screening = screen(data, table.schema.find(keep).tolist(), aside, independent=independent)
    found = measure(screening.grouped(), int(random_state), local)
    figures = screening.summary(), found.measures, found.interacting
    return TableProfile(*figures, list(screening.suspects), screening.warnings, found.notes, screening.decisions)
