"""Turning the lab's facts into the rules of a knowledge base."""

from dataclasses import replace
from pathlib import Path

from featwise.knowledge import base
from featwise.knowledge.base import Knowledge
from featwise.knowledge.induce import induce, learning_sets
from featwise.knowledge.rule import INDUCED, Rule, rules_from_text
from featwise.knowledge.store import Store
from featwise.knowledge.validate import validate


def learn_rules(store: Store, *, real: bool = False, local: bool = False) -> list[Rule]:
    """Induce rules from all the facts. They take the place of those that the same kind of table gave before."""
    knowledge = base.shipped().joined(store)
    known = {rule.id: rule for rule in knowledge.rules}
    removed = {name for name, rule in store.rules().items() if rule is None}
    found = (rule for rule in induce(knowledge, real=real, local=local) if rule.id not in removed)
    rules = {rule.id: _continued(rule, known.get(rule.id, rule)) for rule in found}
    provenance = INDUCED["real" if real else "generated"]
    outdated = [rule.id for rule in knowledge.rules if rule.provenance == provenance and rule.id not in rules]
    store.put_rules([rule for rule in rules.values() if rule != known.get(rule.id)], outdated)
    return list(rules.values())


def _continued(rule: Rule, before: Rule) -> Rule:
    """A rule that is found again keeps its weight, and its record on the tables that it did not learn from."""
    return replace(rule, weight=before.weight, won=before.won, lost=before.lost).without(set(rule.learned_from))


def check_rules(store: Store) -> list[Rule]:
    """Try every rule on the real tables, and store the records that changed."""
    knowledge = base.shipped().joined(store)
    rules = validate(knowledge)
    store.put_rules([rule for rule in rules if rule not in knowledge.rules])
    return rules


def to_ship(store: Store) -> Knowledge:
    """Return a store's facts alone, with the given rules and those induced from its tables, all validated."""
    given = rules_from_text((Path(base.__file__).parent / "initial_rules.toml").read_bytes())
    facts = base.empty().joined(store)
    rules = (*given, *induce(facts), *(induce(facts, real=True) if learning_sets(facts, real=True) else ()))
    return replace(facts, rules=tuple(validate(replace(facts, rules=rules))))
