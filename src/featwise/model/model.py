"""A fitted recipe that needs nothing but its own data to predict."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from featwise.arrays import Array
from featwise.cells.percent import usual_spans
from featwise.cells.spelling import spell
from featwise.errors import InputError
from featwise.evaluation.decision import threshold_factors
from featwise.evaluation.metrics import Scorer, get_metric
from featwise.evaluation.task import task_for
from featwise.operations.base import Operation, require
from featwise.operations.scores import reweighing
from featwise.operations.structure import Chain, TakeColumns
from featwise.table import Schema, Table, conform
from featwise.table.frames import like
from featwise.table.labelled import labelled_as, position_among

_NO_CLASSIFIER = "This model has steps but no classifier. Use transform, or make a model with advise."


@dataclass(eq=False)
class Model:
    """What ``featwise.load`` returns.

    ``steps`` turn a table of ``schema`` into features, ``classifier`` those into one score per class, and
    ``calibration`` those into probabilities. A model of steps alone has no classifier. ``about`` holds the recipe
    and its score, as plain JSON values.

    scikit-learn's scorers and inspection tools take it for a fitted estimator, though predicting imports none of that.
    """

    schema: Schema
    steps: Operation
    classifier: Operation | None = None
    classes: Array = field(default_factory=lambda: np.empty(0))
    calibration: Operation | None = None
    about: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.classes_, self.n_features_in_ = self.classes, self.schema.width
        if self.schema.given_names is not None:
            self.feature_names_in_ = np.array(self.schema.given_names, object)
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
        """Mask of the features that the classifier reads: a blend's members, for one, each pick their own."""
        features = self.steps.output(self.schema)
        seen = np.zeros(features.width, bool)
        if self.classifier is not None:
            seen = self.classifier.needs(features, np.ones(len(self.classes), bool))
        return seen if seen.any() else ~seen

    @property
    def features_used(self) -> list[str]:
        """Names of the input columns that the model needs."""
        return list(self.schema.take(self.used).names)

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

    def with_threshold(self, threshold: float, positive: object = None) -> "Model":
        """Return the model that predicts the positive class once its probability passes ``threshold``.

        With more than two classes, that probability is taken against the best rival's. ``positive`` is a label; the
        default is the model's own.
        """
        if self.classifier is None:
            raise InputError(_NO_CLASSIFIER)
        if isinstance(threshold, bool) or not isinstance(threshold, Real) or not 0 < threshold < 1:
            raise InputError(f"A threshold is a probability between 0 and 1, not {threshold!r}.")
        positive = self.about.get("positive") if positive is None else positive
        if positive is None:
            raise InputError("This model has no positive class. Name the class that the threshold is for (--positive).")
        factors = threshold_factors(float(threshold), position_among(positive, self.classes), len(self.classes))
        deciding = Chain((self.classifier, self.calibration or Chain(()), reweighing(factors)))
        about = self.about | {"threshold": float(threshold), "positive": spell(positive)}
        return replace(self, classifier=deciding, calibration=reweighing(1 / factors), about=about)

    def transform(self, X: object) -> Any:
        """Return the features that the classifier sees, in the kind of container that ``X`` is."""
        features = self._features(X)
        return like(features if self._seen.all() else features.take(np.flatnonzero(self._seen)), X)

    def predict(self, X: object) -> Array:
        """Return each row's label, by the decision rule that was scored."""
        return self.predict_with_proba(X)[0]

    def predict_proba(self, X: object) -> Array:
        """Return each class's probability, calibrated to the classes' real shares."""
        return self.predict_with_proba(X)[1]

    def predict_with_proba(self, X: object) -> tuple[Array, Array]:
        """Return the labels and the probabilities in one pass."""
        scores = self._scores(X)
        labels = task_for(self.classes).decide(scores.dense())
        return labels, (scores if self.calibration is None else self.calibration.apply(scores)).dense()

    def score(
        self, X: object, y: ArrayLike, sample_weight: ArrayLike | None = None, *, metric: str | Scorer | None = None
    ) -> float:
        """Return the model's own metric, or another, on labelled rows. Higher is better, so a loss is negative."""
        scores = self._scores(X)
        data = labelled_as(scores, y, self.classes, sample_weight)
        if metric is None and self.about.get("scorer"):
            raise InputError(f"The scorer {self.about['metric']} is not in the model file. Pass it as metric.")
        cost = self.about.get("cost") if metric in (None, "cost") else None
        metric = metric or self.about.get("metric", "accuracy")
        measure = get_metric(metric, data, self.about.get("positive") if isinstance(metric, str) else None, cost=cost)
        if measure.needs != "labels" and self.calibration is not None:
            scores = self.calibration.apply(scores)
        return measure.sign * measure(data.y, scores.dense(), data.weights)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Return the names of the columns that ``transform`` gives."""
        schema = self.schema if input_features is None else self.schema.named(input_features)
        return np.array(self.steps.output(schema).names, object)[self._seen]

    def fit(self, X: object, y: object = None) -> NoReturn:
        """Refuse. If it passed, cross-validation would score the model on rows that it may have learned from."""
        raise InputError("A loaded model is fitted already. To fit its recipe again, use featwise.build.")

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {}

    def __sklearn_clone__(self) -> "Model":
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> object:
        from sklearn import utils  # Only scikit-learn asks for these, so it is loaded already.

        classifies = self.classifier is not None
        return utils.Tags(
            estimator_type="classifier" if classifies else None,
            target_tags=utils.TargetTags(required=classifies),
            transformer_tags=utils.TransformerTags(),
            classifier_tags=utils.ClassifierTags() if classifies else None,
            input_tags=utils.InputTags(allow_nan=True, sparse=True, string=True),
        )

    def _scores(self, X: object) -> Table:
        if self.classifier is None:
            raise InputError(_NO_CLASSIFIER)
        return self.classifier.apply(self._features(X))

    def _features(self, X: object) -> Table:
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
        columns, steps = np.arange(self.schema.width), Chain((self.steps,)).flattened()
        while steps and isinstance(first := steps[0], TakeColumns):
            columns, steps = columns[first.columns], steps[1:]
        return columns, Chain(tuple(steps))
