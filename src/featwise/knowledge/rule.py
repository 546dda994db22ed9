"""If-then rules, and their text form."""

import math
import operator
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import tomli_w

from featwise.errors import InputError, unknown
from featwise.measures.vocabulary import MEASURES
from featwise.recipes.recipe import Recipe

INDUCED = {"generated": "synthetic experiment", "real": "real experiment"}
"""The provenance of an induced rule, by the kind of its tables."""
PROVENANCES = ("theory", "expert", *INDUCED.values(), "user")
PRIORS = {"hypothesis": 0.3, "supported": 0.5, "verified": 0.8, "refuted": 0.0}
USER_WEIGHT = 2.0
MAX_TEXT_BYTES = 16 * 2**20
_DECIDED = 5
_TESTS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Condition:
    """A bound on one measure of a table, such as ``missing_share >= 0.02``."""

    measure: str
    test: str
    value: float

    @staticmethod
    def parse(text: str) -> "Condition":
        match = re.fullmatch(
            r"(\w+) *(<=|>=|<|>) *([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)", text.strip()[:200].lower()
        )
        if not match or not math.isfinite(float(match[3])):
            raise InputError(f"Cannot read the condition {text!r}. Write it like 'missing_share >= 0.02'.")
        if match[1] not in MEASURES:
            raise unknown("measure", match[1], MEASURES)
        return Condition(match[1], match[2], float(match[3]))

    def holds(self, measures: Mapping[str, float]) -> bool:
        """An undefined measure satisfies nothing."""
        return bool(_TESTS[self.test](measures.get(self.measure, math.nan), self.value))

    def __str__(self) -> str:
        return f"{self.measure} {self.test} {self.value!r}".removesuffix(".0")


@dataclass(frozen=True)
class Rule:
    """Where every condition in ``when`` holds, ``prefer`` does better than ``over``.

    Each side lists whole recipes, or steps without a classifier that stand for every recipe with them (``none``
    for every recipe without a reducer). ``belief`` is the status before any real table had a say. ``won`` and
    ``lost`` name the real tables that bore the rule out or not, and ``learned_from`` those that produced it.
    """

    id: str
    when: tuple[Condition, ...] = ()
    prefer: tuple[Recipe, ...] = ()
    over: tuple[Recipe, ...] = ()
    why: str = ""
    provenance: str = "user"
    source: str = ""
    belief: str = "supported"
    weight: float = USER_WEIGHT
    won: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    learned_from: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.\-]{1,80}", self.id):
            raise InputError(f"A rule's id is one word of letters, digits and hyphens, not {self.id!r}.")
        if not (self.prefer or self.over):
            raise InputError(f"The rule {self.id} concludes nothing. Give a recipe to prefer, or one to avoid.")
        for what, value, known in (("provenance", self.provenance, PROVENANCES), ("belief", self.belief, PRIORS)):
            if value not in known:
                raise unknown(what, value, known)
        if not 0 <= self.weight <= 1000:
            raise InputError(f"The weight of the rule {self.id} must be from 0 to 1000, not {self.weight}.")

    @property
    def confidence(self) -> float:
        return (len(self.won) + 2 * PRIORS[self.belief]) / (len(self.won) + len(self.lost) + 2)

    @property
    def status(self) -> str:
        """Of many induced rules some win by luck, so their wins must also lead by two standard errors."""
        wins, losses = len(self.won), len(self.lost)
        if wins + losses < _DECIDED:
            return self.belief
        if self.confidence < 0.4:
            return "refuted"
        lucky = self.provenance in INDUCED.values() and wins - losses < 2 * math.sqrt(wins + losses)
        return "verified" if self.confidence >= 0.7 and not lucky else self.belief

    def applies(self, measures: Mapping[str, float]) -> bool:
        return all(condition.holds(measures) for condition in self.when)

    def fires(self, measures: Mapping[str, float]) -> bool:
        """A refuted rule is silent, unless it is the user's own."""
        return (self.status != "refuted" or self.provenance == "user") and self.weight > 0 and self.applies(measures)

    def side(self, recipe: Recipe) -> int:
        """Return 1 if the rule speaks for a recipe, -1 if against it, and 0 if neither or both."""
        against = any(matches(pattern, recipe, loosely=not self.prefer) for pattern in self.over)
        return any(matches(pattern, recipe) for pattern in self.prefer) - against

    def vote(self, recipe: Recipe) -> float:
        return self.side(recipe) * self.weight * self.confidence

    def without(self, tables: set[str]) -> "Rule":
        """Return the rule as it would stand had it never met these tables."""
        won, lost = (tuple(name for name in names if name not in tables) for names in (self.won, self.lost))
        return replace(self, won=won, lost=lost)

    @property
    def statement(self) -> str:
        prefer, over = (" or ".join(map(str, side)) for side in (self.prefer, self.over))
        conclusion = (
            f"prefer {prefer} to {over}" if prefer and over else f"prefer {prefer}" if prefer else f"avoid {over}"
        )
        return f"If {' and '.join(map(str, self.when))}: {conclusion}" if self.when else f"Always: {conclusion}"

    def as_dict(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {k: list(map(str, v)) if isinstance(v, tuple) else v for k, v in values.items() if v not in ((), "")}

    @staticmethod
    def from_dict(given: Mapping[str, Any]) -> "Rule":
        kinds = {field.name: field.default for field in fields(Rule)} | {"id": ""}
        readers: dict[str, Any] = {"when": Condition.parse, "prefer": Recipe.parse, "over": Recipe.parse}
        values: dict[str, Any] = {"id": "", "weight": USER_WEIGHT if given.get("provenance", "user") == "user" else 1.0}
        for name, value in given.items():
            if name not in kinds:
                raise unknown("field of a rule", name, kinds)
            items = value if isinstance(value, list) and kinds[name] == () else [value]
            if not all(isinstance(item, int | float if name == "weight" else str) for item in items):
                raise InputError(f"The field {name} of the rule {given.get('id')} cannot be {value!r}.")
            values[name] = tuple(map(readers.get(name, str), items)) if kinds[name] == () else value
        return Rule(**values)


def matches(pattern: Recipe, recipe: Recipe, loosely: bool = False) -> bool:
    """Tell whether one side of a rule stands for a recipe. ``loosely``, a classifier stands for all its uses too."""
    if pattern.classifies and not loosely:
        return pattern == recipe
    if not pattern.steps:
        return len(recipe.steps) == 1 and not recipe.steps[0].nested
    return all(
        any(step.key == wanted.key and set(wanted.settings) <= set(step.settings) for step in recipe.steps)
        for wanted in pattern.steps
    )


def rules_to_text(rules: Iterable[Rule]) -> str:
    """Write TOML with a line for each field."""
    text = "\n".join("[[rule]]\n" + tomli_w.dumps(rule.as_dict()) for rule in rules)
    # A line break inside a string is escaped, so these can only be those of lists.
    return text.replace("[\n    ", "[").replace(",\n    ", ", ").replace(",\n]", "]")


def rules_from_text(data: bytes) -> list[Rule]:
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"A file of rules may have {MAX_TEXT_BYTES >> 20} MB.")
    try:
        contents = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The rules are not TOML in UTF-8: {error}.") from error
    tables = contents.get("rule")
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError("No rules were found. Each begins with the line [[rule]], as `featwise rules export` shows.")
    rules = [Rule.from_dict(table) for table in tables]
    if len({rule.id for rule in rules}) < len(rules):
        raise InputError("Two of the rules have the same id. Give each its own.")
    return rules
