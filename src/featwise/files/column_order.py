"""Finding a model's columns in a new file: by their names, or else by the order that they had in training."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.cells.source import Source
from featwise.errors import InputError, listed, warn
from featwise.files.svmlight import Svmlight
from featwise.table import Schema
from featwise.table.matching import by_name, the_columns


@dataclass(frozen=True)
class Origin:
    """What a model remembers of the file that it learned from."""

    columns: tuple[str, ...] = ()
    target: str | None = None
    headers: tuple[dict[str, str], ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"columns": list(self.columns), "target": self.target, "headers": list(self.headers)}

    @classmethod
    def from_json(cls, saved: Any) -> "Origin":
        if saved is None:
            return cls()
        try:
            return cls(tuple(map(str, saved["columns"])), saved["target"], tuple(map(dict, saved["headers"])))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The model is inconsistent: its record of the training file is damaged.") from error


def orders_by_width(schema: Schema, origin: Origin) -> dict[int, Sequence[str | None]]:
    """Return the orders of columns that a file without usable names may have, each under its number of columns.

    ``None`` stands for a target whose name is not known.
    """
    orders: list[Sequence[str | None]] = [schema.names]
    if set(origin.columns) >= set(schema.names):
        orders += [[name for name in origin.columns if name != origin.target], origin.columns]
    elif not _numbered(schema.names, "column_"):
        orders.append([*schema.names, None])
    return {len(names): names for names in orders}


def positions_in_file(source: Source, schema: Schema, used: Array, origin: Origin) -> Array:
    """Return the file's position of each ``used`` column: by name if both sides have names, and else by position."""
    wanted = schema.take(used).names
    if isinstance(source, Svmlight):
        return _by_index(source, schema, wanted)
    width = len(source.names)
    orders = orders_by_width(schema, origin)
    numbers = _numbered(schema.names, "column_")
    nameless = schema.given_names is None or bool(numbers)
    if source.named:
        if schema.labels and (found := by_name(source.names, schema.labels, schema.labels)[used]).min() >= 0:
            return np.asarray(found)
        found = by_name(source.names, wanted, origin.columns or schema.names)
        absent = [name for name, j in zip(wanted, found.tolist(), strict=True) if j < 0]
        if not absent:
            return found
        if not nameless or len(absent) < len(wanted) or width not in orders:
            raise InputError(
                f"The file lacks {the_columns(absent)}, which the model needs. It has {listed(source.names, 6)}."
            )
    elif width not in orders:
        if numbers and not origin.columns and width >= max(numbers):
            return by_name(source.names, wanted, ())
        raise InputError(
            f"The file has no header and {width:,} columns, but the model expects "
            f"{' or '.join(f'{count:,}' for count in sorted(orders))}. Add a row of column names."
        )
    if source.named or not nameless:
        warn(f"Columns are matched by position, in the order of training: {listed(filter(None, orders[width]), 4)}.")
    positions = {name: j for j, name in enumerate(orders[width])}
    return np.array([positions[name] for name in wanted], np.intp)


def _by_index(source: Svmlight, schema: Schema, wanted: Sequence[str]) -> Array:
    if indices := _numbered(wanted, "feature_") if schema.given_names else None:
        source.cover(min(indices), max(indices))
        return np.array(indices, np.intp) + 1 - source.base
    warn(f"Index {source.base} of the file is taken for the model's first column, {schema.names[0]}.")
    source.cover(source.base, schema.width - 1 + source.base)
    return schema.find(list(wanted)) + 1


def _numbered(names: Sequence[str], prefix: str) -> list[int] | None:
    """Return the numbers in names such as ``column_3``, if all the names are like that."""
    pattern = re.compile(prefix + "[0-9]{1,8}")
    return [int(name[len(prefix) :]) for name in names] if all(map(pattern.fullmatch, names)) else None
