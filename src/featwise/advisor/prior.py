"""What the knowledge expects of each recipe on a table, before any row is seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from featwise.arrays import Array
from featwise.knowledge.forecast import Forecast
from featwise.knowledge.rule import Rule
from featwise.recipes.recipe import Recipe

_POINTS = 0.15
"""By what share one unit of a rule's weight × confidence lowers a recipe's predicted log loss."""
_VERIFIED_POINTS = 0.005
"""The same for a shipped rule, which mostly repeats what the facts say."""
_SHARE_PER_POINT = 5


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
        """The rules that have a say: the user's, those that were given more weight, and the verified ones."""
        return [rule for rule in self.rules if _is_raised(rule) or rule.status == "verified"]

    @cached_property
    def points(self) -> Array:
        """What the rules add to each recipe's merit."""
        rules = [(rule, _POINTS if _is_raised(rule) else _VERIFIED_POINTS) for rule in self.steering]
        return np.array([sum(points * rule.vote(recipe) for rule, points in rules) for recipe in self.forecast.recipes])

    @property
    def merit(self) -> Array:
        return np.asarray(self.forecast.merit + self.points)

    @property
    def shares(self) -> Array:
        """Each recipe's expected share in a blend, where 1 is an equal one."""
        return np.asarray(self.forecast.shares * np.exp(np.clip(_SHARE_PER_POINT * self.points, -3, 3)))

    def is_users_choice(self, position: int) -> bool:
        """Tell whether a rule of the user's, or one that they raised, speaks for a recipe."""
        return any(rule.vote(self.forecast.recipes[position]) > 0 for rule in self.rules if _is_raised(rule))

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


def _is_raised(rule: Rule) -> bool:
    return rule.provenance == "user" or rule.weight > 1
