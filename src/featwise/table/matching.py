"""Finding a schema's columns among those of new rows."""

import re
from collections.abc import Container, Sequence

import numpy as np

from featwise.arrays import Array
from featwise.cells.spelling import Matcher
from featwise.cells.values import by_value, value_of
from featwise.errors import InputError, listed
from featwise.table.schema import Schema, distinct, unnamed


def are_positions(names: Sequence[str]) -> bool:
    """Tell the labels 0, 1, 2 and so on, which pandas gives to columns that have none."""
    return all(name == str(j) for j, name in enumerate(names))


def locate(labels: Sequence[object] | None, width: int, schema: Schema, owner: str, columns: Array | None) -> Array:
    """Return where the schema's ``columns`` (all, if ``None``) stand in input with these labels and this width."""
    wanted = np.arange(schema.width) if columns is None else columns
    trained = schema.given_names or schema.labels
    if labels is None or trained is None:
        return _by_position(width, schema, owner, wanted)
    names = distinct(labels)
    if names == trained:
        return wanted
    if schema.given_names is None or not any(isinstance(label, str) for label in labels):
        # Where one side has no names, its labels may be mere numbering that says nothing of the columns.
        found = by_name(names, trained, trained) >= 0
        numbering = width == schema.width and (are_positions(names) or are_positions(trained))
        if not found.any() or (numbering and not found.all()):
            return _by_position(width, schema, owner, wanted)
    needed = [trained[j] for j in wanted.tolist()]
    positions = by_name(names, needed, trained)
    if absent := [needed[i] for i in np.flatnonzero(positions < 0).tolist()]:
        raise InputError(f"The table lacks {the_columns(absent)}, which {owner} needs.")
    return positions


def the_columns(names: Sequence[str]) -> str:
    return f"the column{'s' if len(names) > 1 else ''} {listed(map(repr, names))}"


def by_name(names: Sequence[str], wanted: Sequence[str], trained: Sequence[str]) -> Array:
    """Return the position of each wanted name, or -1.

    A name may differ in case, in spacing or as 400 does from 400.0, unless it is another column of the training.
    """
    positions = {name: j for j, name in enumerate(names)}
    if all(name in positions for name in wanted):
        return np.array([positions[name] for name in wanted], np.intp)
    taken = set(trained)
    free = {_as_in_a_file(name, positions): j for name, j in positions.items() if name not in taken}
    matcher, values = Matcher(free), by_value(free)

    def find(name: str) -> int:
        if (close := matcher.loosely(_as_in_a_file(name, taken))) is not None:
            return free[close]
        equal = values.get(value, ()) if values and (value := value_of(name)) is not None else ()
        return free[equal[0]] if len(equal) == 1 else -1

    return np.array([positions[name] if name in positions else find(name) for name in wanted], np.intp)


def _as_in_a_file(name: str, others: Container[str]) -> str:
    """Respell what pandas calls a column with an empty or repeated name, as featwise's own reader does."""
    if match := re.fullmatch(r"Unnamed: ([0-9]{1,9})", name):
        return unnamed(int(match[1]))
    match = re.fullmatch(r"(.*\D.*)\.([0-9]{1,9})", name) if "." in name and len(name) < 200 else None
    return f"{match[1]}_{int(match[2]) + 1}" if match and match[1] in others else name


def _by_position(width: int, schema: Schema, owner: str, wanted: Array) -> Array:
    if width != schema.width:
        raise InputError(f"X has {width} features, but {owner} is expecting {schema.width} features as input.")
    return wanted
