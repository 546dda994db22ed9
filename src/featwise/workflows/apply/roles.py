"""Which of a file's columns ``apply`` gives to the recipe, which is the target, and which it only copies."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featwise.errors import InputError, listed, warn
from featwise.files.read import Dataset
from featwise.methods.prepare.aggregate import Aggregator
from featwise.recipes.recipe import Recipe
from featwise.table import Table
from featwise.workflows.apply.settings import ApplySettings
from featwise.workflows.guesses import identifier_names, last_column, looks_like_classes
from featwise.workflows.reading import columns_named

_NAME_COLUMNS = {"columns", "predictors", "by", "how", "add", "synonyms", "missing", "keep", "feature_groups"}
"""The recipe parameters whose values may name a column."""


@dataclass(frozen=True)
class Roles:
    """The ``table`` and ``labels`` that the recipe gets, and the names of the columns that are ``carried`` past it."""

    table: Table
    labels: pd.Series | None
    carried: list[str]
    read_labels: bool

    @property
    def target(self) -> str | None:
        return None if self.labels is None else str(self.labels.name)


def assign_roles(data: Dataset, settings: ApplySettings) -> Roles:
    recipe, names, labels = settings.recipe, data.table.schema.names, data.y
    carried, used = set(columns_named(data, settings.carry)), set(columns_named(data, settings.use))
    if data.weights is not None:
        warn("This command does not use the file's row weights.")
    if (
        labels is None
        and not settings.no_target
        and recipe.steps
        and len(names) > 1
        and names[-1] not in carried | used
    ):
        labels = _likely_labels(data.table, recipe)
    target = None if labels is None else labels.name
    found = identifier_names(data) if recipe.steps else []
    if found := [name for name in found if name not in {*carried, *used, target} and not _mentions(recipe, name)]:
        warn(f"Hidden from the recipe as identifiers: {listed(found)} (--use).")
    aside = {*carried, *found}
    features = np.flatnonzero([name not in aside and name != target for name in names])
    if not len(features):
        raise InputError("No column is left for the recipe. Carry fewer columns, or name one with --use.")
    table = data.table if len(features) == len(names) else data.table.take(features)
    read_labels = labels is not None and any(method.target != "none" for method in settings.methods)
    return Roles(table, labels, [name for name in names if name in aside and name != target], read_labels)


def _likely_labels(table: Table, recipe: Recipe) -> pd.Series | None:
    """Return the last column if it looks like classes. Left among the features, they would leak into the result."""
    column = last_column(table)
    # An aggregator sums up the last column as any other.
    aggregates = any(issubclass(step.entry.method, Aggregator) for step in recipe.steps)
    if not aggregates and not _mentions(recipe, column.name) and looks_like_classes(column):
        warn(f"The target is the last column, {column.name}, which the recipe leaves alone (--target, --no-target).")
        return column
    warn("No column is taken for the target, so the recipe sees them all (--target).")
    return None


def _mentions(recipe: Recipe, name: str) -> bool:
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    settings = (setting for step in recipe.all_steps() for setting in step.settings)
    return any(pattern.search(value) for parameter, value in settings if parameter in _NAME_COLUMNS)
