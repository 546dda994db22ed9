"""Every metric, with what the rest of featwise needs to know about it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation import formulas
from featwise.evaluation.formulas import Predictions
from featwise.table import Labelled

Scorer = Callable[..., float]
"""scikit-learn's ``scorer(estimator, X, y)``."""
Needs = Literal["labels", "ranking", "probabilities"]
_SHORTFALL_COST = 20


@dataclass(frozen=True)
class Metric:
    """A measure of predictions. Other code asks for these properties, and never tests the name.

    Attributes
    ----------
    title, meaning : how a report names and explains it
    needs : what it reads of the scores: the leading class, the order of the rows, or calibrated probabilities
    sign : 1 where higher is better, and -1 where lower is
    bounds : its least and greatest value
    rests_on : the rows whose number sets its uncertainty; with ``"each class"``, the smallest class weighs most
    balances_classes : every class counts the same, however rare
    tunes_threshold : no decision threshold suits it on every table
    costs : the cost of missing each class, if the user gave any
    opposite : the name of the metric on which it can have a ``floor``; a result under the floor is marked down
    positive : the position of the class of interest; without one, a metric of one class is averaged over all
    """

    name: str
    formula: Callable[[Predictions], Array]
    title: str
    meaning: str
    _: KW_ONLY
    needs: Needs = "labels"
    sign: int = 1
    bounds: tuple[float, float] = (0, 1)
    rests_on: Literal["all", "each class", "positives", "negatives"] = "each class"
    balances_classes: bool = False
    tunes_threshold: bool = False
    opposite: str | None = None
    positive: int | None = None
    floor: float | None = None
    costs: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if self.floor is not None and (self.opposite is None or not 0 < self.floor < 1):
            raise InputError("A floor lies between 0 and 1, and goes with the metric sensitivity or specificity.")

    @property
    def is_builtin(self) -> bool:
        return self.formula.__module__ == formulas.__name__

    @property
    def wants_likeliest(self) -> bool:
        """Whether the label that suits it is the most probable class."""
        return not (self.balances_classes or self.tunes_threshold or self.costs)

    def class_weights(self, shares: Array) -> Array:
        """Return how much a row of each class counts, in the loss and where no threshold is tuned in the decision."""
        if self.costs is not None:
            return np.array(self.costs)
        return np.ones(len(shares)) if self.wants_likeliest else 1 / shares

    @property
    def is_about_one_class(self) -> bool:
        return self.rests_on in ("positives", "negatives")

    @property
    def floored(self) -> "Metric":
        """The metric that the floor is on."""
        return replace(METRICS[str(self.opposite)], positive=self.positive)

    def __call__(self, y: Array, scores: Array, weights: Array | None = None) -> float:
        """Measure ``scores`` (rows × classes; the largest decides) against the classes ``y``."""
        return float(self.batch(y, scores, (np.ones(len(y)) if weights is None else weights)[None])[0])

    def batch(self, y: Array, scores: Array, weights: Array) -> Array:
        """Measure once for each row of ``weights`` (weightings × rows). Where it is undefined, the result is NaN."""
        positive = 1 if self.positive is None and scores.shape[1] == 2 else self.positive
        predictions = Predictions(y, scores, weights, positive, self.costs)
        with np.errstate(divide="ignore", invalid="ignore"):
            value = self.formula(predictions)
            if self.floor is not None:
                value = value - _SHORTFALL_COST * np.maximum(self.floor - self.floored.formula(predictions), 0)
        return value


BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    formulas.balanced_accuracy,
    "balanced accuracy",
    "the share of a class's rows that get the right label, averaged over the classes",
    balances_classes=True,
)
ACCURACY = Metric(
    "accuracy", formulas.accuracy, "accuracy", "the share of the rows that get the right label", rests_on="all"
)
AUC = Metric(
    "auc",
    formulas.auc,
    "AUC",
    "how often a row of a class is ranked above a row from outside it",
    needs="ranking",
    balances_classes=True,
)
_OTHERS = (
    Metric(
        "average_precision",
        formulas.average_precision,
        "average precision",
        "the area under the precision-recall curve",
        needs="ranking",
        rests_on="positives",
    ),
    Metric(
        "f1", formulas.f1, "F1", "the harmonic mean of precision and recall", rests_on="positives", tunes_threshold=True
    ),
    Metric(
        "mcc",
        formulas.mcc,
        "MCC",
        "the correlation between the real and the predicted labels",
        bounds=(-1, 1),
        tunes_threshold=True,
    ),
    Metric(
        "log_loss",
        formulas.log_loss,
        "log loss",
        "the mean surprise at the real label; lower is better",
        needs="probabilities",
        sign=-1,
        bounds=(0, np.inf),
    ),
    Metric(
        "sensitivity",
        formulas.sensitivity,
        "sensitivity",
        "the share of the positive rows that are found",
        rests_on="positives",
        tunes_threshold=True,
        opposite="specificity",
    ),
    Metric(
        "specificity",
        formulas.specificity,
        "specificity",
        "the share of the negative rows that raise no alarm",
        rests_on="negatives",
        tunes_threshold=True,
        opposite="sensitivity",
    ),
)
COST = Metric(
    "cost", formulas.cost, "cost", "the mean cost of a row's label; lower is better", sign=-1, bounds=(0, np.inf)
)
METRICS = {metric.name: metric for metric in (BALANCED_ACCURACY, ACCURACY, AUC, *_OTHERS)}
_SCIKIT_LEARN_NAMES = {"roc_auc": "auc", "matthews_corrcoef": "mcc", "neg_log_loss": "log_loss"}


def get_metric(
    given: str | Scorer,
    data: Labelled,
    positive: object = None,
    floor: float | None = None,
    cost: Mapping[object, float] | None = None,
) -> Metric:
    """Return the metric of a name, of a scikit-learn scorer's name or of a scorer, for a table's classes.

    ``positive`` is a label. With two classes or a ``floor``, the default is the rarest. ``cost`` holds the cost of
    missing a class, by its label, and turns the default metric into the mean cost.
    """
    if isinstance(given, str):
        given = given.strip().lower().replace("-", "_").replace(" ", "_")
        given = _SCIKIT_LEARN_NAMES.get(given, given)
    if cost is not None and not isinstance(cost, Mapping):
        raise InputError(f"cost maps a label to the cost of missing it, as in {{'fraud': 20}}, and cannot be {cost!r}.")
    if cost and given in (BALANCED_ACCURACY.name, COST.name):
        metric = COST
    elif given == COST.name:
        raise InputError("The metric cost needs the cost of missing a class, as in --cost fraud=20.")
    elif isinstance(given, str) and given in METRICS:
        metric = METRICS[given]
    else:
        from featwise.evaluation.scorers import scorer_metric  # Only a scorer needs scikit-learn.

        if positive is not None and not isinstance(given, str):
            raise InputError(
                "A scorer has its own positive class. Give make_scorer a pos_label, and leave positive out."
            )
        metric = scorer_metric(given, data)
    if cost:
        if metric.needs == "labels" and metric is not COST:
            raise InputError(
                f"Costs and the metric {metric.name} would each set the labels in their own way. Choose one."
            )
        metric = replace(metric, costs=_costs(cost, data))
    one_class = positive is not None or data.n_classes == 2 or floor is not None
    return replace(metric, positive=data.position_of(positive) if one_class else None, floor=floor)


def _costs(cost: Mapping[object, float], data: Labelled) -> tuple[float, ...]:
    costs = [1.0] * data.n_classes
    for label, value in cost.items():
        if isinstance(value, bool) or not isinstance(value, Real) or not 1e-9 <= float(value) <= 1e9:
            raise InputError(f"The cost of missing {label!r} must be a number from 1e-9 to 1e9, not {value!r}.")
        costs[data.position_of(label)] = float(value)
    return tuple(costs)
