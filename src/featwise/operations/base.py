"""What a fitted step is: plain data that turns one table into another."""

from collections.abc import Iterator
from dataclasses import Field, dataclass, fields, replace
from typing import ClassVar, dataclass_transform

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
    __dataclass_fields__: ClassVar[dict[str, Field[object]]]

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

    def children(self) -> list["Operation"]:
        """Return the operations that this one holds, in the order of its fields."""
        values = (value if isinstance(value, tuple) else (value,) for value in self.contents().values())
        return [item for value in values for item in value if isinstance(item, Operation)]

    def inputs(self, schema: Schema) -> list[Schema]:
        """Return the schema that each child is given. Unless this is overridden, they all get the input."""
        return [schema] * len(self.children())

    def walk(self, schema: Schema) -> Iterator[tuple["Operation", Schema]]:
        """Yield this operation and every one inside it, parents first, each with the schema of its input."""
        yield self, schema
        for child, given in zip(self.children(), self.inputs(schema), strict=True):
            yield from child.walk(given)

    def contents(self) -> dict[str, object]:
        """Return the fields, which are all that is saved."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def refusal(self) -> str:
        """Say why an operation without a kind cannot be saved."""
        return f"The step {type(self).__name__} cannot be saved. `featwise methods` shows which can."

    def apply(self, table: Table) -> Table:
        schema = self.output(table.schema)
        # How the user wrote a column says nothing of the values that are made from it.
        return Table(self.compute(table), schema if schema.reading is PLAIN else replace(schema, reading=PLAIN))


class Columnwise(Operation):
    """An operation whose output column j depends on input column j alone."""

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return wanted


def require(condition: object, what: str) -> None:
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
