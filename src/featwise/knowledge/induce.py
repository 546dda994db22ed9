"""Rules from facts: the bounds on a table's measures within which one reducer or classifier beats another."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.errors import InputError, listed
from featwise.knowledge.base import Knowledge
from featwise.knowledge.facts import Profiled
from featwise.knowledge.rule import INDUCED, Condition, Rule
from featwise.knowledge.validate import FoldScores
from featwise.measures.vocabulary import MEASURES
from featwise.recipes.recipe import Recipe

MIN_TABLES = 10
"""How many tables must lie within a bound, and how many beyond it."""
MOST_RULES = 10
"""How many rules one set of tables may give."""
_MOST_MENTIONS = 2
_CLEAR = 0.85
"""The share of the decided tables on which a side must win."""
_LEAST_CONTRAST = 3.5
"""In standard errors. It is high because hundreds of bounds are tried on each comparison."""


def induce(knowledge: Knowledge, *, real: bool = False, local: bool = False) -> list[Rule]:
    """Return rules from the generated tables, or with ``real`` from each half of the real ones.

    Each half's rules can then be validated on the other. With ``local`` they may bound the measures of regions too.
    """
    sets = learning_sets(knowledge, real)
    if not sets:
        kind = "real tables in one half of the families" if real else "generated tables"
        raise InputError(f"Rules need results on {2 * MIN_TABLES} {kind}, and there are fewer. Run the lab on more.")
    return [rule for name, tables in sets.items() for rule in _rules(knowledge, name, tables, local)]


def learning_sets(knowledge: Knowledge, real: bool) -> dict[str, list[Profiled]]:
    """Return by name the sets of tables that are large enough to learn from."""
    counts = knowledge.outcome("balanced_accuracy").count(axis=1)
    sets: dict[str, list[Profiled]] = {}
    for table, count in zip(knowledge.tables, counts, strict=True):
        if count >= 2 and table.synthetic != real:
            # By a hash, a family stays in its half whatever other tables come.
            half = "ab"[hashlib.blake2b(table.family.encode()).digest()[0] % 2]
            sets.setdefault(f"real-{half}" if real else "generated", []).append(table)
    return {name: sets[name] for name in sorted(sets) if len(sets[name]) >= 2 * MIN_TABLES}


@dataclass(frozen=True, eq=False)
class _Region:
    """The tables ``inside`` some bounds. Their verdicts lead those of the others by ``contrast`` standard errors."""

    when: tuple[Condition, ...]
    inside: Array
    contrast: float


def _rules(knowledge: Knowledge, name: str, tables: list[Profiled], local: bool) -> list[Rule]:
    """Return the rules with the sharpest contrasts, such that no reducer or classifier is in many of them."""
    scores, bounds = FoldScores(knowledge, tables), _Bounds(tables, local)
    found = []
    for comparison in _comparisons(scores):
        verdicts = scores.verdicts(comparison)
        if region := bounds.winning_region(verdicts):
            rule = _rule(comparison, region, verdicts, name, tables)
            found.append((region.contrast, rule))
    rules: list[Rule] = []
    for _, rule in sorted(found, key=lambda pair: -round(pair[0], 6)):
        mentions = Counter(side for other in rules for side in other.prefer + other.over)
        mirrored = any((other.over, other.prefer) == (rule.prefer, rule.over) for other in rules)
        if not mirrored and all(mentions[side] < _MOST_MENTIONS for side in rule.prefer + rule.over):
            rules.append(rule)
    return rules[:MOST_RULES]


def _comparisons(scores: FoldScores) -> Iterator[Rule]:
    """Yield a rule without conditions for each pair of reducers that share a classifier, and of plain classifiers."""
    recipes = sorted((r for r in scores.recipes if not r.steps[-1].nested), key=lambda r: (len(str(r)), str(r)))
    keys = sorted({step.key for recipe in recipes for step in recipe.steps[:-1] if not step.nested})
    for better, worse in permutations(map(Recipe.parse, ["none", *keys]), 2):
        rule = Rule("comparison", prefer=(better,), over=(worse,))
        if shared := sorted({last.key for last in scores.shared_classifiers(rule)}):
            yield replace(rule, why=f"It was compared before {listed(shared)}.")
    # Of a classifier's settings, the shortest to write stands for all.
    plain = {recipe.steps[0].key: recipe for recipe in reversed(recipes) if len(recipe.steps) == 1}
    for better, worse in permutations(plain.values(), 2):
        yield Rule("comparison", prefer=(better,), over=(worse,))


class _Bounds:
    """Bounds at the deciles of each measure, to two digits, and the tables that satisfy each."""

    def __init__(self, tables: Sequence[Profiled], local: bool) -> None:
        profiles = pd.DataFrame([table.measures for table in tables]).dropna(axis=1, thresh=int(0.9 * len(tables)))
        self._conditions = [
            Condition(name, test, value)
            for name, measure in MEASURES.items()
            if name in profiles and (local or measure.kind != "local")
            for value in sorted({float(f"{x:.2g}") for x in profiles[name].quantile(np.arange(1, 10) / 10)})
            for test in ("<=", ">")
            if np.isfinite(value)
        ]
        self._holds = np.array([[bound.holds(table.measures) for table in tables] for bound in self._conditions])

    def winning_region(self, verdicts: Array) -> _Region | None:
        """Return where the verdicts are clear wins, while elsewhere they are not. A second bound is the last resort."""
        everywhere = _Region((), np.isfinite(verdicts), np.inf)
        if region := self._narrowed(everywhere, verdicts, _CLEAR):
            return region
        first = self._narrowed(everywhere, verdicts, 0)
        return first and self._narrowed(first, verdicts, _CLEAR)

    def _narrowed(self, region: _Region, verdicts: Array, share: float) -> _Region | None:
        """Add the bound of most contrast that has this share of wins inside, and no more wins than losses outside."""
        verdicts, holds = verdicts[region.inside], self._holds[:, region.inside]
        if len(verdicts) < 2 * MIN_TABLES or not verdicts.std():
            return None
        inside, wins, losses = holds.sum(axis=1), holds[:, verdicts > 0].sum(axis=1), holds[:, verdicts < 0].sum(axis=1)
        outside = len(verdicts) - inside
        # The standard error of the sum inside, had the verdicts been dealt to the tables at random.
        errors = verdicts.std(ddof=1) * np.sqrt(np.maximum(inside * outside, 1) / len(verdicts))
        contrasts = (wins - losses - inside * verdicts.mean()) / errors
        contrasts *= (
            (np.minimum(wins, outside) >= MIN_TABLES)
            & (wins >= share * (wins + losses))
            & (verdicts.sum() <= wins - losses)
        )
        best = int(contrasts.argmax())
        if contrasts[best] < _LEAST_CONTRAST:
            return None
        bound = self._conditions[best]
        when = (*(other for other in region.when if (other.measure, other.test) != (bound.measure, bound.test)), bound)
        return _Region(when, region.inside & self._holds[best], min(region.contrast, float(contrasts[best])))


def _rule(comparison: Rule, region: _Region, verdicts: Array, name: str, tables: list[Profiled]) -> Rule:
    real = not tables[0].synthetic
    kind = "real" if real else "generated"
    within, beyond = (
        f"won on {(part > 0).sum()} and lost on {(part < 0).sum()}"
        for part in (verdicts[region.inside], verdicts[~region.inside])
    )
    rule = replace(comparison, when=region.when)
    return replace(
        rule,
        id="learned-" + hashlib.blake2b(f"{name} {rule.statement}".encode(), digest_size=3).hexdigest(),
        why=f"Of such {kind} tables it {within}; of the others it {beyond}. {comparison.why}".strip(),
        provenance=INDUCED[kind],
        source=f"Facts of {len(tables)} {kind} tables",
        belief="hypothesis",
        weight=1.0,
        learned_from=tuple(sorted({table.name for table in tables})) if real else (),
    )
