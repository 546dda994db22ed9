"""Operations that change cells where they stand, and leave the columns' names and order alone."""

from dataclasses import replace

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Columnwise, Operation, mask_of, require, require_indices
from featwise.table import Schema, Table


class Replace(Operation, kind="replace"):
    """``step`` reads the whole table, and its columns take the places and names of ``columns``."""

    columns: Array
    step: Operation

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a replaced column")
        return with_kinds(schema, self.columns, self.step.output(schema))

    def compute(self, table: Table) -> Matrix:
        made = self.step.apply(table).dense()
        if np.array_equal(self.columns, np.arange(table.schema.width)):
            return made
        out = np.array(table.dense(), np.float64)
        out[:, self.columns] = made
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        passed = wanted & ~mask_of(self.columns, schema.width)
        return passed | self.step.needs(schema, wanted[self.columns]) if wanted[self.columns].any() else passed


class Rescale(Columnwise, kind="rescale"):
    """Each of ``columns`` becomes ``(value - origin) / unit * span + start``.

    Dividing, unlike a product with the reciprocal, sends the end of a range to exactly 1.
    """

    columns: Array
    origin: Array
    unit: Array
    start: float
    span: float

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a rescaled column")
        require(self.origin.shape == self.unit.shape == self.columns.shape, "a scale has parts of unequal length")
        require(self.unit.all() and not schema.nominal[self.columns].any(), "a scale does not fit its column")
        return replace(schema, dates=schema.dates - set(self.columns.tolist()))

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.columnwise import rescale

        origin, unit = self._per_column(table, self.origin, 0), self._per_column(table, self.unit, 1)
        out = rescale(table.dense(), origin, unit, np.full_like(unit, np.nan))
        if (self.start, self.span) != (0, 1):
            out *= self._per_column(table, self.span, 1)
            out += self._per_column(table, self.start, 0)
        return out

    def _per_column(self, table: Table, values: Array | float, neutral: float) -> Array:
        row = np.full(table.schema.width, neutral, np.float64)
        row[self.columns] = values
        return row


class Piecewise(Columnwise, kind="piecewise"):
    """Each of ``columns`` goes through the curve given by its row of ascending ``knots`` and its row of ``heights``.

    A value gets the height of the first knot that is not below it, or with ``sloped`` one on the line that joins
    the knots around it. Beyond the outer knots the curve is level.
    """

    columns: Array
    knots: Array
    heights: Array
    sloped: bool

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a mapped column")
        shape = self.knots.shape
        require(len(shape) == 2 and shape == self.heights.shape and shape[1], "a curve has parts of unequal length")
        require(len(self.knots) == len(self.columns) and np.isfinite(self.heights).all(), "a curve is unusable")
        require(not schema.nominal[self.columns].any(), "a nominal column is mapped as a number")
        return replace(schema, dates=schema.dates - set(self.columns.tolist())) if self.sloped else schema

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.sorted_rows import map_piecewise

        out = np.array(table.dense().T, np.float64, order="C")
        knots, heights = (np.require(part, np.float64, ["C", "W"]) for part in (self.knots, self.heights))
        map_piecewise(out, self.columns.astype(np.intp), knots, heights, self.sloped)
        return out.T


def with_kinds(schema: Schema, columns: Array, made: Schema) -> Schema:
    """Return a schema in which ``columns`` keep their names, but are of the kinds that ``made`` lists in turn."""
    places = columns.tolist()
    gone = set(places)
    require(made.width == len(places) == len(gone), "a replacement has the wrong number of columns")
    categories = {j: levels for j, levels in schema.categories.items() if j not in gone}
    categories.update({places[i]: levels for i, levels in made.categories.items()})
    return replace(
        schema,
        categories=dict(sorted(categories.items())),
        text=(schema.text - gone) | {places[i] for i in made.text},
        dates=(schema.dates - gone) | {places[i] for i in made.dates},
    )
