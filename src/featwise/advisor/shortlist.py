"""From facts and rules to a short, diverse list of recipes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from featwise.advisor.adapter import RecipeAdapter
from featwise.arrays import Array
from featwise.knowledge.forecast import Forecast
from featwise.knowledge.rule import Rule
from featwise.recipes.recipe import Recipe

_POINTS = 0.05
"""The merit, in points of the score, of one unit of a rule's weight × confidence."""
_MOST = 22
_FIXED_COST = 0.08
"""Even a free candidate has a price, in seconds: it is one more chance to pick a lucky one."""
_REDUCERS = ("none", "anova(k=20)", "mrmr(k=10)", "relieff(k=10)", "cfs", "pca", "par", "npar")
_RARE_SHARE = 0.1
_FUSION = "fusion > tree(leaf=5)"
_TEXT_RECIPES = ("text(chi2(k=1000)) > logistic", "text(lsi(k=200)) > svm")


@dataclass(frozen=True, eq=False)
class Prior:
    """What the knowledge says of a table: the facts' forecast, and the rules that fire."""

    facts: Forecast
    rules: Sequence[Rule]

    @staticmethod
    def of(facts: Forecast, rules: Sequence[Rule], measures: Mapping[str, float]) -> "Prior":
        return Prior(facts, [rule for rule in rules if rule.fires(measures)])

    @cached_property
    def forecast(self) -> Forecast:
        """The facts' forecast, with the recipes that the user's own rules prefer."""
        own = (r for rule in self.rules if rule.provenance == "user" for r in rule.prefer if r.classifies)
        return reduce(Forecast.including, own, self.facts)

    @property
    def steering(self) -> list[Rule]:
        """The rules that have a say. Given and induced ones add nothing to the facts, so they need a raised weight."""
        return [rule for rule in self.rules if rule.provenance == "user" or rule.weight > 1]

    def points(self, recipe: Recipe) -> float:
        """Return what the rules add to a recipe's merit."""
        return _POINTS * sum(rule.vote(recipe) for rule in self.steering)

    @property
    def merit(self) -> Array:
        return np.asarray(self.forecast.merit + [self.points(recipe) for recipe in self.forecast.recipes])

    def decisive(self, decide: Callable[["Prior"], object]) -> list[Rule]:
        """Return the rules without which ``decide`` would give another result."""
        if not (rules := self.steering):
            return []
        result = decide(self)
        return [r for r in rules if decide(replace(self, rules=[o for o in rules if o is not r])) != result]

    def banned(self, recipe: Recipe) -> bool:
        """Tell whether the user's own rules are against a recipe, or one of its members."""
        votes = sum(rule.vote(recipe) for rule in self.rules if rule.provenance == "user" and not rule.prefer)
        return votes < 0 or any(map(self.banned, recipe.steps[-1].nested))


def shortlist(prior: Prior, adapter: RecipeAdapter, seconds: float) -> dict[Recipe, str]:
    """Return recipes whose single fits take about ``seconds`` together, each with why it is there."""
    requirements, forecast, merit = adapter.requirements, prior.forecast, prior.merit
    usable = [
        i for i, r in enumerate(forecast.recipes) if requirements.allows(r) and not (r.steps[-1].nested or r.unsavable)
    ]
    usable.sort(key=lambda i: -merit[i])
    chosen: dict[Recipe, str] = {}

    def add(recipe: Recipe, why: str, always: bool = False) -> bool:
        fitted, spent = adapter(recipe), sum(map(adapter.cost, chosen))
        fits = always or (spent + adapter.cost(fitted) <= seconds and len(chosen) < _MOST)
        if not fits or fitted in chosen or prior.banned(recipe):
            return False
        chosen[fitted] = why
        return True

    plain = [forecast.recipes[i] for i in usable if len(forecast.recipes[i].steps) == 1]
    plain = plain or [Recipe((requirements.classifier,) if requirements.classifier else ())]
    # "No reduction" always runs: the most promising that is affordable, or else the cheapest.
    if not any(add(recipe, "no reduction") for recipe in plain):
        add(min(plain, key=lambda recipe: adapter.cost(adapter(recipe))), "no reduction", always=True)
    for rule in prior.rules:
        for pattern in rule.prefer if rule.provenance == "user" else ():
            whole = pattern if pattern.classifies else pattern + plain[0]
            # A vote's members could each keep to a limit on the columns, and still pass it together.
            if (
                requirements.allows(whole)
                and not whole.unsavable
                and not (requirements.max_features and whole.steps[-1].nested)
            ):
                add(whole, f"rule {rule.id}", always=True)
    for recipe in map(
        Recipe.parse, _TEXT_RECIPES if adapter.data.table.schema.text and not requirements.max_features else ()
    ):
        add(recipe if requirements.allows(recipe) else recipe.reducer + plain[0], "free text", always=True)

    # Each stored table lends its surprises to one imagined outcome. The next pick is the recipe that most raises
    # the best imagined score for its cost, so one that merely resembles an earlier pick is passed over.
    outcomes = merit + forecast.surprises
    best = np.max(
        [outcomes[:, i] for i in usable if adapter(forecast.recipes[i]) in chosen] or [outcomes.min(axis=1)], axis=0
    )
    prices = {i: _FIXED_COST + adapter.cost(adapter(forecast.recipes[i])) for i in usable}
    while prices:
        pick = max(prices, key=lambda i: forecast.likeness @ np.maximum(outcomes[:, i] - best, 0) / prices[i] ** 0.5)
        del prices[pick]
        if add(forecast.recipes[pick], "past experiments"):
            best = np.maximum(best, outcomes[:, pick])
    counts = adapter.data.class_counts
    if (
        len(counts) == 2
        and counts.min() < _RARE_SHARE * counts.sum()
        and requirements.allows(fusion := Recipe.parse(_FUSION))
    ):
        add(fusion, "a rare class", always=adapter.cost(adapter(fusion)) <= seconds / 4)
    if requirements.classifier is not None:
        for reducer in _REDUCERS:
            add(Recipe.parse(reducer) + plain[0], "a common reducer")
    # The user's candidates come on top, so that ours are the same with and without them.
    return chosen | {adapter(recipe): "your candidate" for recipe in requirements.candidates}
