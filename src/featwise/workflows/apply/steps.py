"""Running a recipe without a classifier over a whole table, keeping track of what becomes of its rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import get_tags

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.evaluation.task import task_of
from featwise.methods.base import Method
from featwise.methods.prepare.columns import RowFilter
from featwise.methods.prepare.merging import RowMerger, first_rows
from featwise.methods.prepare.missing import ClassImputer
from featwise.methods.training import fit_chain
from featwise.operations.structure import Chain
from featwise.recipes.recipe import Recipe
from featwise.table import Labelled, Table
from featwise.table.labelled import looks_continuous
from featwise.workflows.apply.changes import Change, changed_cells
from featwise.workflows.guesses import looks_like_classes


@dataclass(frozen=True)
class Rows:
    """A table on its way through a recipe.

    ``labels`` is a pandas column, which may have gaps. ``origins`` tells which input row each row is, until rows are
    merged. ``label_origins`` tells an input row with the same label, until labels are averaged.
    """

    table: Table
    labels: pd.Series | None
    origins: Array | None
    label_origins: Array | None
    weights: Array | None = None

    def take(self, rows: Array) -> "Rows":
        labels = None if self.labels is None else self.labels.iloc[rows]
        parts = (None if part is None else part[rows] for part in (self.origins, self.label_origins, self.weights))
        return Rows(self.table.rows(rows), labels, *parts)


@dataclass(frozen=True)
class FittedSteps:
    """The resulting rows, the fitted steps, each step's effect, and the names of the columns that no step changed."""

    rows: Rows
    operation: Chain
    changes: list[Change]
    untouched: set[str]


def needs_labels(method: Method) -> bool:
    return bool(get_tags(method).target_tags.required)


def fit_steps(
    recipe: Recipe, methods: list[Method], table: Table, labels: pd.Series | None, *, class_means: bool
) -> FittedSteps:
    """Fit a recipe's methods in turn. Rows without a label are kept, and teach only the steps that need no label.

    Class means go into the table only with ``class_means``.
    """
    rows = Rows(table, labels, np.arange(len(table)), np.arange(len(table)))
    changes, untouched = [], set(table.schema.names)
    for step, method in zip(recipe.steps, methods, strict=True):
        before, after = _run(method, rows, class_means)
        old, new = dict.fromkeys(before.table.schema.names), dict.fromkeys(after.table.schema.names)
        merges = isinstance(method, RowMerger)
        change = Change(
            str(step),
            rows=len(after.table),
            rows_dropped=len(rows.table) - len(before.table),
            rows_merged=len(before.table) - len(after.table),
            added=[name for name in new if name not in old],
            removed=[name for name in old if name not in new],
            cells={} if merges else changed_cells(before.table, after.table),
            outliers=int(method.outliers_.sum()) if hasattr(method, "outliers_") else None,
            spellings=getattr(method, "merged_", None),
        )
        untouched = set() if merges else untouched - {*change.removed, *change.cells}
        changes.append(change)
        rows = after
    return FittedSteps(rows, Chain(tuple(method.operation_ for method in methods)), changes, untouched)


def _run(method: Method, rows: Rows, class_means: bool) -> tuple[Rows, Rows]:
    """Fit one method. Return the rows that it keeps, as they were and as they become."""
    if needs_labels(method):
        return rows, replace(rows, table=_with_labels(method, rows, rows.labels, class_means))
    if isinstance(method, RowMerger):
        return rows, _merged(method, rows)
    data = method.read(rows.table, None, rows.weights)
    table = fit_chain([method], data).data.table
    if isinstance(method, RowFilter) and len(table) < len(data):
        rows = rows.take(np.flatnonzero(method.kept_rows(rows.table)))
    return rows, replace(rows, table=table)


def _with_labels(method: Method, rows: Rows, labels: pd.Series, class_means: bool) -> Table:
    known = labels.notna().to_numpy()
    if not known.any():
        raise InputError(f"The target {labels.name!r} is empty. Choose another column.")
    taught = rows if known.all() else rows.take(np.flatnonzero(known))
    data = method.read(taught.table, taught.labels, taught.weights)
    if isinstance(method, ClassImputer) and not class_means:
        method.learn(data)
        warn("Missing cells get the overall value, since class means would reveal the label. See --fill-class-means.")
        return method.operation_.apply(rows.table)
    table = fit_chain([method], data).data.table
    if known.all():
        return table
    rest = method.operation_.apply(rows.table.rows(~known))
    order = np.argsort(np.argsort(~known, kind="stable"))
    if table.is_sparse:
        return Table(sparse.vstack([table.values, rest.values], "csr")[order], table.schema)
    return Table(np.vstack([table.values, rest.dense()])[order], table.schema)


def _merged(method: RowMerger, rows: Rows) -> Rows:
    labels, label_origins = rows.labels, None
    if labels is None:
        data = method.read(rows.table, None, rows.weights)
    elif _are_classes(labels):
        codes, classes = pd.factorize(labels, use_na_sentinel=False)
        # Unlabelled rows are clustered as a class of their own, but have no vote on the class of a key's rows.
        votes = np.where(labels.isna(), np.nan, codes) if method.target == "none" else codes
        data = Labelled(rows.table, votes, np.arange(len(classes)), rows.weights)
    else:
        data = Labelled(rows.table, labels.to_numpy(np.float64, na_value=np.nan), weights=rows.weights)
    result = fit_chain([method], data).data
    if labels is not None and task_of(data).has_classes:
        unlabelled = codes[labels.isna().argmax()]
        examples = first_rows(codes)[np.nan_to_num(result.y, nan=unlabelled).astype(np.intp)]
        labels = labels.iloc[examples]
        label_origins = None if rows.label_origins is None else rows.label_origins[examples]
    elif labels is not None:
        labels = pd.Series(result.y, name=labels.name)
    return Rows(result.table, labels, None, label_origins, result.weights)


def _are_classes(target: pd.Series) -> bool:
    """Tell whether a column that is known to be the target holds classes, as ``compare`` would, or measurements."""
    if target.dtype.kind not in "iuf" or looks_like_classes(target):
        return True
    counts = target.value_counts()
    return not looks_continuous(counts.index.to_numpy(np.float64), counts.to_numpy(np.int64))
