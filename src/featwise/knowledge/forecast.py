"""What the stored facts predict for a table that is known only by its profile."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from featwise.arrays import Array
from featwise.evaluation.bootstrap import LEVEL, REACH, Estimate
from featwise.evaluation.metrics import BALANCED_ACCURACY, Metric
from featwise.knowledge.base import Knowledge
from featwise.knowledge.facts import Profiled
from featwise.methods.cost import Size, seconds
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe

_MIN_TABLES = 10
_LOGGED = ("rows", "features", "classes", "features_per_row", "minority_share", "kurtosis", "skewness")
_PLAIN = ("nominal_share", "missing_share", "correlation", "non_normality", "irrelevant_share", "interaction")
_LUCK = REACH * np.sqrt(2)
"""How far the scores of two samples of a table's size lie apart, at the intervals' level, in standard errors."""
_LOSS_FLOOR = 0.05
"""Added to a log loss before its logarithm is taken, so that a nearly solved table counts for little."""
_LEAST_SHARE = 0.1
_FAR_BEHIND = 0.3
"""How badly a recipe loses matters little, so its lag behind the table's good recipes is cut off here."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """For each of ``recipes``, the expected score and seconds, and its expected part in a blend, in ``shares``.

    ``merit`` orders them: it is the share by which a recipe's log loss lies below that of the table's good recipes.
    ``similar`` are the nearest real tables, each with the recipe that did best on it.
    """

    recipes: list[Recipe]
    expected: list[Estimate]
    seconds: Array
    merit: Array
    shares: Array
    similar: list[tuple[Profiled, Recipe]]
    unfamiliar: bool
    n_tables: int

    def including(self, recipe: Recipe) -> "Forecast":
        """Add a recipe that has no facts, as an average one of those with its classifier, and with all their doubt."""
        if recipe in self.recipes:
            return self
        kin = [i for i, other in enumerate(self.recipes) if other.steps[-1].key == recipe.steps[-1].key]
        kin = kin or list(range(len(self.recipes)))
        scores, lows, highs = zip(*(astuple(self.expected[i]) for i in kin), strict=True)
        return replace(
            self,
            recipes=[*self.recipes, recipe],
            expected=[*self.expected, Estimate(float(np.mean(scores)), min(lows), max(highs))],
            seconds=np.append(self.seconds, self.seconds[kin].mean()),
            merit=np.append(self.merit, self.merit[kin].mean()),
            shares=np.append(self.shares, 1.0),
        )


def forecast(knowledge: Knowledge, measures: Mapping[str, float], metric: Metric = BALANCED_ACCURACY) -> Forecast:
    """Regress each recipe's outcome on the profiles of the stored tables, by a Gaussian process."""
    results, sign = knowledge.outcome(metric.name), metric.sign
    results = results.loc[:, results.count() >= _MIN_TABLES]
    tried = results.count(axis=1).to_numpy() >= 2
    tables = [table for table, used in zip(knowledge.tables, tried, strict=True) if used]
    recipes = [Recipe.parse(text) for text in results.columns]
    scores = _completed(sign * results[tried].to_numpy())
    process = _Process(tables, measures)

    lead = np.quantile(scores, 0.8, axis=1, keepdims=True)
    losses, shares = (
        knowledge.outcome(name)[results.columns][tried].to_numpy() for name in ("log_loss", "blend_share")
    )
    merits = _completed(-np.log(losses + _LOSS_FLOOR))
    lags = merits - np.quantile(merits, 0.8, axis=1, keepdims=True)
    merit = process.predict(np.maximum(lags, -_FAR_BEHIND))
    # Most shares are 0 and a few are large, so their square roots are the steadier to regress.
    roots = np.sqrt(np.nan_to_num(shares, nan=1))
    shares = np.maximum(process.predict(roots) / np.maximum(roots.mean(axis=0), 1e-9), 0) * (roots**2).mean(axis=0)
    in_probes_units = metric.formula is BALANCED_ACCURACY.formula
    anchors = process.best_probes if in_probes_units else process.trend(lead[:, 0])
    predicted, errors = process.predict(scores - anchors[:-1, None]), process.errors(scores - anchors[:-1, None])
    predicted = sign * (predicted + anchors[-1])
    # Errors shrink with more rows and towards a perfect score, so they are pooled in those units.
    real = np.array([not table.synthetic for table in tables])
    pooled = sign * errors[real] / process.spreads[:-1][real, None]
    # Stored scores come from the very rows that the probes saw. A score on new rows has their luck on top.
    low, high = np.hypot(np.quantile(pooled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0), _LUCK) * process.spreads[-1]
    triples = np.clip(np.c_[predicted, predicted - low, predicted + high], *metric.bounds)

    nearest = [i for i in np.argsort(process.distances[-1, :-1], kind="stable") if real[i]][:3]
    return Forecast(
        recipes,
        [Estimate(*triple) for triple in triples.tolist()],
        _seconds(knowledge.outcome("seconds")[results.columns][tried].to_numpy(), recipes, tables, measures),
        merit,
        shares + _LEAST_SHARE,
        [(tables[i], recipes[int(merits[i].argmax())]) for i in nearest],
        process.unfamiliar,
        len(tables),
    )


class _Process:
    """A Gaussian process over the stored tables' profiles, with the new table as the last row of each array."""

    def __init__(self, tables: list[Profiled], measures: Mapping[str, float]) -> None:
        profiles = pd.DataFrame([*(table.measures for table in tables), measures])
        probes = profiles.filter(like="probe_").fillna(dict.fromkeys(profiles, 1 / profiles["classes"])).to_numpy()
        self.best_probes = best = probes.max(axis=1)
        rows, classes, rarest = (profiles[name].to_numpy() for name in ("rows", "classes", "minority_share"))
        # A mean over the classes is as uncertain as one over this many rows of equal classes.
        effective = np.minimum(rows, 1500) * classes**2 / (1 / rarest + (classes - 1) ** 2 / (1 - rarest))
        self.spreads = np.sqrt((best * (1 - best) + 0.02) * (1 / effective + 1 / 1500))
        self._terms = np.column_stack([best**power * term for power in range(3) for term in (1, 1 / classes, rarest)])
        shape = np.c_[np.log(profiles.reindex(columns=_LOGGED) + 1e-3), profiles.reindex(columns=_PLAIN), best]
        shape = np.nan_to_num((shape - np.nanmean(shape[:-1], axis=0)) / (np.nanstd(shape[:-1], axis=0) + 1e-9))
        lags = np.sqrt(best[:, None] - probes + 0.1)
        points = np.c_[np.clip(shape, -4, 4), 1.5 * (lags - lags[:-1].mean(axis=0)) / lags[:-1].std()]
        points /= np.sqrt(points.shape[1])
        self.distances = cdist(points, points)
        gaps = np.partition(self.distances[:, :-1], 1, axis=1)
        self.unfamiliar = bool(gaps[-1, 0] > np.quantile(gaps[:-1, 1], 0.99) or np.abs(shape[-1]).max() > 5)

        real = np.array([*(not table.synthetic for table in tables), True])
        covariance = 1 + 0.1 * points @ points.T + np.exp(-(self.distances**2) / 1.5)
        covariance *= 1 + 0.2 * (real[:, None] == real)  # Generated tables are like real ones only in part.
        self._across = covariance[-1, :-1]
        self._inverse = np.linalg.inv(covariance[:-1, :-1] + np.diag(0.3 + 30 / rows[:-1]))
        self._families = pd.factorize(np.array([table.family for table in tables]))[0]

    def trend(self, levels: Array) -> Array:
        """Return each table's level of another outcome, by least squares on its best probe and its classes."""
        return np.asarray(self._terms @ np.linalg.lstsq(self._terms[:-1], levels)[0])

    def predict(self, targets: Array) -> Array:
        """Return the new table's targets."""
        mean = targets.mean(axis=0)
        return np.asarray(mean + self._across @ self._inverse @ (targets - mean))

    def errors(self, targets: Array) -> Array:
        """Return each stored table's error when its whole family is left out."""
        weights = self._inverse @ (targets - targets.mean(axis=0))
        errors = weights / np.diag(self._inverse)[:, None]
        for family in np.flatnonzero(np.bincount(self._families) > 1):
            rows = np.flatnonzero(self._families == family)
            errors[rows] = np.linalg.solve(self._inverse[np.ix_(rows, rows)], weights[rows])
        return np.asarray(errors)


def _completed(scores: Array) -> Array:
    """Fill a gap with the table's level plus the recipe's usual distance from that."""
    usual = np.nanmean(scores - np.nanmean(scores, axis=1, keepdims=True), axis=0)
    return np.where(np.isnan(scores), np.nanmean(scores - usual, axis=1, keepdims=True) + usual, scores)


def _seconds(stored: Array, recipes: list[Recipe], tables: list[Profiled], measures: Mapping[str, float]) -> Array:
    """Scale each recipe's estimated cost by how its measured times compared with it, on the tables nearest in size."""
    chains = [estimators(recipe) for recipe in recipes]

    def costs(profile: Mapping[str, float], share: float) -> list[float]:
        size = Size(share * profile["rows"], profile["features"], profile["classes"])
        return [seconds(chain, size) for chain in chains]

    sizes = np.log([[profile["rows"], profile["features"]] for profile in (*(t.measures for t in tables), measures)])
    nearest = np.argsort(np.abs(sizes[:-1] - sizes[-1]).sum(axis=1), kind="stable")[:9]
    ratios = pd.DataFrame(stored[nearest] / [costs(tables[i].measures, 2 / 3) for i in nearest]).median().fillna(1)
    return np.asarray(ratios.to_numpy() * costs(measures, 1))
