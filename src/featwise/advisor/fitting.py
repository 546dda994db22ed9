"""The final fit of the chosen recipe, as a pipeline and as a model."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import Pipeline

from featwise.arrays import Matrix
from featwise.errors import InputError
from featwise.evaluation.decision import DecisionRule
from featwise.methods.cost import steps_of
from featwise.methods.learn.base import Classifier
from featwise.methods.prepare.input import Columns
from featwise.methods.training import fit_chain
from featwise.model import file
from featwise.model.model import Model
from featwise.operations.base import Operation
from featwise.operations.structure import Chain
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

    def refusal(self) -> str:
        return self.reason


@dataclass(frozen=True, eq=False)
class Fitted:
    """A pipeline, the model made from it, and some rows on which the two can be compared."""

    pipeline: Pipeline
    model: Model
    sample: Table

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, after checking that the file predicts as the pipeline does."""
        expected = self.pipeline[-1].predict_proba(self.model.steps.apply(self.sample))
        file.save(self.model, path, check=(self.sample, expected))


def fit_final(
    first: Columns,
    steps: Pipeline,
    everything: Labelled,
    screened: Labelled,
    rule: DecisionRule,
    about: Mapping[str, object],
) -> Fitted:
    """Fit ``steps`` on all the rows of the ``screened`` table, behind a ``first`` step that does the screening."""
    table = everything.table
    first.learn(everything)
    *methods, classifier = steps_of(steps)
    with warnings.catch_warnings():
        # A count that is too high was our choice and does no harm. Small classes have a warning of their own.
        warnings.filterwarnings("ignore", "n_components is|n_features_to_select is|The number of unique classes")
        # Nor can the user set a member's parameters, and what these tell of was scored as it is.
        warnings.filterwarnings("ignore", r"No direction tells|.* Raise \w+ to use more|.* a randomised SVD")
        chain, data = fit_chain(methods, screened)
        classifier.learn(data)
    classifier.decide_by(rule)
    operations = Chain((first.operation_, *chain.steps))
    deciding = Chain((_exported(classifier), classifier.adjustment_))
    model = Model(table.schema, operations, deciding, data.classes, classifier.calibration_, dict(about))
    model = model.with_spans(table)
    first.schema_ = model.schema
    sample = table.rows(np.linspace(0, len(table) - 1, min(len(table), _CHECKED_ROWS), dtype=int))
    return Fitted(Pipeline([("input", first), *steps.steps]), model, sample)


def _exported(classifier: Classifier) -> Operation:
    try:
        return classifier.export()
    except InputError as error:
        return Unsavable(classifier, str(error))
