"""Operations that rename or merge the values of a table of one column, and one that runs them on a wider table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.operations.base import Columnwise, Operation, require, require_indices
from featwise.operations.cells import with_kinds
from featwise.table import Schema, Table


def normal_form(label: str, fold_case: bool) -> str:
    """Return what the spellings of one label share: no stray spaces and, if asked, no case."""
    trimmed = " ".join(label.split())
    return trimmed.casefold() if fold_case else trimmed


class EachColumn(Columnwise, kind="each_column"):
    """Column ``columns[i]`` goes through ``steps[i]`` by itself, and keeps its place and name."""

    columns: Array
    steps: tuple[Operation, ...]

    @classmethod
    def of(cls, steps: Mapping[int, Operation]) -> "EachColumn":
        return cls(np.array(list(steps), np.intp), tuple(steps.values()))

    def inputs(self, schema: Schema) -> list[Schema]:
        return [schema.take([j]) for j in self.columns.tolist()]

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a recoded column")
        require(len(self.steps) == len(self.columns), "recoded columns do not match their steps")
        made = [step.output(given) for step, given in zip(self.steps, self.inputs(schema), strict=True)]
        require(all(part.width == 1 for part in made), "a recoding changes the number of columns")
        categories = {i: part.categories[0] for i, part in enumerate(made) if part.categories}
        dates = frozenset(i for i, part in enumerate(made) if part.dates)
        return with_kinds(schema, self.columns, Schema(len(made), categories=categories, dates=dates))

    def compute(self, table: Table) -> Matrix:
        out = np.array(table.dense(), np.float64, order="F")
        for j, step in zip(self.columns.tolist(), self.steps, strict=True):
            out[:, j] = step.apply(table.take([j])).dense()[:, 0]
        return out


class Relabel(Operation, kind="relabel"):
    """A label whose normal form is ``sources[i]`` becomes ``levels[targets[i]]``, or missing where that is -1.

    Any other label becomes ``levels[other]``. If ``other`` is ``None`` it becomes a new level, trimmed.
    """

    sources: tuple[str, ...]
    targets: Array
    levels: tuple[str, ...]
    fold_case: bool
    other: int | None = None

    def output(self, schema: Schema) -> Schema:
        require(schema.width == 1 and schema.categories, "labels are renamed in a column that has none")
        require_indices(self.targets + 1, len(self.levels) + 1, "a new label")
        require(self.other is None or 0 <= self.other < len(self.levels), "there is no label for other values")
        require(self.targets.shape == (len(self.sources),), "labels do not match their new names")
        require(len(set(self.levels)) == len(self.levels), "a label is listed twice")
        return replace(schema, categories={0: self._plan(schema)[1]}, text=frozenset())

    def compute(self, table: Table) -> Matrix:
        codes = self._plan(table.schema)[0]
        return _looked_up(table, np.where(codes < 0, np.nan, codes))

    def _plan(self, schema: Schema) -> tuple[Array, tuple[str, ...]]:
        """Return each input level's code, and the output's levels. Those that training never saw come last."""
        known = dict(zip(self.sources, self.targets.tolist(), strict=True))
        positions = {level: code for code, level in enumerate(self.levels)}
        codes = []
        for label in schema.categories[0]:
            key = normal_form(label, self.fold_case)
            if key not in known and self.other is None:
                known[key] = positions.setdefault(normal_form(label, False), len(positions))
            codes.append(known.get(key, self.other))
        return np.array(codes, np.intp), tuple(positions)


class LabelsToNumbers(Operation, kind="labels_to_numbers"):
    """Labels that spell numbers become those numbers."""

    def output(self, schema: Schema) -> Schema:
        require(schema.width == 1 and schema.categories, "labels are read in a column that has none")
        return Schema(1, schema.given_names)

    def compute(self, table: Table) -> Matrix:
        labels, name = table.schema.categories[0], table.schema.names[0]
        numbers = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").to_numpy(np.float64)
        for label in (labels[i] for i in np.flatnonzero(np.isnan(numbers))):
            if label.strip().lower() not in ("", "nan"):
                raise InputError(f"Column {name!r} should hold numbers, but holds {label!r}. Correct the cell.")
        return _looked_up(table, np.where(np.isinf(numbers), np.nan, numbers))


class SwapNumbers(Operation, kind="swap_numbers"):
    """Each number in ``sources`` becomes its entry of ``targets``, which may be NaN."""

    sources: Array
    targets: Array

    def output(self, schema: Schema) -> Schema:
        require(schema.width == 1 and not schema.categories, "numbers are replaced in a column that has none")
        require(self.sources.ndim == 1 and self.sources.shape == self.targets.shape, "numbers lack replacements")
        require(not np.isinf(self.targets).any(), "a replacement is infinite")
        return schema

    def compute(self, table: Table) -> Matrix:
        values = table.dense()
        out = values.astype(np.float64)
        for source, target in zip(self.sources.astype(values.dtype), self.targets, strict=True):
            out[values == source] = target
        return out


class Ranges(Operation, kind="ranges"):
    """A number from ``edges[i - 1]`` up to, but not including, ``edges[i]`` becomes ``levels[targets[i]]``."""

    edges: Array
    targets: Array
    levels: tuple[str, ...]

    def output(self, schema: Schema) -> Schema:
        require(schema.width == 1 and not schema.categories, "ranges are named in a column without numbers")
        require_indices(self.targets, len(self.levels), "a range's label")
        require(self.edges.shape == (len(self.targets) - 1,), "ranges do not match their labels")
        require(len(set(self.levels)) == len(self.levels), "a label is listed twice")
        return Schema(1, schema.given_names, {0: self.levels})

    def compute(self, table: Table) -> Matrix:
        values = table.dense()
        return np.where(np.isnan(values), np.nan, self.targets[np.searchsorted(self.edges, values, side="right")])


def _looked_up(table: Table, per_level: Array) -> Array:
    return np.asarray(np.append(per_level, np.nan)[np.nan_to_num(table.dense(), nan=-1).astype(np.intp)])
