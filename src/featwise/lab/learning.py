"""Turning the lab's facts into the rules of a knowledge base."""

from dataclasses import replace
from pathlib import Path

from featwise.knowledge import base
from featwise.knowledge.base import Knowledge
from featwise.knowledge.induce import induce
from featwise.knowledge.rule import Rule, rules_from_text
from featwise.knowledge.store import Store
from featwise.knowledge.validate import validate


def learn_rules(store: Store, *, real: bool = False, local: bool = False) -> list[Rule]:
    """Induce rules from all the facts. They take the place of those that an earlier tree gave."""
    knowledge = base.shipped().joined(store)
    known = {rule.id: rule for rule in knowledge.rules}
    removed = {name for name, rule in store.rules().items() if rule is None}
    rules = [known.get(rule.id, rule) for rule in _induced(knowledge, real, local) if rule.id not in removed]
    provenance = "real experiment" if real else "synthetic experiment"
    outdated = [rule.id for rule in knowledge.rules if rule.provenance == provenance and rule not in rules]
    store.put_rules([rule for rule in rules if rule.id not in known], outdated)
    return rules


def check_rules(store: Store) -> list[Rule]:
    """Try every rule on the real tables, and store the records that changed."""
    knowledge = base.shipped().joined(store)
    rules = validate(knowledge)
    store.put_rules([rule for rule in rules if rule not in knowledge.rules])
    return rules


def to_ship(store: Store) -> Knowledge:
    """Return a store's facts alone, with the given rules and those induced from its generated tables, all validated."""
    given = rules_from_text((Path(base.__file__).parent / "initial_rules.toml").read_bytes())
    facts = base.empty().joined(store)
    return replace(facts, rules=tuple(validate(replace(facts, rules=(*given, *_induced(facts, False, False))))))


def _induced(knowledge: Knowledge, real: bool, local: bool) -> list[Rule]:
    """One tree chooses among all recipes, and one among those for kNN, where the reducer matters most."""
    return [rule for only in (None, "knn") for rule in induce(knowledge, real=real, local=local, classifier=only)]
