"""What a recipe amounts to, and costs, on a table of a given size."""

from dataclasses import replace

from featwise.methods.cost import Size, seconds
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe


def simplified(recipe: Recipe, width: int) -> Recipe:
    """Leave out the leading selections that would keep every one of ``width`` columns."""
    steps = list(recipe.steps)
    while steps and steps[0].selects and (steps[0].count or 0) >= width:
        del steps[0]
    if steps and steps[0].entry.role == "classify":
        steps[0] = replace(steps[0], nested=tuple(simplified(member, width) for member in steps[0].nested))
    return Recipe(tuple(steps))


def cost(recipe: Recipe, size: Size) -> float:
    """Estimate the seconds of one fit. Plans use this and not the clock, so that they repeat."""
    return seconds(estimators(recipe), size)
