"""The shipped knowledge and the user's own, as one."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featwise.atomic import replacing
from featwise.errors import InputError, unknown
from featwise.knowledge.facts import OUTCOMES, Fact, Profiled
from featwise.knowledge.rule import Rule, rules_from_text, rules_to_text
from featwise.knowledge.store import Store
from featwise.recipes.recipe import Recipe

SHIPPED = Path(__file__).parent / "shipped"
_ALIKE = {"features": 0, "classes": 0, "minority_share": 0.02, "correlation": 0.03}
_FACT_COLUMNS = ["fingerprint", "recipe", "protocol", "seed", "revisions", *OUTCOMES, "folds", "error"]


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Tables, the facts about them (a pandas frame with a column per outcome), and rules."""

    tables: tuple[Profiled, ...]
    facts: Any
    rules: tuple[Rule, ...]

    @staticmethod
    def open(path: str | os.PathLike[str] | None = None) -> "Knowledge":
        """Return the shipped knowledge with that of the user's file on top. Facts of outdated methods are left out."""
        return shipped().joined(Store(path))

    def joined(self, store: Store) -> "Knowledge":
        tables = {table.fingerprint: table for table in (*self.tables, *store.tables())}
        rules = {**{rule.id: rule for rule in self.rules}, **store.rules()}
        facts = self.facts
        if len(own := _current(_frame(store.facts()))):
            facts = pd.concat([facts, own]).drop_duplicates(_FACT_COLUMNS[:4], keep="last") if len(facts) else own
        return Knowledge(tuple(tables.values()), facts, tuple(rule for rule in rules.values() if rule))

    def without(self, families: Collection[str]) -> "Knowledge":
        """Return the knowledge as it would be had it never met the tables of these families."""
        gone = {table.name for table in self.tables if table.family in families}
        tables = tuple(table for table in self.tables if table.family not in families)
        facts = self.facts[self.facts["fingerprint"].isin([table.fingerprint for table in tables])]
        return Knowledge(tables, facts, tuple(r.without(gone) for r in self.rules if gone.isdisjoint(r.learned_from)))

    def families_with(self, signature: str, measures: Mapping[str, float]) -> set[str]:
        """Return the families that hold a real table with these column names or, under others, with this profile."""

        def same(stored: Mapping[str, float]) -> bool:
            return not any(abs(stored.get(name, np.inf) - measures[name]) > gap for name, gap in _ALIKE.items())

        return {t.family for t in self.tables if not t.synthetic and (t.signature == signature or same(t.measures))}

    def outcome(self, name: str) -> Any:
        """Return one outcome as a frame of tables × recipes, with NaN where there is no result."""
        means = self.facts.groupby(["fingerprint", "recipe"], sort=False)[name].mean().unstack()
        return means.reindex([table.fingerprint for table in self.tables]).astype(float)

    def rule(self, name: str) -> Rule:
        rules = {rule.id: rule for rule in self.rules}
        if name not in rules:
            raise unknown("rule", name, rules)
        return rules[name]

    def write(self, folder: Path) -> None:
        """Write the knowledge in the form in which it is shipped."""
        with replacing(folder / "tables.jsonl") as path:
            rounded = (
                {**asdict(t), "measures": {k: float(f"{v:.4g}") for k, v in t.measures.items()}} for t in self.tables
            )
            path.write_text("".join(json.dumps(table) + "\n" for table in rounded), "utf-8")
        with replacing(folder / "facts.csv.gz") as path, path.open("wb") as file:
            compression = {"method": "gzip", "mtime": 0, "filename": ""}
            self.facts.to_csv(file, index=False, float_format="%.4g", compression=compression)
        with replacing(folder / "rules.toml") as path:
            path.write_text(rules_to_text(self.rules), "utf-8")


def empty(rules: Iterable[Rule] = ()) -> Knowledge:
    return Knowledge((), _frame([]), tuple(rules))


@cache
def shipped() -> Knowledge:
    tables = [Profiled(**json.loads(line)) for line in (SHIPPED / "tables.jsonl").read_text("utf-8").splitlines()]
    facts = pd.read_csv(SHIPPED / "facts.csv.gz", dtype={"fingerprint": str, "folds": str, "error": str})
    return Knowledge(tuple(tables), _current(facts), tuple(rules_from_text((SHIPPED / "rules.toml").read_bytes())))


def _frame(facts: Iterable[Fact]) -> Any:
    rows = [{**vars(fact), **fact.outcomes, "folds": " ".join(f"{x:.4f}" for x in fact.folds)} for fact in facts]
    return pd.DataFrame(rows, columns=_FACT_COLUMNS)


def _current(facts: Any) -> Any:
    def revisions(text: str) -> str | None:
        try:
            return Recipe.parse(text).revisions
        except InputError:  # It names a method that this release lacks.
            return None

    return facts[
        facts["revisions"] == facts["recipe"].map({text: revisions(text) for text in facts["recipe"].unique()})
    ]
