"""Rules from facts: a decision tree from a table's measures to its best recipe."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.knowledge.base import Knowledge
from featwise.knowledge.rule import Condition, Rule
from featwise.methods.cost import Size
from featwise.recipes.recipe import Recipe
from featwise.recipes.sizing import cost

MAX_DEPTH = 4
MIN_LEAF = 10
_WORST_LAG = 0.1


def induce(
    knowledge: Knowledge, *, real: bool = False, local: bool = False, classifier: str | None = None
) -> list[Rule]:
    """Return a rule for each leaf of the tree in which some recipe beats the one that is best overall.

    The tree learns from the generated tables, or with ``real`` from the real ones. With ``local`` it may test the
    measures of local regions too. With ``classifier`` only the recipes that end in it compete.
    """
    results = knowledge.outcome("balanced_accuracy")
    singles = [
        text for text in results if not (last := Recipe.parse(text).steps[-1]).nested and classifier in (None, last.key)
    ]
    of_kind = np.array([table.synthetic != real for table in knowledge.tables], bool)
    chosen = (results[singles].count(axis=1) >= 2).to_numpy() & of_kind
    tables = [table for table, used in zip(knowledge.tables, chosen, strict=True) if used]
    if len(tables) < 2 * MIN_LEAF:
        kind = "real" if real else "generated"
        raise InputError(
            f"Rules need results on {2 * MIN_LEAF} {kind} tables, and there are {len(tables)}. Run the lab on more."
        )
    results = results.loc[chosen, singles].dropna(axis=1, thresh=len(tables) // 2)
    recipes = [Recipe.parse(text) for text in results]
    lags = results.sub(results.max(axis=1), axis=0).fillna(-_WORST_LAG).clip(lower=-_WORST_LAG).to_numpy()
    measures = pd.DataFrame([table.measures for table in tables]).dropna(axis=1, thresh=int(0.9 * len(tables)))
    measures = measures[[name for name in measures if local or not name.startswith("local_")]]

    # Splitting on the lags of the better recipes, not on the winner's name, lets a near miss count as one.
    contenders = np.argsort(-(lags > -0.01).mean(axis=0), kind="stable")[:20]
    targets = lags[:, contenders] - lags[:, contenders].mean(axis=1, keepdims=True)
    tree = DecisionTreeRegressor(max_depth=MAX_DEPTH, min_samples_leaf=MIN_LEAF, random_state=0)
    tree.fit(measures.fillna(measures.median()).to_numpy(), targets)
    usual = _simplest_of_best(lags, recipes)
    rules = []
    for conditions in _paths(tree.tree_, list(measures)):
        inside = np.array([all(condition.holds(table.measures) for condition in conditions) for table in tables])
        if inside.sum() >= MIN_LEAF:
            best = _simplest_of_best(lags[inside], recipes)
            gains = lags[inside, best] - lags[inside, usual]
            if gains.mean() > _standard_error(gains):
                names = [table.name for table, used in zip(tables, inside, strict=True) if used]
                rules.append(
                    _rule(
                        conditions,
                        recipes[best],
                        recipes[usual],
                        gains,
                        names,
                        [t.name for t in tables] if real else [],
                    )
                )
    return rules


def _rule(
    when: tuple[Condition, ...], best: Recipe, usual: Recipe, gains: Array, names: list[str], real: list[str]
) -> Rule:
    kind = "real" if real else "generated"
    return Rule(
        id="learned-" + hashlib.blake2b(f"{when} {best} {usual}".encode(), digest_size=3).hexdigest(),
        when=when,
        prefer=(best,),
        over=(usual,),
        why=f"On {len(names)} such {kind} tables it was ahead by {gains.mean():.3f} in balanced accuracy.",
        provenance="real experiment" if real else "synthetic experiment",
        source="Facts of " + ", ".join(names),
        belief="hypothesis" if real else "supported",
        weight=1.0,
        learned_from=tuple(real),
    )


def _simplest_of_best(lags: Array, recipes: Sequence[Recipe]) -> int:
    """Return the recipe with the fewest steps, then the least cost, among those within a standard error of the best."""
    behind = lags[:, [lags.mean(axis=0).argmax()]] - lags
    close = np.flatnonzero(behind.mean(axis=0) <= _standard_error(behind))
    return int(min(close.tolist(), key=lambda i: (len(recipes[i].steps), cost(recipes[i], Size(1000, 30)))))


def _standard_error(values: Array) -> Any:
    return values.std(axis=0, ddof=1) / np.sqrt(len(values))


def _paths(
    tree: Any, names: list[str], node: int = 0, above: tuple[Condition, ...] = ()
) -> Iterator[tuple[Condition, ...]]:
    if tree.children_left[node] < 0:
        yield above
        return
    name, bound = names[tree.feature[node]], float(f"{tree.threshold[node]:.3g}")
    for test, child in (("<=", tree.children_left[node]), (">", tree.children_right[node])):
        others = tuple(condition for condition in above if (condition.measure, condition.test) != (name, test))
        yield from _paths(tree, names, child, (*others, Condition(name, test, bound)))
