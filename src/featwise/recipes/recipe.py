"""A recipe: methods in order, with one text form."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Parameter
from typing import Any

from featwise.errors import InputError, unknown
from featwise.recipes import syntax
from featwise.recipes.catalog import NO_STEP, lookup
from featwise.recipes.catalog.entry import Entry


@dataclass(frozen=True)
class Step:
    """One method: its key, its parameters as sorted (name, text of value) pairs, and the recipes nested in it."""

    key: str
    settings: tuple[tuple[str, str], ...]
    nested: tuple["Recipe", ...]
    entry: Entry = field(compare=False, repr=False)

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, by their names in a recipe."""
        return {name: syntax.parse_value(text) for name, text in self.settings}

    def value(self, name: str) -> Any:
        """Return a parameter's value, given or default."""
        return self.parameters.get(name, self.entry.defaults[name])

    @property
    def selects(self) -> bool:
        return self.entry.role in ("rank", "select") and "keep" in self.entry.defaults

    @property
    def count(self) -> int | None:
        """The number of features that a selector or an extractor is told to give, if it is told one."""
        counted = self.entry.role in ("rank", "select", "extract") and "k" in self.entry.defaults
        count = self.value("k") if counted else None
        return count if isinstance(count, int) else None

    def with_parameters(self, **changes: Any) -> "Step":
        return make_step(self.entry, {**self.parameters, **changes}, self.nested)

    def __str__(self) -> str:
        arguments = [*map(str, self.nested), *(f"{name}={text}" for name, text in self.settings)]
        return f"{self.key}({', '.join(arguments)})" if arguments else self.key


@dataclass(frozen=True)
class Recipe:
    """Steps in order, of which only the last may be a classifier. Equal recipes are spelled alike.

    >>> from featwise import Recipe
    >>> str(Recipe.parse("none > ReliefF( n_features_to_select = 20 ) > knn(k=3)"))
    'relieff(k=20) > knn'
    """

    steps: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        for step in self.steps[:-1]:
            if step.entry.role == "classify":
                raise InputError(f"The classifier {step.key} must be the last step of the recipe {self}.")

    @staticmethod
    def parse(text: "str | Recipe") -> "Recipe":
        """Read a recipe's text. It is parsed, never evaluated."""
        if not isinstance(text, str | Recipe):
            raise InputError(f"A recipe is text, such as 'anova(k=5)', but a {type(text).__name__} was given.")
        return text if isinstance(text, Recipe) else _from_calls(syntax.parse(text))

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Recipe.parse({self._text!r})"

    def __add__(self, other: "Recipe") -> "Recipe":
        return Recipe(self.steps + other.steps)

    @cached_property
    def _text(self) -> str:
        return " > ".join(map(str, self.steps)) or NO_STEP

    @property
    def classifies(self) -> bool:
        return bool(self.steps) and self.steps[-1].entry.role == "classify"

    @property
    def reducer(self) -> "Recipe":
        """The steps before the classifier."""
        return Recipe(self.steps[:-1]) if self.classifies else self

    @property
    def reduces(self) -> bool:
        """Whether it selects, extracts or builds features, beyond reading dates and text."""
        steps = [step for step in self.steps if not step.entry.method.decodes_columns]
        nested = [recipe for step in steps for recipe in step.nested]
        return any(step.entry.role not in ("prepare", "classify") for step in steps) or any(r.reduces for r in nested)

    def all_steps(self) -> list[Step]:
        """Return every step, nested ones too."""
        return [found for step in self.steps for found in (step, *(s for r in step.nested for s in r.all_steps()))]

    @property
    def unsavable(self) -> list[str]:
        """The keys of the steps that a model file cannot hold."""
        return [step.key for step in self.all_steps() if not step.entry.method.savable]

    @property
    def revisions(self) -> str:
        """The revision of each method, which tells whether a stored result still holds."""
        return ",".join(sorted({f"{step.key}:{step.entry.revision}" for step in self.all_steps()}))

    def with_step(self, position: int, step: Step) -> "Recipe":
        steps = list(self.steps)
        steps[position] = step
        return replace(self, steps=tuple(steps))


def parse_classifying(text: str | Recipe) -> Recipe:
    """Read a recipe that must end in a classifier."""
    recipe = Recipe.parse(text)
    if not recipe.classifies:
        raise InputError(f"The recipe {recipe} has no classifier. End it in one, as in '{recipe} > logistic'.")
    return recipe


def make_step(method: str | Entry, parameters: dict[str, Any], nested: tuple[Recipe, ...] = ()) -> Step:
    """Return a step in its one spelling: short names, in order, without the defaults."""
    entry = lookup(method) if isinstance(method, str) else method
    key, known = entry.key, entry.defaults
    settings: dict[str, str] = {}
    for given, value in parameters.items():
        name = entry.short_name(given)
        if name not in known:
            if not known:
                raise InputError(f"{key} takes no parameters, but was given {given!r}.")
            raise unknown(f"parameter of {key}:", given, known)
        if name in settings:
            raise InputError(f"{key} is given {name} twice.")
        settings[name] = syntax.spell_value(value)
    for name, default in known.items():
        if default is Parameter.empty:
            if name not in settings:
                raise InputError(f"{key} needs the parameter {name}, as in {entry.example or f'{key}({name}=...)'}.")
        elif name in settings and _is_default(settings[name], default):
            del settings[name]
    return Step(key, tuple(sorted(settings.items())), _checked_nested(entry, nested), entry)


def _is_default(text: str, default: object) -> bool:
    try:
        return text == syntax.spell_value(default)
    except InputError:  # A registered estimator's default may be a function.
        return False


def _checked_nested(entry: Entry, nested: tuple[Recipe, ...]) -> tuple[Recipe, ...]:
    nested = nested or tuple(map(Recipe.parse, entry.default_nested))
    if nested and entry.nested is None:
        raise InputError(f"{entry.key} takes only named parameters, such as {entry.key}(name=value).")
    if len(nested) > 1 and entry.nested != "estimators":
        raise InputError(f"{entry.key} takes one nested recipe, not {len(nested)}.")
    for recipe in nested:
        if recipe.classifies != (entry.nested != "method"):
            must = "must not" if recipe.classifies else "must"
            raise InputError(f"The recipe {recipe} inside {entry.key} {must} end in a classifier.")
    return nested


def _from_calls(calls: list[syntax.Call]) -> Recipe:
    calls = [call for call in calls if call != (NO_STEP, [], {})]
    return Recipe(tuple(make_step(key, named, tuple(map(_from_calls, nested))) for key, nested, named in calls))
