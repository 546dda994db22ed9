"""What a recipe amounts to, and costs, on a table of a given size."""

from dataclasses import replace

from featwise.recipes.recipe import Recipe, Step
from featwise.table import Table


def simplified(recipe: Recipe, width: int) -> Recipe:
    """Leave out the leading selections that would keep every one of ``width`` columns."""
    steps = list(recipe.steps)
    while steps and steps[0].selects and (steps[0].count or 0) >= width:
        del steps[0]
    if steps and steps[0].entry.role == "classify":
        steps[0] = replace(steps[0], nested=tuple(simplified(member, width) for member in steps[0].nested))
    return Recipe(tuple(steps))


def cost(recipe: Recipe, rows: float, width: float, n_classes: float) -> float:
    """Estimate the seconds of one fit. Plans use this and not the clock, so that they repeat."""
    total = 0.0
    for step in recipe.steps:
        total += step.entry.cost(rows, width, n_classes) * _effort(step)
        if step.entry.role == "classify":
            total += sum(cost(member, rows, width, n_classes) for member in step.nested)
        width = _width_after(step, rows, width)
    return total


def _effort(step: Step) -> float:
    """Return the cost relative to the method's defaults, for the parameters that change it most."""
    settings = step.parameters
    if step.key == "forest":
        return float(settings.get("trees", 100) / 100 * (3 if settings.get("share") else 1))
    if step.key == "boosting":
        return float(settings.get("rounds", 100) / 100 * (settings.get("leaves", 16) / 16) ** 0.6)
    return 1.0


def _width_after(step: Step, rows: float, width: float) -> float:
    if step.count:
        return min(width, step.count)
    if step.entry.role == "extract":
        return min(width, rows)
    return max(min(width, 20), width / 4) if step.selects else width


def working_width(table: Table) -> float:
    """Return about how many numbers a row comes to."""
    if table.is_sparse:
        return float(min(table.schema.width, 10 * table.values.nnz / len(table) + 1))
    return float(table.schema.width + (table.schema.levels - 2).clip(0, 100).sum())
