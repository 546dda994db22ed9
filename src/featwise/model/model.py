"""A fitted recipe that needs nothing but its own data to predict."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.cells.percent import usual_spans
from featwise.errors import InputError
from featwise.model.operation import Operation, require
from featwise.model.operations.structure import Chain, TakeColumns
from featwise.table import Schema, Table, conform
from featwise.table.frames import like


@dataclass(frozen=True, eq=False)
class Model:
    """What ``featwise.load`` returns.

    ``steps`` turn a table of ``schema`` into features, ``classifier`` those into one score per class, and
    ``calibration`` those into probabilities. A model of steps alone has no classifier. ``about`` holds the recipe
    and its score, as plain JSON values.
    """

    schema: Schema
    steps: Operation
    classifier: Operation | None = None
    classes: Array = field(default_factory=lambda: np.empty(0))
    calibration: Operation | None = None
    about: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        features = self.steps.output(self.schema)
        require(features.width, "its steps give no feature")
        if self.classifier is not None:
            scores = self.classifier.output(features)
            require(scores.width == len(self.classes) > 0, "the classifier does not fit the classes")
            if self.calibration is not None:
                require(self.calibration.output(scores).width == scores.width, "the calibration does not fit")

    @cached_property
    def used(self) -> Array:
        """Positions of the input columns that the model needs."""
        return np.flatnonzero(self.steps.needs(self.schema, self._seen))

    @cached_property
    def _seen(self) -> Array:
        """Mask of the features that the classifier reads: a vote's members, for one, each pick their own."""
        features = self.steps.output(self.schema)
        seen = np.zeros(features.width, bool)
        if self.classifier is not None:
            seen = self.classifier.needs(features, np.ones(len(self.classes), bool))
        return seen if seen.any() else ~seen

    @property
    def features_used(self) -> list[str]:
        """Names of the input columns that the model needs."""
        return list(self.schema.take(self.used).names)

    @property
    def classes_(self) -> Array:
        return self.classes

    def with_spans(self, table: Table) -> "Model":
        """Return the model with the usual sizes of the numbers that it uses, as found in its training ``table``."""
        schema = self.schema
        numbers = np.setdiff1d(self.used, [*schema.categories, *schema.dates])
        if table.is_sparse or not len(numbers):
            return self
        notations, sample = dict(schema.reading.notations), table.rows(slice(None, None, 1 + len(table) // 500))
        for name, span in zip(schema.take(numbers).names, usual_spans(sample.take(numbers).values), strict=True):
            notations[name] = replace(schema.reading.of(name), span=schema.reading.of(name).span or span)
        return replace(self, schema=replace(schema, reading=replace(schema.reading, notations=notations)))

    def transform(self, X: Any) -> Any:
        """Return the features that the classifier sees, in the kind of container that ``X`` is."""
        features = self._features(X)
        return like(features if self._seen.all() else features.take(np.flatnonzero(self._seen)), X)

    def predict(self, X: Any) -> Array:
        """Return each row's label, by the decision rule that was scored."""
        return self.predict_with_proba(X)[0]

    def predict_proba(self, X: Any) -> Array:
        """Return each class's probability, calibrated to the classes' real shares."""
        return self.predict_with_proba(X)[1]

    def predict_with_proba(self, X: Any) -> tuple[Array, Array]:
        """Return the labels and the probabilities in one pass."""
        if self.classifier is None:
            raise InputError("This model has steps but no classifier. Use transform, or make a model with advise.")
        scores = self.classifier.apply(self._features(X))
        labels = self.classes[scores.dense().argmax(axis=1)]
        return labels, (scores if self.calibration is None else self.calibration.apply(scores)).dense()

    def _features(self, X: Any) -> Table:
        columns, rest = self._plan
        needed = np.isin(columns, self.used)
        if needed.all():
            return rest.apply(conform(X, self.schema, "the model", columns))
        # The steps read columns that make no difference, and which the user need not have: those are zeros.
        known = conform(X, self.schema, "the model", columns[needed])
        places, schema = np.flatnonzero(needed), self.schema.take(columns)
        if known.is_sparse:
            cells = known.values
            return rest.apply(
                Table(
                    type(cells)((cells.data, places[cells.indices], cells.indptr), (len(known), len(columns))), schema
                )
            )
        values = np.zeros((len(known), len(columns)), known.values.dtype)
        values[:, places] = known.values
        levels = {int(places[j]): levels for j, levels in known.schema.categories.items()}
        values[:, schema.nominal & ~needed] = np.nan
        return rest.apply(Table(values, replace(schema, categories={**schema.categories, **levels})))

    @cached_property
    def _plan(self) -> tuple[Array, Operation]:
        """Fold the selections at the start into one list of columns, so that the others are never read."""
        columns, steps = np.arange(self.schema.width), _flattened(self.steps)
        while steps and isinstance(first := steps[0], TakeColumns):
            columns, steps = columns[first.columns], steps[1:]
        return columns, Chain(tuple(steps))


def _flattened(operation: Operation) -> list[Operation]:
    if isinstance(operation, Chain):
        return [inner for step in operation.steps for inner in _flattened(step)]
    return [operation]
