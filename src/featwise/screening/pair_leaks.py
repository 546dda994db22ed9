"""Two numbers from which the label was computed, as success is from ``pledged >= goal``."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.stats import entropy

from featwise.arrays import Array
from featwise.evaluation.sampling import sample_rows
from featwise.screening.probe import strongest_columns
from featwise.table import Labelled

_FORMS: dict[str, Callable[[Array, Array], Array]] = {
    "difference": np.subtract,
    "ratio": np.divide,
    "sum": np.add,
    "product": np.multiply,
}
_ALL_PAIRS_OF = 24
_MOST_COLUMNS = 1000
_FIRST_ROWS = 96
_LEAST_ROWS = 25
_MOST_CLASSES = 6
_DECIDES = 0.98
_DECIDES_ALONE = 0.92


def deciding_pair(data: Labelled, columns: Array) -> tuple[int, int, str] | None:
    """Return two columns, and the form in which one cut through them parts two classes that no column parts alone."""
    numbers = columns[~data.table.schema.nominal[columns]]
    classes = np.flatnonzero(data.class_counts >= _LEAST_ROWS)
    if data.table.is_sparse or len(numbers) < 2 or len(classes) > _MOST_CLASSES:
        return None
    classes = classes[np.argsort(-data.class_counts[classes], kind="stable")][:3]
    found = [_deciding(data.rows(np.isin(data.y, both)), numbers, int(both[0])) for both in combinations(classes, 2)]
    return next(filter(None, found), None)


def _deciding(data: Labelled, numbers: Array, label: int) -> tuple[int, int, str] | None:
    members, strongest = data.y == label, strongest_columns(data, numbers, _ALL_PAIRS_OF)
    few = data.rows(sample_rows(members.astype(np.intp), _FIRST_ROWS, seed=0)[0])
    pairs = _pairs(few, numbers, strongest)
    if len(data) * entropy(np.bincount(members), base=2) < 3 * np.log2(len(pairs)) + 50:
        return None  # With so few rows, one of so many pairs may match by luck.
    if _best_cuts(data.table.values[:, strongest], members).max() >= _DECIDES_ALONE:
        return None
    best, found = _DECIDES, None
    for form, combine in _FORMS.items():
        likely = _best_cuts(_combined(few, pairs, combine), few.y == label)
        for pair in pairs[np.argsort(-likely, kind="stable")[: min(3, np.sum(likely > 0.94))]]:
            if (score := _best_cuts(_combined(data, pair[None], combine), members)[0]) > best:
                best, found = score, (int(pair[0]), int(pair[1]), form)
    return found


def _pairs(few: Labelled, numbers: Array, strongest: Array) -> Array:
    """Pair the strongest columns with each other, and each column with its nearest, as a start with its end."""
    pairs = set(combinations(strongest.tolist(), 2))
    if _ALL_PAIRS_OF < len(numbers) <= _MOST_COLUMNS:
        ranks = few.table.values[:, numbers].argsort(axis=0, kind="stable").argsort(axis=0).astype(np.float32)
        products = (ranks - ranks.mean(axis=0)).T @ ranks
        np.fill_diagonal(products, -np.inf)
        pairs.update(map(tuple, np.sort(np.column_stack([numbers, numbers[products.argmax(axis=1)]])).tolist()))
    return np.array(sorted(pairs))


def _combined(data: Labelled, pairs: Array, combine: Callable[[Array, Array], Array]) -> Array:
    with np.errstate(all="ignore"):
        return combine(*(data.table.values[:, side].astype(np.float64) for side in pairs.T))


def _best_cuts(values: Array, members: Array) -> Array:
    """Return the balanced accuracy of the best cut through each column. Missing cells lie past its top."""
    order = np.argsort(values.T, axis=1)
    ordered = np.nan_to_num(np.take_along_axis(values.T, order, axis=1), nan=np.inf, posinf=np.inf, neginf=-np.inf)
    steps = np.where(members, 1 / max(1, members.sum()), -1 / max(1, (~members).sum()))
    gaps = np.abs(steps[order].cumsum(axis=1))[:, :-1] * (ordered[:, 1:] > ordered[:, :-1])
    return np.asarray(0.5 + gaps.max(axis=1) / 2)
