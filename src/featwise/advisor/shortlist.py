"""From facts and rules to a short, diverse list of recipes."""

from collections.abc import Iterator, Sequence

import numpy as np

from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.prior import Prior
from featwise.recipes.recipe import Recipe

_MOST = 22
_FIXED_COST = 0.08
"""Even a free candidate has a price, in seconds: it is one more chance to pick a lucky one."""
_NEAR = 0.05
"""A recipe whose log loss is within this share of the best still helps a blend."""
_REDUCERS = ("none", "anova(k=20)", "mrmr(k=10)", "relieff(k=10)", "cfs", "pca", "par", "npar", "rfm")
_RARE_SHARE = 0.1
_FUSION = "fusion > tree(leaf=5)"
_TEXT_RECIPES = ("text(chi2(k=1000)) > logistic", "text(lsi(k=200)) > svm")


def promising(prior: Prior, adapter: RecipeAdapter, options: Sequence[int], taken: list[int]) -> Iterator[int]:
    """Yield the forecast's recipes at ``options`` in the order of what each may add to those ``taken``, for its cost.

    The caller appends to ``taken`` the ones that it accepts. Each stored table's forecast errors, added to this
    table's forecast, make one possible outcome. A recipe gains where it beats all that are taken in such an outcome, so
    one that merely resembles an earlier pick is passed over.
    """
    forecast = prior.forecast
    outcomes = prior.merit + forecast.errors
    left = np.array(options, np.intp)
    prices = np.array([_FIXED_COST + adapter.cost(adapter(forecast.recipes[i])) for i in options])
    worth = prior.shares[left] / np.sqrt(prices)
    while len(left):
        best = outcomes[:, taken].max(axis=1) if taken else outcomes.min(axis=1)
        gains = forecast.likeness @ np.maximum(outcomes[:, left] - best[:, None] + _NEAR, 0)
        pick = int((gains * worth).argmax())
        yield int(left[pick])
        left, worth = np.delete(left, pick), np.delete(worth, pick)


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
    taken = [i for i in usable if adapter(forecast.recipes[i]) in chosen]
    for pick in promising(prior, adapter, usable, taken):
        if add(forecast.recipes[pick], "past experiments"):
            taken.append(pick)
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
