"""What the lab records of a recipe's trials on a table."""

from collections.abc import Mapping

import numpy as np

from featwise.evaluation.blending import blend_shares
from featwise.evaluation.calibration import LogLoss, class_shares
from featwise.evaluation.decision import fit_factors
from featwise.evaluation.metrics import BALANCED_ACCURACY, METRICS, get_metric
from featwise.kernels.threads import single_threaded
from featwise.recipes.recipe import Recipe
from featwise.trials.cross_validation import CrossValidator, Trial

_LEAST_TO_BLEND = 10
Outcomes = tuple[dict[str, float], tuple[float, ...]]


def outcomes(validator: CrossValidator, trials: Mapping[Recipe, list[Trial]]) -> dict[Recipe, Outcomes]:
    """Return for each recipe the outcomes of its pooled predictions, and each fold's balanced accuracy."""
    if not trials:
        return {}
    data = validator.data
    labels = [data.y[test] for _, test in validator.folds]
    y, ends = np.concatenate(labels), np.cumsum([len(part) for part in labels])[:-1]
    weights, shares = np.ones(len(y)), class_shares(y, None, data.n_classes)
    metrics = [get_metric(name, data) for name in METRICS]
    own = [np.vstack([trial.probabilities for trial in folds]) for folds in trials.values()]
    loss = LogLoss.of(y, weights, shares, 1 / shares)
    with single_threaded():
        calibrated = loss.calibrate(loss.lifts(own))
        parts = blend_shares(loss, calibrated.margins, np.ones(len(own)))
    found = {}
    for i, (recipe, folds) in enumerate(trials.items()):
        probabilities, values = calibrated.temper(i).of(own[i]), {}
        for metric in metrics:
            # Without a floor, sensitivity and specificity are those of the balanced rule.
            rule = BALANCED_ACCURACY if metric.opposite else metric
            factors = fit_factors(rule, y, probabilities, weights, shares) if metric.needs == "labels" else 1
            values[metric.name] = metric(y, probabilities * factors)
        if len(own) >= _LEAST_TO_BLEND and parts.any():
            values["blend_share"] = float(parts[i] / parts.mean())
        values["n_features"] = float(np.mean([trial.n_features for trial in folds]))
        values["seconds"] = float(np.mean([trial.seconds for trial in folds]))
        found[recipe] = values, tuple(map(BALANCED_ACCURACY, labels, np.split(probabilities / shares, ends)))
    return found
