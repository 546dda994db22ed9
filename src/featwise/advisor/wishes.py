"""What the user asks of the advice, and how a recipe is fitted to that and to the table."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from featwise.evaluation.metrics import Metric
from featwise.methods.score.luck import levels_bring_luck
from featwise.recipes.recipe import Recipe, Step, defaults, make_step
from featwise.recipes.sizing import cost, simplified, working_width
from featwise.table import Labelled

PREFERENCES = ("accuracy", "small", "fast")
_SCREENED_WIDTH = 500
_SCREEN_FROM_SECONDS = 0.5
_DENSE_CELLS = 20_000_000
_TEXT_BRANCH = "text(lsi(k=50))"


@dataclass(frozen=True)
class Wishes:
    """``classifier`` is the step in which every recipe must end; unless ``pinned``, its parameters may be tuned.

    ``own`` is the estimator behind the step ``own``, and ``keep`` names the columns that every selector keeps.
    """

    metric: Metric
    prefer: str = "accuracy"
    max_features: int | None = None
    classifier: Step | None = None
    pinned: bool = False
    own: Any = None
    keep: tuple[str, ...] = ()

    def allows(self, recipe: Recipe) -> bool:
        return self.classifier is None or recipe.steps[-1].key == self.classifier.key

    def tunes_threshold(self, n_classes: int) -> bool:
        """Tell whether the metric has no natural decision threshold."""
        one_class = n_classes == 2 or self.metric.positive is not None
        return one_class and self.metric.name in ("f1", "mcc", "sensitivity", "specificity")

    def evens_classes(self, n_classes: int) -> bool:
        return self.metric.name in ("balanced_accuracy", "auc") or self.tunes_threshold(n_classes)


@dataclass(frozen=True, eq=False)
class Tailor:
    """Fits recipes to the wishes and to a table, of which a trial sees ``rows``, and the final fit ``all_rows``."""

    wishes: Wishes
    data: Labelled
    rows: int
    all_rows: int = 0
    _made: dict[Recipe, Recipe] = field(default_factory=dict)
    _costs: dict[Recipe, float] = field(default_factory=dict)

    @property
    def lead(self) -> Recipe:
        """The steps that turn dates and free text into features."""
        schema = self.data.table.schema
        return Recipe.parse(" > ".join(["none", *["dates"] * bool(schema.dates), *[_TEXT_BRANCH] * bool(schema.text)]))

    def __call__(self, recipe: Recipe) -> Recipe:
        if recipe not in self._made:
            self._made[recipe] = self._adjusted(self._fit(recipe))
        return self._made[recipe]

    def cost(self, recipe: Recipe) -> float:
        if recipe not in self._costs:
            self._costs[recipe] = cost(recipe, self.rows, working_width(self.data.table), self.data.n_classes)
        return self._costs[recipe]

    def _fit(self, recipe: Recipe) -> Recipe:
        *steps, last = recipe.steps
        if last.key == "vote":
            return Recipe((replace(last, nested=tuple(map(self, last.nested))),))
        wishes, width = self.wishes, self.data.table.schema.width
        body = Recipe((*steps, self._classifier(last)))
        lead = Recipe() if any(step.key == "text" for step in steps) else self.lead
        if wishes.max_features is not None and width > wishes.max_features:
            body = self._limited(body, wishes.max_features)
            if lead.steps:  # Only a selection ahead of them limits the input columns.
                return self._keeping(Recipe(body.steps[:1])) + lead + Recipe(body.steps[1:])
        if self._needs_screen(body):
            body = Recipe.parse(f"anova(k={self._screened_width(body)})") + body
        return lead + self._keeping(body if lead.steps else simplified(body, width))

    def _adjusted(self, recipe: Recipe) -> Recipe:
        """Let the selectors that count information allow for luck, where a column has many levels."""
        for i, step in enumerate(recipe.steps if self._has_many_levels else ()):
            if "adjusted" in defaults(step.key):
                recipe = recipe.with_step(i, step.with_parameters(adjusted=True))
        return recipe

    @cached_property
    def _has_many_levels(self) -> bool:
        return levels_bring_luck(self.data)

    def _classifier(self, step: Step) -> Step:
        wishes = self.wishes
        if wishes.classifier is not None and wishes.pinned:
            return wishes.classifier
        if "balanced" in defaults(step.key) and not wishes.evens_classes(self.data.n_classes):
            return step.with_parameters(balanced=False)
        return step

    def _limited(self, recipe: Recipe, most: int) -> Recipe:
        first = recipe.steps[0]
        if not first.selects:
            return Recipe((make_step("mrmr", {"k": most}),)) + recipe
        return recipe.with_step(0, first.with_parameters(k=min(first.count, most) if first.count else [1, most]))

    def _keeping(self, recipe: Recipe) -> Recipe:
        keep = list(self.wishes.keep)
        for i, step in enumerate(recipe.steps if keep else ()):
            if not step.selects:
                break
            count = {"k": max(step.count, len(keep))} if step.count else {}
            recipe = recipe.with_step(i, step.with_parameters(keep=keep, **count))
        return recipe

    def _screened_width(self, recipe: Recipe) -> int:
        """A tall sparse table keeps fewer columns for a recipe that makes it dense."""
        if self.data.table.is_sparse and not all(step.entry.sparse for step in recipe.steps):
            return min(_SCREENED_WIDTH, max(50, _DENSE_CELLS // 4 // max(self.rows, self.all_rows)))
        return _SCREENED_WIDTH

    def _needs_screen(self, recipe: Recipe) -> bool:
        table, first = self.data.table, recipe.steps[0]
        if table.schema.width <= 2 * _SCREENED_WIDTH or first.key == "anova":
            return False
        if table.is_sparse and self.rows * table.schema.width > _DENSE_CELLS:
            # Trees accept a sparse table, but their time follows its width and not its filled cells.
            return not first.entry.sparse or first.key in ("tree", "forest", "boosting")
        # A screen looks at one column at a time, and would lose what the Relief family is there to find.
        return self.cost(recipe) > _SCREEN_FROM_SECONDS * (4 if first.key in ("relieff", "turf") else 1)
