"""The final fit of the chosen recipe, as a pipeline and as a model."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from featwise.arrays import Matrix
from featwise.errors import InputError
from featwise.methods.classify.base import Classifier
from featwise.methods.prepare.input import Columns
from featwise.model.model import Model
from featwise.model.operation import Operation
from featwise.model.operations.structure import Chain
from featwise.table import Labelled, Schema, Table

_CHECKED_ROWS = 200


class Unsavable(Operation):
    """A fitted classifier that has no operation of its own, with the ``reason``."""

    classifier: Classifier
    reason: str

    def output(self, schema: Schema) -> Schema:
        return Schema(len(self.classifier.classes_))

    def compute(self, table: Table) -> Matrix:
        return self.classifier.scores(table)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A pipeline, the model made from it, and some rows on which the two can be compared."""

    pipeline: Pipeline
    model: Model
    sample: Table


def fit_final(
    steps: Pipeline, first: Columns, everything: Labelled, screened: Labelled, calibration: Operation
) -> Fitted:
    """Fit ``steps`` on all the rows of the ``screened`` table, behind a ``first`` step that does the screening."""
    operations, data = [first.learn(everything).operation_], screened
    *methods, classifier = (step for _, step in steps.steps)
    with warnings.catch_warnings():
        # A count that is too high was our choice and does no harm. Small classes have a warning of their own.
        warnings.filterwarnings("ignore", "n_components is|n_features_to_select is|The number of unique classes")
        for method in methods:
            operations.append(method.learn(data).operation_)
            data = method.training_rows(data)
        classifier.learn(data).calibration_ = calibration
    model = Model(everything.table.schema, Chain(tuple(operations)), _exported(classifier), data.classes, calibration)
    sample = everything.table.rows(np.linspace(0, len(everything) - 1, min(len(everything), _CHECKED_ROWS), dtype=int))
    model = model.with_spans(everything.table)
    first.schema_ = model.schema
    return Fitted(Pipeline([("input", first), *steps.steps]), model, sample)


def _exported(classifier: Any) -> Operation:
    try:
        operation: Operation = classifier.export()
    except InputError as error:
        return Unsavable(classifier, str(error))
    return operation
