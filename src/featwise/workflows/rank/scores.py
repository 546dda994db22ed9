"""Fitting rankers and selectors, and reading each feature's figures from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from featwise.arrays import Array
from featwise.errors import InputError, listed, warn
from featwise.evaluation.task import task_of
from featwise.methods.score.luck import levels_bring_luck
from featwise.methods.score.merging import sum_parts
from featwise.methods.score.ranker import Ranker
from featwise.methods.score.univariate import Univariate
from featwise.methods.select.stability import selection_frequency
from featwise.methods.selector import Selector
from featwise.methods.training import fit_chain
from featwise.partitions.parts import PartitionedTable
from featwise.partitions.sampling import describe
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe
from featwise.table import Labelled


@dataclass(frozen=True)
class FeatureScores:
    """One method's figures, each with a value per column: NaN where an earlier step dropped the column.

    ``selected`` is always there. A ranker adds ``rank`` and ``score``, a test ``p_value`` and ``adjusted_p_value``, a
    stepwise filter ``order``, and resampling ``frequency``. ``rows`` counts those that the method was given.
    """

    method: str
    figures: dict[str, Array]
    rows: int

    @property
    def sort_key(self) -> Array:
        """What sorts the columns from best to worst. NaN sorts last."""
        return self.figures.get("rank", self.figures.get("order", ~self.figures["selected"]))


def default_method(data: Labelled, *, in_parts: bool) -> tuple[str, str]:
    """Return the ranker that suits a table, and why. None of them is misled by outliers or by many levels."""
    lucky = levels_bring_luck(data)
    su = "su(adjusted=true)" if lucky else "su"
    if in_parts:
        return su, "symmetrical uncertainty, whose counts add up over the files"
    if not task_of(data).has_classes:
        return "spearman", "rank correlation, since the target is continuous"
    if data.table.schema.categories or data.table.is_sparse:
        if lucky:
            return su, "symmetrical uncertainty, less what a column's number of levels gains by luck"
        return su, "symmetrical uncertainty, which puts numbers, counts and categories on one scale"
    return "auc", "the area under the ROC curve, since every feature is a number"


def score_features(
    data: Labelled,
    recipes: Sequence[Recipe],
    parts: PartitionedTable | None,
    resamples: int,
    seed: int,
    n_jobs: int | None,
) -> list[FeatureScores]:
    """Fit recipes that end in a ranker or a selector.

    If ``data`` is the sample of ``parts``, the rankers whose sums add up score all the rows, in one pass.
    """
    built = {recipe: _steps(data, recipe, seed, n_jobs) for recipe in recipes}
    summed = {}
    if parts is not None:
        rankers = {recipe: steps[0] for recipe, steps in built.items() if len(steps) == 1 and _merges(steps[0])}
        if sampled := [recipe for recipe in built if recipe not in rankers]:
            warn(f"{listed(sampled)} cannot be added up over the files. Those results come from {describe(parts)}.")
        all_sums = sum_parts(list(rankers.values()), parts, list(map(str, rankers))) if rankers else []
        for (recipe, ranker), sums in zip(rankers.items(), all_sums, strict=True):
            summed[recipe] = _figures(ranker.learn(sums)), parts.rows
    results, y = [], task_of(data).decode(data.y)
    for recipe, steps in built.items():
        figures, rows = summed.get(recipe) or (_fitted_figures(data, recipe, steps), len(data))
        if resamples:
            fresh = make_pipeline(*estimators(recipe, seed, n_jobs))
            figures["frequency"] = selection_frequency(
                fresh, data.table, y, resamples, sample_weight=data.weights, random_state=seed, n_jobs=n_jobs
            ).to_numpy()
        results.append(FeatureScores(str(recipe), figures, rows))
    return results


def _merges(step: BaseEstimator) -> bool:
    return isinstance(step, Univariate) and step.merges and step.categorical_features == "from_dtype"


def _steps(data: Labelled, recipe: Recipe, seed: int, n_jobs: int | None) -> list[BaseEstimator]:
    steps = estimators(recipe, seed, n_jobs)
    if not steps or not hasattr(steps[-1], "get_support"):
        raise InputError(f"{recipe} does not rank or select features. `featwise methods` lists those that do.")
    if not task_of(data).has_classes and any(step.target == "classes" for step in steps):
        raise InputError(f"The target looks continuous, and {recipe} needs classes. Try spearman, anova or mrmr.")
    return steps


def _fitted_figures(data: Labelled, recipe: Recipe, steps: list[BaseEstimator]) -> dict[str, Array]:
    *earlier, selector = steps
    rows = steps[0].read(data.table, task_of(data).decode(data.y), data.weights)
    if not earlier:
        return _figures(selector.learn(rows))
    if steps[0].target == "none":  # It reads no labels, but the steps after it need them.
        rows = data.with_table(rows.table)
    rows = fit_chain(earlier, rows).data
    before, after = data.table.schema, rows.table.schema
    if not set(after.names) <= set(before.names):
        raise InputError(f"{recipe} makes new columns. Write them with `featwise apply`, and rank that file.")
    figures = _figures(selector.learn(rows))
    for name, values in figures.items():
        figures[name] = np.full(before.width, False if name == "selected" else np.nan)
        figures[name][before.find(after.names)] = values
    return figures


def _figures(fitted: Selector) -> dict[str, Array]:
    figures = {}
    if isinstance(fitted, Ranker):
        figures = {"rank": fitted.ranking_, "score": fitted.scores_}
    if hasattr(fitted, "adjusted_pvalues_"):
        figures |= {"p_value": fitted.pvalues_, "adjusted_p_value": fitted.adjusted_pvalues_}
    if hasattr(fitted, "order_"):
        figures["order"] = np.full(fitted.n_features_in_, np.nan)
        figures["order"][fitted.order_] = np.arange(1, len(fitted.order_) + 1)
    return {**figures, "selected": fitted.get_support()}
