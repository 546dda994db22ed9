"""A scikit-learn scorer as a metric of stored predictions."""

import re
import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names

from featwise.arrays import Array
from featwise.errors import InputError, unknown
from featwise.evaluation.formulas import Predictions
from featwise.evaluation.metrics import METRICS, Metric, Needs, Scorer
from featwise.table import Labelled


def scorer_metric(given: str | Scorer, data: Labelled) -> Metric:
    """Try a scorer on the table's classes, to learn what it reads and to refuse one that does not suit them."""
    if not callable(given) and given not in get_scorer_names():
        raise unknown("metric", given, [*METRICS, *get_scorer_names()])
    scorer, replay = get_scorer(given), Replay(data.classes, np.eye(data.n_classes))
    # Most scorers of two classes take 1 for the positive one. Only one that the user made can know their labels.
    if data.n_classes == 2 and (isinstance(given, str) or _refusal(scorer, replay)):
        replay = Replay(np.arange(2), np.eye(2))
    made_from = re.match(r"make_scorer\((\w+)", repr(given))
    name = given if isinstance(given, str) else made_from[1] if made_from else getattr(given, "__name__", "scorer")
    if refusal := _refusal(scorer, replay):
        raise InputError(
            f"The scorer {name} cannot score predictions of these classes: {refusal.rstrip('.')}. "
            "Give a metric's name, or what sklearn.metrics.make_scorer returns."
        )
    formula = ScorerFormula(scorer, data.classes if replay.classes_ is data.classes else None)
    needs: Needs = "probabilities" if replay.gave_probabilities else "labels"
    meaning = "a scikit-learn scorer, for which higher is better"
    return Metric(
        name, formula, name, meaning, needs=needs, bounds=(-np.inf, np.inf), tunes_threshold=needs == "labels"
    )


def _refusal(scorer: Scorer, replay: "Replay") -> str | None:
    try:
        scorer(replay, None, replay.classes_)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        return str(error)
    return None


@dataclass(frozen=True, eq=False)
class ScorerFormula:
    """Calls a scorer once for each weighting of the rows. Without ``classes``, it sees 1 for positive, and 0."""

    scorer: Scorer
    classes: Array | None

    def __call__(self, predictions: Predictions) -> Array:
        if self.classes is None and predictions.positive == 0:
            predictions = replace(predictions, y=1 - predictions.y, scores=predictions.scores[:, ::-1])
        with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
            return np.array([self._score(predictions, weights) for weights in predictions.weights])

    def _score(self, predictions: Predictions, weights: Array) -> float:
        rows = np.flatnonzero(weights)
        classes = np.arange(2) if self.classes is None else self.classes

        def score(rows: Array, **extras: Array) -> float:
            replay = Replay(classes, predictions.scores[rows])
            try:
                return float(self.scorer(replay, None, classes[predictions.y[rows]], **extras))
            except ValueError:  # These rows lack a class.
                return np.nan

        try:
            return score(rows, sample_weight=weights[rows])
        except TypeError as error:
            if (weights % 1).any():
                raise InputError(f"The scorer must take sample_weight, since rows differ in weight: {error}") from error
        return score(rows.repeat(weights[rows].astype(np.intp)))


class Replay(ClassifierMixin, BaseEstimator):
    """Lets a scorer judge probabilities that are already known. There is no ``X``, so one that reads it fails."""

    def __init__(self, classes_: Array, probabilities: Array) -> None:
        self.classes_, self.probabilities, self.gave_probabilities = classes_, probabilities, False

    def predict_proba(self, X: None) -> Array:
        self.gave_probabilities = True
        return self.probabilities

    def predict(self, X: None) -> Array:
        return np.asarray(self.classes_[self.probabilities.argmax(axis=1)])
