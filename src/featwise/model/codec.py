"""A model as JSON values and a list of arrays, and back."""

import importlib
import pkgutil
import types
import typing
from typing import Any

import numpy as np

from featwise import operations
from featwise.arrays import Array
from featwise.cells.reading import Reading
from featwise.errors import InputError
from featwise.model.model import Model
from featwise.operations.base import KINDS, Operation, require
from featwise.table import Schema

MAX_SIZE = 100_000_000
"""No count in a model, such as its number of columns, is larger."""
_PARTS = ("steps", "classifier", "calibration")


def encode_model(model: Model, arrays: list[Array]) -> dict[str, Any]:
    """Return a model's JSON, appending its arrays to ``arrays``."""
    schema = model.schema
    # The levels of a text column are the training texts, which no operation on text reads.
    private = _unread_text(model)
    return {
        "about": model.about,
        "classes": [label if isinstance(label, int | float | str) else str(label) for label in model.classes.tolist()],
        "columns": {
            "count": schema.width,
            "names": schema.given_names,
            "categories": {str(j): () if j in private else levels for j, levels in schema.categories.items()},
            "text": sorted(schema.text),
            "dates": sorted(schema.dates),
            "labels": schema.labels,
            "reading": schema.reading.to_json(),
        },
        **{part: _encode(getattr(model, part), arrays) for part in _PARTS},
    }


def decode_model(contents: dict[str, Any], arrays: list[Array]) -> Model:
    for module in pkgutil.iter_modules(operations.__path__):
        importlib.import_module(f"{operations.__name__}.{module.name}")
    steps = _decode(contents["steps"], Operation, arrays)
    classifier, calibration = (_decode(contents[part], Operation | None, arrays) for part in _PARTS[1:])
    labels = contents["classes"]
    classes = np.array(labels, object if any(isinstance(label, str) for label in labels) else None)
    require(classes.ndim == 1, "the classes are not a list")
    return Model(_schema(contents["columns"]), steps, classifier, classes, calibration, dict(contents["about"]))


def _unread_text(model: Model) -> set[int]:
    """Return the nominal columns whose levels the file can do without: unused ones, and text read as text."""
    schema = model.schema
    candidates = (set(schema.categories) - set(model.used.tolist())) | schema.text
    for dropped in (candidates, candidates - set(model.used.tolist())):
        levels = {j: () if j in dropped else known for j, known in schema.categories.items()}
        try:
            Model(
                Schema(schema.width, schema.given_names, levels, schema.text, schema.dates),
                model.steps,
                model.classifier,
                model.classes,
            )
        except InputError:  # Some operation counts on those levels.
            continue
        return dropped
    return set()


def _schema(columns: dict[str, Any]) -> Schema:
    width = _decode(columns["count"], int, [])
    names, labels = (_decode(columns[key], tuple[str, ...] | None, []) for key in ("names", "labels"))
    categories = {int(j): _decode(levels, tuple[str, ...], []) for j, levels in columns["categories"].items()}
    text, dates = (frozenset(_decode(columns[kind], tuple[int, ...], [])) for kind in ("text", "dates"))
    for given in (names, labels):
        require(given is None or len(set(given)) == len(given) == width, "the columns' names do not fit their number")
    require(all(0 <= j < width for j in (*categories, *dates)) and text <= set(categories), "a column is out of range")
    return Schema(width, names, categories, text, dates, labels, Reading.from_json(columns["reading"]))


def _encode(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, Operation):
        if value.kind is None:
            raise InputError(value.refusal())
        saved = {name: _encode(item, arrays) for name, item in value.contents().items()}
        return {"operation": value.kind, **saved}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, tuple):
        return [_encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, expected: Any, arrays: list[Array]) -> Any:
    """Rebuild a value, which must be of the type that its field declares."""
    origin, options = typing.get_origin(expected), typing.get_args(expected)
    if origin in (types.UnionType, typing.Union):
        fitting = [option for option in options if _fits(value, option)]
        require(fitting, "a value has the wrong type")
        return _decode(value, fitting[0], arrays)
    require(_fits(value, expected), "a value has the wrong type")
    if origin is tuple:
        kinds = [options[0]] * len(value) if options[-1] is ... else options
        return tuple(_decode(item, kind, arrays) for item, kind in zip(value, kinds, strict=True))
    if not isinstance(value, dict):
        require(expected is not int or abs(value) <= MAX_SIZE, "a count is too large")
        return value
    if "array" in value and "operation" not in value:
        return arrays[value["array"]]
    if value["operation"] not in KINDS:
        raise InputError(f"It has the step {value['operation']!r}, which this featwise lacks. Upgrade featwise.")
    cls = KINDS[value["operation"]]
    hints = typing.get_type_hints(cls)
    return cls(**{name: _decode(item, hints[name], arrays) for name, item in value.items() if name != "operation"})


def _fits(value: Any, expected: Any) -> bool:
    origin = typing.get_origin(expected)
    if origin is tuple:
        return isinstance(value, list)
    if origin is typing.Literal:
        return value in typing.get_args(expected)
    if expected == Array:
        return isinstance(value, dict) and "operation" not in value
    if isinstance(expected, type) and issubclass(expected, Operation):
        return (
            isinstance(value, dict)
            and issubclass(KINDS.get(value.get("operation", ""), expected), expected)
            and "operation" in value
        )
    return type(value) is expected or (expected is float and type(value) is int)
