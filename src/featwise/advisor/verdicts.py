"""What one or several methods make of each feature: the work behind ``featwise rank``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from featwise.arrays import Array
from featwise.errors import InputError, listed, warn
from featwise.methods.score.cells import Cells, in_classes
from featwise.methods.score.counts import Counts
from featwise.methods.score.luck import levels_bring_luck
from featwise.methods.score.merging import sum_parts
from featwise.methods.score.ranker import Ranker
from featwise.methods.score.target import Target, table_and_target
from featwise.methods.score.univariate import Univariate
from featwise.methods.select.stability import selection_frequency
from featwise.methods.selector import Selector
from featwise.methods.training import fit_copy
from featwise.operations.bins import interval_names
from featwise.partitions.parts import PartitionedTable
from featwise.partitions.sampling import describe
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe
from featwise.table import Labelled, Table


@dataclass(frozen=True)
class Verdict:
    """One method's figures, each with a value per column: NaN where an earlier step dropped the column.

    ``selected`` is always there. A ranker adds ``rank`` and ``score``, a test ``p_value`` and ``adjusted_p_value``, a
    stepwise filter ``order``, and resampling ``frequency``. ``rows`` counts those that the method was given.
    """

    method: str
    figures: dict[str, Array]
    rows: int

    @property
    def places(self) -> Array:
        """A key that sorts the columns from best to worst. NaN sorts last."""
        return self.figures.get("rank", self.figures.get("order", ~self.figures["selected"]))


def default_method(data: Labelled, *, in_parts: bool = False) -> tuple[str, str]:
    """Return the ranker that suits a table, and why. None of them is misled by outliers or by many levels."""
    lucky = levels_bring_luck(data)
    su = "su(adjusted=true)" if lucky else "su"
    if in_parts:
        return su, "symmetrical uncertainty, whose counts add up over the files"
    if not data.n_classes:
        return "spearman", "rank correlation, since the target is continuous"
    if data.table.schema.categories or data.table.is_sparse:
        if lucky:
            return su, "symmetrical uncertainty, less what a column's number of levels gains by luck"
        return su, "symmetrical uncertainty, which puts numbers, counts and categories on one scale"
    return "auc", "the area under the ROC curve, since every feature is a number"


def judge_parts(
    partitioned: PartitionedTable, texts: Sequence[str], resamples: int = 0, seed: int = 0, n_jobs: int | None = None
) -> list[Verdict]:
    """Score all the rows, in one pass, by the rankers whose sums add up. The other recipes get the sample."""
    sample, recipes = partitioned.sample, [Recipe.parse(text) for text in texts]
    built = {recipe: _steps(sample, recipe, seed, n_jobs) for recipe in recipes}
    rankers = {recipe: steps[0] for recipe, steps in built.items() if len(steps) == 1 and _merges(steps[0])}
    if sampled := [recipe for recipe in built if recipe not in rankers]:
        warn(f"{listed(sampled)} cannot be added up over the files. Those results come from {describe(partitioned)}.")
    verdicts = {recipe: judge(sample, str(recipe), resamples, seed, n_jobs) for recipe in sampled}
    summed = sum_parts(list(rankers.values()), partitioned, list(map(str, rankers))) if rankers else []
    for (recipe, ranker), sums in zip(rankers.items(), summed, strict=True):
        figures = _figures(ranker.learn(sums)) | _frequency(sample, recipe, resamples, seed, n_jobs)
        verdicts[recipe] = Verdict(str(recipe), figures, partitioned.rows)
    return [verdicts[recipe] for recipe in built]


def _merges(step: Any) -> bool:
    return isinstance(step, Univariate) and step.merges and step.categorical_features == "from_dtype"


def _steps(data: Labelled, recipe: Recipe, seed: int, n_jobs: int | None) -> list[Any]:
    steps = estimators(recipe, seed, n_jobs)
    if not steps or not isinstance(steps[-1], Selector):
        raise InputError(f"{recipe} does not rank or select features. `featwise methods` lists those that do.")
    if not data.n_classes and any(step.target == "classes" for step in steps):
        raise InputError(f"The target looks continuous, and {recipe} needs classes. Try spearman, anova or mrmr.")
    return steps


def judge(data: Labelled, text: str, resamples: int = 0, seed: int = 0, n_jobs: int | None = None) -> Verdict:
    """Fit a recipe that ends in a ranker or a selector."""
    recipe = Recipe.parse(text)
    steps = _steps(data, recipe, seed, n_jobs)
    rows = steps[0].read(data.table, _labels(data), data.weights)
    rows = fit_copy(make_pipeline(*steps[:-1]), rows)[1] if len(steps) > 1 else rows
    before, after = data.table.schema, rows.table.schema
    if len(steps) > 1 and not set(after.names) <= set(before.names):
        raise InputError(f"{recipe} makes new columns. Write them with `featwise apply`, and rank that file.")
    figures = _figures(steps[-1].learn(rows))
    if len(steps) > 1:
        for name, values in figures.items():
            figures[name] = np.full(before.width, False if name == "selected" else np.nan)
            figures[name][before.find(after.names)] = values
    return Verdict(str(recipe), figures | _frequency(data, recipe, resamples, seed, n_jobs), len(data))


def _labels(data: Labelled) -> Array:
    return data.classes[data.y] if data.n_classes else data.y


def _frequency(data: Labelled, recipe: Recipe, resamples: int, seed: int, n_jobs: int | None) -> dict[str, Array]:
    if not resamples:
        return {}
    options: dict[str, Any] = {"sample_weight": data.weights, "random_state": seed, "n_jobs": n_jobs}
    fresh = make_pipeline(*estimators(recipe, seed, n_jobs))
    return {"frequency": selection_frequency(fresh, data.table, _labels(data), resamples, **options).to_numpy()}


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


def class_shares(data: Labelled, column: int) -> dict[str, Any]:
    """Return p(Y), and p(Y | X) for each value of a column that occurs.

    Numbers are shown in the intervals that the MDL rule finds, or in bins of equal frequency if it finds none.
    """
    table, target = table_and_target(data.with_table(data.table.take([column])))
    classes = [str(label) for label in data.classes.tolist()]
    if not target.n_classes:
        measured, target = target.y, in_classes(target, 4)
        classes = list(interval_names(np.array([measured[target.y == k].max() for k in range(target.n_classes - 1)])))
    levels, counts = _levels_by_classes(table, target)
    sizes = counts.sum(axis=1)
    return {
        "feature": table.schema.names[0],
        "classes": classes,
        "rows": sizes.sum(),
        "overall": counts.sum(axis=0) / sizes.sum(),
        "values": [
            {"value": level, "rows": size, "shares": row / size}
            for level, size, row in zip((*levels, None), sizes, counts, strict=True)
            if size
        ],
    }


def _levels_by_classes(table: Table, target: Target) -> tuple[tuple[str, ...], Array]:
    schema = table.schema
    if schema.categories:
        return schema.categories[0], Counts.of(table.values, schema.levels, target).table(0)
    cells = Cells.of(table.dense(), target)
    marks = cells.mdl_marks(target)
    marks = marks if marks.any() else cells.quantile_marks(min(target.n_bins, 5))
    return interval_names(cells.cuts(marks)[0], dates=bool(schema.dates)), cells.counts(marks).table(0)
