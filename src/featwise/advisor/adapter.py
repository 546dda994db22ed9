"""Adapting a stored recipe to the requirements and to the table at hand."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from featwise.advisor.requirements import Requirements
from featwise.errors import InputError
from featwise.methods.cost import Size
from featwise.methods.external import names_columns
from featwise.methods.score.luck import levels_bring_luck
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe, Step, make_step
from featwise.recipes.sizing import cost, simplified
from featwise.table import Labelled

_SCREENED_WIDTH = 500
_SCREEN_FROM_SECONDS = 0.5
_DENSE_CELLS = 20_000_000
_SCREEN = make_step("anova", {})
_DATES, _TEXT = Recipe.parse("dates > text(lsi(k=50))").steps


@dataclass(frozen=True, eq=False)
class RecipeAdapter:
    """Adapts recipes to a table, of which a trial sees ``rows``, and the final fit ``all_rows``."""

    requirements: Requirements
    data: Labelled
    rows: int
    all_rows: int = 0
    _made: dict[Recipe, Recipe] = field(default_factory=dict)
    _costs: dict[Recipe, float] = field(default_factory=dict)

    @cached_property
    def size(self) -> Size:
        return replace(Size.of(self.data), rows=self.rows)

    @property
    def lead(self) -> Recipe:
        """The steps that turn dates and free text into features."""
        schema = self.data.table.schema
        return Recipe(tuple(step for step, columns in ((_DATES, schema.dates), (_TEXT, schema.text)) if columns))

    def __call__(self, recipe: Recipe) -> Recipe:
        if recipe not in self._made:
            self._made[recipe] = self._adjusted(self._fit(recipe))
        return self._made[recipe]

    def cost(self, recipe: Recipe) -> float:
        if recipe not in self._costs:
            self._costs[recipe] = cost(recipe, self.size)
        return self._costs[recipe]

    def _fit(self, recipe: Recipe) -> Recipe:
        *steps, last = recipe.steps
        if not steps and last.entry.nested == "estimators":
            return Recipe((replace(last, nested=tuple(map(self, last.nested))),))
        requirements, width = self.requirements, self.data.table.schema.width
        body = Recipe((*steps, self._classifier(last)))
        if last.entry.prototype is not None and names_columns(last.entry.prototype) and not requirements.max_features:
            return body
        lead = Recipe() if any(step.key == _TEXT.key for step in steps) else self.lead
        if requirements.max_features is not None and width > requirements.max_features:
            body = self._limited(body, requirements.max_features)
            if lead.steps:  # Only a selection ahead of them limits the input columns.
                return self._keeping(Recipe(body.steps[:1])) + lead + Recipe(body.steps[1:])
        if self._needs_screen(body):
            body = Recipe((_SCREEN.with_parameters(k=self._screened_width(body)),)) + body
        return lead + self._keeping(body if lead.steps else simplified(body, width))

    def _adjusted(self, recipe: Recipe) -> Recipe:
        """Let the selectors that count information allow for luck, where a column has many levels."""
        for i, step in enumerate(recipe.steps if self._has_many_levels else ()):
            if "adjusted" in step.entry.defaults:
                recipe = recipe.with_step(i, step.with_parameters(adjusted=True))
        return recipe

    @cached_property
    def _has_many_levels(self) -> bool:
        return levels_bring_luck(self.data)

    def _classifier(self, step: Step) -> Step:
        requirements = self.requirements
        if requirements.classifier is not None and requirements.pinned:
            return requirements.classifier
        if step.entry.prototype is None and "balanced" in step.entry.defaults and requirements.metric.wants_likeliest:
            return step.with_parameters(balanced=False)
        return step

    def _limited(self, recipe: Recipe, most: int) -> Recipe:
        first = recipe.steps[0]
        if not first.selects:
            return Recipe((make_step("mrmr", {"k": most}),)) + recipe
        return recipe.with_step(0, first.with_parameters(k=min(first.count, most) if first.count else [1, most]))

    def _keeping(self, recipe: Recipe) -> Recipe:
        keep = list(self.requirements.keep)
        for i, step in enumerate(recipe.steps if keep else ()):
            if step.entry.role == "select" and not step.selects:
                raise InputError(f"{step.key} cannot be told to keep a column. Leave out one of the two.")
            if not step.selects:
                break
            count = {"k": max(step.count, len(keep))} if step.count else {}
            recipe = recipe.with_step(i, step.with_parameters(keep=keep, **count))
        return recipe

    def _screened_width(self, recipe: Recipe) -> int:
        """A tall sparse table keeps fewer columns for a recipe that makes it dense."""
        if self.data.table.is_sparse and not all(step.entry.method.keeps_sparse for step in recipe.steps):
            return min(_SCREENED_WIDTH, max(50, _DENSE_CELLS // 4 // max(self.rows, self.all_rows)))
        return _SCREENED_WIDTH

    def _needs_screen(self, recipe: Recipe) -> bool:
        table, first = self.data.table, recipe.steps[0]
        if table.schema.width <= 2 * _SCREENED_WIDTH or first.key == _SCREEN.key:
            return False
        if table.is_sparse and self.rows * table.schema.width > _DENSE_CELLS:
            # Trees accept a sparse table, but their time follows its width and not its filled cells.
            return not first.entry.method.keeps_sparse or estimators(recipe)[0].may_hang(self.size)
        # A screen looks at one column at a time, and would lose what the Relief family is there to find.
        return self.cost(recipe) > _SCREEN_FROM_SECONDS * (4 if first.entry.method.finds_interactions else 1)
