"""What the chosen recipe must satisfy: the settings, resolved against a table's classes and columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sklearn.base import BaseEstimator

from featwise.advisor.settings import Settings
from featwise.errors import InputError, unknown
from featwise.evaluation.metrics import Metric, get_metric
from featwise.methods.base import check_choice, check_number
from featwise.methods.cost import steps_of
from featwise.methods.training import as_classifier
from featwise.recipes.catalog import CATALOG, is_taken
from featwise.recipes.catalog.plugins import entry_for, registered_keys
from featwise.recipes.recipe import Recipe, Step, make_step, parse_classifying
from featwise.table import Labelled

PREFERENCES = ("accuracy", "simple", "small", "fast")
DEFAULT_FLOOR = 0.9
CLASSIFIERS = tuple(key for key, entry in CATALOG.items() if entry.role == "classify" and not entry.nested)


@dataclass(frozen=True)
class Requirements:
    """``classifier`` is the step in which every recipe must end; unless ``pinned``, its parameters may be tuned.

    ``keep`` names the columns that every selector keeps, and ``candidates`` are the user's entrants to the race.
    """

    metric: Metric
    prefer: str = "accuracy"
    max_features: int | None = None
    classifier: Step | None = None
    pinned: bool = False
    keep: tuple[str, ...] = ()
    candidates: tuple[Recipe, ...] = ()

    def allows(self, recipe: Recipe) -> bool:
        return self.classifier is None or recipe.steps[-1].key == self.classifier.key

    @property
    def blends(self) -> bool:
        return self.prefer == "accuracy" and self.classifier is None and self.max_features is None


def make_requirements(settings: Settings, data: Labelled, keep: tuple[str, ...]) -> Requirements:
    check_choice("prefer", settings.prefer, PREFERENCES)
    if settings.max_features is not None:
        check_number("max_features", settings.max_features, max(1, len(keep)), whole=True)
    metric = get_metric(settings.metric, data, settings.positive, settings.floor, settings.cost)
    if metric.opposite and metric.floor is None:  # Without a floor, always giving the same answer would win.
        metric = get_metric(settings.metric, data, settings.positive, DEFAULT_FLOOR, settings.cost)
    keys: set[str] = set()
    candidates = tuple(_candidates(settings, keys))
    requirements = Requirements(metric, settings.prefer, settings.max_features, keep=keep, candidates=candidates)
    given = settings.classifier
    if given is None:
        return requirements
    if not isinstance(given, str):
        return replace(requirements, classifier=_step_of(given, keys), pinned=True)
    key, choices = given.split("(")[0].strip().lower(), [*CLASSIFIERS, *registered_keys()]
    if key not in choices:
        raise unknown("classifier", key, choices)
    step, pinned = parse_classifying(given).steps[-1], "(" in given
    if pinned and "balanced" in step.entry.defaults and "balanced" not in given and metric.wants_likeliest:
        step = step.with_parameters(balanced=False)
    return replace(requirements, classifier=step, pinned=pinned)


def _candidates(settings: Settings, keys: set[str]) -> Iterator[Recipe]:
    given = () if settings.candidates is None else settings.candidates
    if not isinstance(given, list | tuple):
        raise InputError(f"candidates must be a list of classifiers or recipes, not {given!r}.")
    if given and (settings.instant or settings.classifier is not None):
        other = "instant runs no race" if settings.instant else "classifier allows no other"
        raise InputError(f"The candidates cannot be raced, since {other}. Choose one.")
    for item in given:
        yield parse_classifying(item) if isinstance(item, str | Recipe) else Recipe((_step_of(item, keys),))


def _step_of(classifier: BaseEstimator, keys: set[str]) -> Step:
    """Return a step that stands for the user's classifier. Its key is its class's name, numbered if that is taken."""
    as_classifier(classifier)
    key = name = type(steps_of(classifier)[-1]).__name__
    number = 1
    while is_taken(key) or key in keys:
        number += 1
        key = f"{name}_{number}"
    keys.add(key)
    return make_step(entry_for(key, classifier), {})
