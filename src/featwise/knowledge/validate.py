"""Trying rules on the real tables that did not produce them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from featwise.arrays import Array
from featwise.knowledge.base import Knowledge
from featwise.knowledge.rule import Rule
from featwise.recipes.recipe import Recipe

Folds = dict[Recipe, Array]
"""Each recipe's balanced accuracy on each of the same folds."""


def validate(knowledge: Knowledge) -> list[Rule]:
    """Return the rules with their wins and losses counted anew.

    A rule wins or loses on a table where its two sides differ by more than one standard error over the folds.
    """
    real = {table.fingerprint: table for table in knowledge.tables if not table.synthetic}
    facts = knowledge.facts[knowledge.facts["fingerprint"].isin(list(real)) & knowledge.facts["error"].isna()]
    runs: dict[str, list[Folds]] = defaultdict(list)
    for (key, *_), run in facts.groupby(["fingerprint", "protocol", "seed"]):
        pairs = zip(run["recipe"], run["folds"], strict=True)
        runs[key].append({Recipe.parse(text): np.array(folds.split(), float) for text, folds in pairs})
    judged = []
    for rule in knowledge.rules:
        own = {table.family for table in real.values() if table.name in rule.learned_from}
        cases = [real[key] for key in runs if real[key].family not in own and rule.applies(real[key].measures)]
        verdicts = [(table.name, _verdict(rule, runs[table.fingerprint])) for table in cases]
        won, lost = (tuple(sorted({name for name, verdict in verdicts if verdict == side})) for side in (1, -1))
        judged.append(replace(rule, won=won, lost=lost))
    return judged


def _verdict(rule: Rule, runs: list[Folds]) -> int:
    differences = np.concatenate([_differences(rule, run) for run in runs])
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2 or abs(differences.mean()) <= differences.std(ddof=1) / np.sqrt(len(differences)):
        return 0
    return int(np.sign(differences.mean()))


def _differences(rule: Rule, run: Folds) -> Array:
    """Return, per fold, the preferred side's mean score less the other's; like for like where they share classifiers.

    A side that the rule leaves open is every recipe that it does not name.
    """
    sides = {recipe: rule.side(recipe) for recipe in run}
    better = [recipe for recipe, side in sides.items() if side == (1 if rule.prefer else 0)]
    worse = [recipe for recipe, side in sides.items() if side == (-1 if rule.over else 0)]
    if not (better and worse):
        return np.empty(0)
    shared = sorted({r.steps[-1] for r in better} & {r.steps[-1] for r in worse}, key=str)
    pairs = [[[r for r in side if r.steps[-1] == last] for side in (better, worse)] for last in shared] or [
        [better, worse]
    ]
    means = np.array([[np.mean([run[r] for r in side], axis=0) for side in pair] for pair in pairs])
    return np.asarray((means[:, 0] - means[:, 1]).mean(axis=0))
