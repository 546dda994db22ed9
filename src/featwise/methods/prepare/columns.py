"""Steps that work on some of the columns, and hand the others on as they are."""

from collections.abc import Collection
from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, listed
from featwise.methods.base import Method, TargetKind, check_choice, estimator
from featwise.operations.base import mask_of
from featwise.table import Labelled, Schema, Table
from featwise.table.frames import like

MAX_LEVELS = 20
"""Where columns are predicted or clustered, only this many levels of a nominal column get an indicator."""


@estimator
class ColumnStep(Method):
    """A method that needs no labels, and works on ``columns``: names, positions or a mask.

    The default is every column of the kind that the method suits.
    """

    _: KW_ONLY
    columns: Any = None

    target: ClassVar[TargetKind] = "none"

    def _chosen(self, schema: Schema, default: Array) -> Array:
        """Return the positions of ``columns``, or of those in the mask ``default``, in the table's order."""
        return np.flatnonzero(default if self.columns is None else mask_of(schema.find(self.columns), schema.width))

    def _numeric(self, schema: Schema) -> Array:
        """Return the positions of ``columns``, which must hold numbers. Dates count only if they are named."""
        chosen = self._chosen(schema, ~schema.nominal & ~date_mask(schema))
        check_numeric(schema, chosen, type(self).__name__)
        return chosen


@estimator
class LevelMaker(Method):
    """A method that turns numbers into categories."""

    def transform(self, X: Any) -> Any:
        """Return the new columns, matched by name. A frame gets categories, and an array their numbers, from 0."""
        table = self._conform(X)
        result = self.operation_.apply(table)
        if not isinstance(X, Table) and not hasattr(X, "columns"):  # The next estimator cannot use an array of text.
            categories = {j: result.schema.categories[j] for j in table.schema.categories}
            result = Table(result.values, replace(result.schema, categories=categories))
        return like(result, X)


@estimator
class RowFilter(ColumnStep):
    """A step that may leave out training rows. New rows are never left out."""

    changes_rows = True

    def kept_rows(self, table: Table) -> Array:
        """Return the mask of the rows that the next step learns from, given those that this one learned from."""
        raise NotImplementedError

    def training_rows(self, data: Labelled) -> Labelled:
        kept = self.kept_rows(data.table)
        if not kept.any():
            raise InputError(f"{type(self).__name__} would drop all {len(data):,} rows. Name fewer columns.")
        return super().training_rows(data if kept.all() else data.rows(kept))


def check_numeric(schema: Schema, columns: Array, owner: str) -> None:
    if nominal := [repr(schema.names[j]) for j in columns[schema.nominal[columns]].tolist()]:
        raise InputError(f"{owner} needs numbers, but there are categories in {listed(nominal)}. Name other columns.")


def one_or_more(name: str, given: object, choices: Collection[str]) -> tuple[str, ...]:
    """Return a parameter that is one of its choices, or a list of them, as a tuple."""
    items = tuple(given) if isinstance(given, list | tuple) and given else (given,)
    for item in items:
        check_choice(name, item, choices)
    return items


def date_mask(schema: Schema) -> Array:
    return mask_of(np.array(list(schema.dates), np.intp), schema.width)


def text_mask(schema: Schema) -> Array:
    return mask_of(np.array(list(schema.text), np.intp), schema.width)
