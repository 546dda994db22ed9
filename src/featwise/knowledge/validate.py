"""Trying rules on the real tables that did not produce them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.knowledge.base import Knowledge
from featwise.knowledge.facts import Profiled
from featwise.knowledge.rule import Rule
from featwise.recipes.recipe import Recipe, Step

_ROUNDING = 1e-9


def validate(knowledge: Knowledge) -> list[Rule]:
    """Return the rules with their wins and losses counted anew, on the real tables of other families."""
    real = [table for table in knowledge.tables if not table.synthetic]
    scores, judged = FoldScores(knowledge, real), []
    for rule in knowledge.rules:
        own = {table.family for table in real if table.name in rule.learned_from}
        verdicts = zip(real, scores.verdicts(rule), strict=True)
        cases = [(t.name, verdict) for t, verdict in verdicts if t.family not in own and rule.applies(t.measures)]
        won, lost = (tuple(sorted({name for name, verdict in cases if verdict == side})) for side in (1, -1))
        judged.append(replace(rule, won=won, lost=lost))
    return judged


class FoldScores:
    """The balanced accuracy of each of ``recipes`` on each fold of some tables."""

    def __init__(self, knowledge: Knowledge, tables: Sequence[Profiled]) -> None:
        self._keys = [table.fingerprint for table in tables]
        facts = knowledge.facts[knowledge.facts["fingerprint"].isin(self._keys) & knowledge.facts["error"].isna()]
        folds = facts.set_index(["fingerprint", "protocol", "seed", "recipe"])["folds"].map(str.split).explode()
        numbers = folds.groupby(level=folds.index.names).cumcount().rename("fold")
        self._scores = folds.astype(float).to_frame().set_index(numbers, append=True)["folds"].unstack("recipe")
        self.recipes = [Recipe.parse(text) for text in self._scores]

    def verdicts(self, rule: Rule) -> Array:
        """Return 1 for each table where the preferred side leads, -1 where it trails, and NaN without results.

        It is 0 unless the two differ by more than one standard error over the folds. The conditions play no part.
        """
        by_table = self._differences(rule).groupby(level="fingerprint")
        lead, error = by_table.mean(), by_table.sem()
        verdicts = np.sign(lead) * (lead.abs() > error + _ROUNDING)
        return np.asarray(verdicts.where(error.notna()).reindex(self._keys), float)

    def shared_classifiers(self, rule: Rule) -> list[Step]:
        """Return the classifiers in which recipes on both sides of a rule end."""
        better, worse = ({self.recipes[i].steps[-1] for i in side} for side in self._sides(rule))
        return sorted(better & worse, key=str)

    def _sides(self, rule: Rule) -> list[list[int]]:
        """A side that the rule leaves open is every recipe that it does not name."""
        sides = [rule.side(recipe) for recipe in self.recipes]
        marks = (1 if rule.prefer else 0), (-1 if rule.over else 0)
        return [[i for i, side in enumerate(sides) if side == mark] for mark in marks]

    def _differences(self, rule: Rule) -> Any:
        """Return each fold's mean score on one side less the other's; like for like where they share classifiers."""

        def lead(better: list[int], worse: list[int]) -> Any:
            return self._scores.iloc[:, better].mean(axis=1) - self._scores.iloc[:, worse].mean(axis=1)

        sides = self._sides(rule)
        alike = [
            lead(*([i for i in side if self.recipes[i].steps[-1] == last] for side in sides))
            for last in self.shared_classifiers(rule)
        ]
        return pd.concat(alike, axis=1).mean(axis=1).fillna(lead(*sides)) if alike else lead(*sides)
