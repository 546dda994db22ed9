"""Further recipes to try, given the race so far."""

from collections.abc import Iterator, Sequence
from typing import Any

from featwise.advisor.adapter import RecipeAdapter
from featwise.methods.cost import Size
from featwise.recipes.recipe import Recipe, Step, make_step

_COUNT_RATIO = 2.2
_SHARES = (0.65, 0.85, 0.95, 0.99)
_COUNTS = (1, 2, 3, 5, 8, 13, 20, 30, 50, 100, 200)
_FEW = (3, 8, 16, 30)
_SELECTORS = ("mrmr", "l1", "forest_select")
_FOR_FEW_COLUMNS = ("logistic(c=0.2)", "svm")


def neighbours(leaders: Sequence[Recipe], adapter: RecipeAdapter) -> list[Recipe]:
    """Return the leaders with one count, threshold or parameter a step up or down, and with each other's reducers."""
    bare = [_bare(leader, adapter) for leader in leaders]
    found = [
        recipe.with_step(i, changed)
        for recipe in bare
        for i, step in enumerate(recipe.steps)
        if not (step.entry.role == "classify" and adapter.requirements.pinned)
        for changed in _variants(step)
        if changed.selects or (changed.count or 0) <= Size.of(adapter.data).width or adapter.lead.steps
    ]
    found[2:2] = [first.reducer + Recipe(second.steps[-1:]) for first in bare[:2] for second in bare[:2]]
    return list(dict.fromkeys(map(adapter, found)))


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


def _bare(recipe: Recipe, adapter: RecipeAdapter) -> Recipe:
    """Take off the steps that the adapter puts on by itself."""
    return Recipe(tuple(step for step in recipe.steps if step not in adapter.lead.steps))


def _variants(step: Step) -> Iterator[Step]:
    if step.count:
        for count in {max(1, round(step.count / _COUNT_RATIO)), round(step.count * _COUNT_RATIO)} - {step.count}:
            yield step.with_parameters(k=count)
    elif step.entry.role == "extract" and "t" in step.entry.aliases:
        yield from (step.with_parameters(t=share) for share in _beside(step.value("t"), _SHARES))
    elif step.entry.role == "classify":
        for name, values in step.entry.grid.items():
            yield from (step.with_parameters(**{name: value}) for value in _beside(step.value(name), values))


def _beside(value: Any, grid: Sequence[Any]) -> list[Any]:
    """Return the grid's values on either side of ``value``."""
    if value in grid:
        at = grid.index(value)
        return [*grid[at + 1 : at + 2], *grid[max(at - 1, 0) : at]]
    numbers = [option for option in grid if option is not None]
    return [option for option in numbers if option > value][:1] + [option for option in numbers if option < value][-1:]
