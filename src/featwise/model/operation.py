"""What a fitted step is: plain data that turns one table into another."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.cells.reading import PLAIN
from featwise.errors import InputError
from featwise.table import Schema, Table

KINDS: dict[str, type["Operation"]] = {}
"""Each operation that a model file may hold, by its name there."""


@dataclass_transform(frozen_default=True)
class Operation:
    """A frozen dataclass whose fields are all that is saved.

    A field is an array of numbers, ``int``, ``float``, ``bool``, ``str``, ``None``, another operation, or a tuple
    of these. ``class Scale(Operation, kind="scale")`` gives the name in the model file; without a kind the
    operation cannot be saved. A classifier is an operation too: its output has one column of scores per class.
    """

    kind: ClassVar[str | None] = None

    def __init_subclass__(cls, kind: str | None = None) -> None:
        dataclass(frozen=True, eq=False)(cls)
        cls.kind = kind
        if kind:
            KINDS[kind] = cls

    def output(self, schema: Schema) -> Schema:
        """Return the schema of the result. Check here, with :func:`require`, all that ``compute`` relies on."""
        raise NotImplementedError

    def compute(self, table: Table) -> Matrix:
        """Return the values of the result. A row's values never depend on the other rows."""
        raise NotImplementedError

    def needs(self, schema: Schema, wanted: Array) -> Array:
        """Return a mask of the input columns on which the output columns in the mask ``wanted`` depend."""
        return np.ones(schema.width, bool)

    def apply(self, table: Table) -> Table:
        schema = self.output(table.schema)
        # How the user wrote a column says nothing of the values that are made from it.
        return Table(self.compute(table), schema if schema.reading is PLAIN else replace(schema, reading=PLAIN))


def require(condition: Any, what: str) -> None:
    """Refuse an operation whose parts do not fit together."""
    if not condition:
        raise InputError(f"The model is inconsistent: {what}.")


def require_indices(indices: Array, size: int, what: str) -> None:
    """Refuse anything but a vector of positions below ``size``."""
    valid = indices.ndim == 1 and indices.dtype.kind in "iu"
    require(valid and (not indices.size or (indices.min() >= 0 and indices.max() < size)), f"{what} is out of range")


def mask_of(indices: Array, size: int) -> Array:
    mask = np.zeros(size, bool)
    mask[indices] = True
    return mask
