"""From facts and rules to a short list of recipes."""

from collections.abc import Sequence

import numpy as np

from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.prior import Prior
from featwise.recipes.recipe import Recipe

_MOST = 24
_FIXED_COST = 0.08
"""Even a free candidate has a price, in seconds: it is one more chance to pick a lucky one."""
_WORTH_OF_MERIT = 4
_REDUCERS = ("none", "anova(k=20)", "mrmr(k=10)", "relieff(k=10)", "cfs", "pca", "par", "npar", "rfm")
_RARE_SHARE = 0.1
_FUSION = "fusion > tree(leaf=5)"
_TEXT_RECIPES = ("text(chi2(k=1000)) > logistic", "text(lsi(k=200)) > svm")


def by_promise(prior: Prior, adapter: RecipeAdapter, options: Sequence[int]) -> list[int]:
    """Order the forecast's recipes at ``options`` by their expected share in a blend and merit, for their cost."""
    prices = np.array([_FIXED_COST + adapter.cost(adapter(prior.forecast.recipes[i])) for i in options])
    worth = (prior.shares * np.exp(_WORTH_OF_MERIT * prior.merit))[list(options)] / np.sqrt(prices)
    return [options[i] for i in np.argsort(-worth, kind="stable")]


def shortlist(prior: Prior, adapter: RecipeAdapter, seconds: float) -> dict[Recipe, str]:
    """Return recipes whose single fits take about ``seconds`` together, each with why it is there."""
    requirements, forecast, merit = adapter.requirements, prior.forecast, prior.merit
    usable = [
        i for i, r in enumerate(forecast.recipes) if requirements.allows(r) and not (r.steps[-1].nested or r.unsavable)
    ]
    usable.sort(key=lambda i: -merit[i])
    chosen: dict[Recipe, str] = {}
    most = _MOST if requirements.classifier is None else 2 * _MOST

    def add(recipe: Recipe, why: str, always: bool = False) -> bool:
        fitted, spent = adapter(recipe), sum(map(adapter.cost, chosen))
        fits = always or (spent + adapter.cost(fitted) <= seconds and len(chosen) < most)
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
    for i in by_promise(prior, adapter, usable):
        add(forecast.recipes[i], "past experiments")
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
    if requirements.classifier is not None and not requirements.pinned:
        for recipe in [forecast.recipes[i] for i in usable[:2]] or plain:
            last = recipe.steps[-1]
            for name, value in ((name, value) for name, values in last.entry.grid.items() for value in values):
                add(recipe.with_step(-1, last.with_parameters(**{name: value})), "another parameter")
    # The user's candidates come on top, so that ours are the same with and without them.
    return chosen | {adapter(recipe): "your candidate" for recipe in requirements.candidates}
