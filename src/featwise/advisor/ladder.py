"""Recipes that show what each number of features costs in score."""

from collections.abc import Sequence

from featwise.advisor.adapter import RecipeAdapter
from featwise.recipes.recipe import Recipe, Step, make_step

_COUNTS = (1, 2, 3, 5, 8, 13, 20, 30, 50, 100, 200)
_FEW = (3, 8, 16, 30)
_SELECTORS = ("mrmr", "l1", "forest_select")
_FOR_FEW_COLUMNS = ("logistic(c=0.2)", "svm")


def ladder(selector: Step, classifier: Step, adapter: RecipeAdapter, fine: bool = False) -> list[Recipe]:
    """Return one selector and classifier at rising feature counts."""
    most = min(adapter.data.table.schema.width - 1, adapter.requirements.max_features or _COUNTS[-1])
    counts = [k for k in _COUNTS if max(1, len(adapter.requirements.keep)) <= k <= most]
    counts = counts if fine or len(counts) <= 6 else [k for k in counts if k not in (3, 8, 20, 50, 200)]
    return list(dict.fromkeys(adapter(Recipe((selector.with_parameters(k=k), classifier))) for k in counts))


def few_columns(adapter: RecipeAdapter) -> list[Recipe]:
    """Return selectors of different kinds at small counts, with classifiers of different kinds."""
    width, given = adapter.data.table.schema.width, adapter.requirements.classifier
    classifiers = [given] if given else [Recipe.parse(text).steps[0] for text in _FOR_FEW_COLUMNS]
    selectors = [make_step(key, {"k": k}) for key in _SELECTORS for k in _FEW if k < width]
    return [adapter(Recipe((selector, classifier))) for selector in selectors for classifier in classifiers]


def best_selector(leaders: Sequence[Recipe]) -> Step:
    """Return the selector of the best recipe that has one which takes a count."""
    found = (step for recipe in leaders for step in reversed(recipe.steps) if step.selects and step.count)
    return next(found, make_step("mrmr", {}))
