"""Which of a file's columns ``apply`` gives to the recipe, which is the target, and which it only copies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from featwise.cli.roles import columns_named, identifier_names
from featwise.errors import InputError, listed, warn
from featwise.files.read import Dataset
from featwise.recipes.apply import looks_like_classes
from featwise.recipes.recipe import Recipe
from featwise.table import Table
from featwise.table.frames import to_pandas

_NAME_COLUMNS = {"columns", "predictors", "by", "how", "add", "synonyms", "missing", "keep", "feature_groups"}
"""The recipe parameters whose values may name a column."""


@dataclass(frozen=True)
class Roles:
    """``labels`` is a named pandas column or ``None``, and ``carried`` names the columns that bypass the recipe."""

    table: Table
    labels: Any
    carried: list[str]

    @property
    def target(self) -> str | None:
        return None if self.labels is None else str(self.labels.name)


def assign_roles(
    data: Dataset, recipe: Recipe, carry: Sequence[str], use: Sequence[str], *, guess_target: bool
) -> Roles:
    names, labels = data.table.schema.names, data.y
    carried, used = set(columns_named(data, carry)), set(columns_named(data, use))
    if data.weights is not None:
        warn("This command does not use the file's row weights.")
    if labels is None and guess_target and recipe.steps and len(names) > 1 and names[-1] not in carried | used:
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
    return Roles(table, labels, [name for name in names if name in aside and name != target])


def _likely_labels(table: Table, recipe: Recipe) -> Any:
    """Return the last column if it looks like classes. Left among the features, they would leak into the result."""
    last = table.take([table.schema.width - 1])
    column = to_pandas(Table(last.dense(), last.schema)).iloc[:, 0]
    aggregates = any(step.key == "aggregate" for step in recipe.steps)  # That sums up the last column as any other.
    if not aggregates and not _mentions(recipe, column.name) and looks_like_classes(column):
        warn(f"The target is the last column, {column.name}, which the recipe leaves alone (--target, --no-target).")
        return column
    warn("No column is taken for the target, so the recipe sees them all (--target).")
    return None


def _mentions(recipe: Recipe, name: str) -> bool:
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    settings = (setting for step in recipe.all_steps() for setting in step.settings)
    return any(pattern.search(value) for parameter, value in settings if parameter in _NAME_COLUMNS)
