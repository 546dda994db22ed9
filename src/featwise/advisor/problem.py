"""The user's table and settings, checked and made ready for the search."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featwise.advisor.splitting import Splitting
from featwise.advisor.wishes import PREFERENCES, Wishes
from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.metrics import Metric
from featwise.evaluation.splits import folds_from, purged
from featwise.methods.base import check_choice, check_number
from featwise.methods.training import as_classifier
from featwise.recipes.catalog import CATALOG, OWN
from featwise.recipes.recipe import Recipe, Step
from featwise.screening import Screening, screen
from featwise.screening.entities import group_names
from featwise.screening.result import stretches
from featwise.table import Labelled, Table, labelled

MIN_ROWS = 6
DEFAULT_FLOOR = 0.9
_RESAMPLED_STRETCHES = 30
CLASSIFIERS = tuple(key for key, entry in CATALOG.items() if entry.role == "classify" and not entry.nested)


@dataclass(frozen=True, eq=False)
class Problem:
    """``everything`` has all the columns, and ``data`` the rows and columns that may be learned from.

    ``group_names`` holds the group of each of those rows as the user knows it, if there are groups besides copies.
    """

    everything: Labelled
    screening: Screening
    data: Labelled
    wishes: Wishes
    splitting: Splitting
    group_names: Array | None


def pose(settings: Any, table: Table, y: Any, sample_weight: Any = None, groups: Any = None) -> Problem:
    """Check an ``Advisor``'s parameters against a table, and screen its columns."""
    schema = table.schema
    aside = dict.fromkeys(schema.find(settings.ignore).tolist(), "ignored")
    found = {}
    for role, given in (("groups", groups), ("weights", sample_weight), ("time", None)):
        if (name := getattr(settings, role)) is not None:
            if role == "groups" and given is not None:
                raise InputError("Give the groups as a column or as an argument of fit, not both.")
            position, values = _column(table, name, role)
            given = values if given is None else values * labelled(table, None, given).weights
            aside[position] = f"gives the {role}"
        found[role] = given
    if len(table) < MIN_ROWS:
        raise InputError(
            f"The table has {len(table)} row(s), too few samples to learn from. At least {MIN_ROWS} are needed."
        )
    everything = labelled(table, y, found["weights"], found["groups"])
    if everything.class_counts.max() < 2 or everything.n_classes > max(20, len(table) / 2):
        raise InputError(
            f"The target has {everything.n_classes:,} values in {len(table):,} rows, like an identifier. "
            "Choose a column of classes."
        )
    keep = schema.find(settings.keep).tolist()
    if both := [j for j in keep if aside.get(j) == "ignored"]:
        raise InputError(f"The column {schema.names[both[0]]!r} is both kept and ignored. Choose one.")
    own_folds = found["time"] is not None or not (settings.cv is None or isinstance(settings.cv, int | np.integer))
    if settings.independent and (found["time"] is not None or found["groups"] is not None):
        raise InputError("The rows cannot be independent and also have groups or a time. Choose one.")
    aside = {j: why for j, why in aside.items() if j not in keep}
    screening = screen(everything, keep, aside, own_folds=own_folds, independent=settings.independent)
    splitting, data = _splitting(settings, everything, found["time"]).within(screening.rows, len(table)), screening.data
    if splitting.given is not None:  # What the user's splitter does with their groups is up to it.
        splitting = replace(splitting, given=purged(splitting.given, screening.copies))
    if screening.times is not None:
        splitting = replace(splitting, times=screening.times)
        if data.groups is None:  # Rows of one stretch of time share their luck, so the bootstrap draws them together.
            data = replace(data, groups=stretches(screening.times, _RESAMPLED_STRETCHES))
    wishes = _wishes(settings, data, tuple(dict.fromkeys(schema.names[j] for j in keep)))
    names = screening.entities
    if found["groups"] is not None:
        column = None if settings.groups is None else int(schema.find(settings.groups)[0])
        names = group_names(table, column, found["groups"])[screening.rows]
    return Problem(everything, screening, data, wishes, splitting, names)


def deadline(budget: float | None) -> float:
    if budget is None:
        return np.inf
    check_number("budget", budget, 0.01)
    return time.monotonic() + budget


def _column(table: Table, name: Any, role: str) -> tuple[int, Array]:
    if not isinstance(name, str | int | np.integer):
        raise InputError(f"{role} names one column. Arrays of groups and weights go to fit.")
    position = int(table.schema.find(name)[0])
    values = table.take([position]).dense().ravel()
    if role != "groups" and (table.schema.nominal[position] or np.isnan(values).any()):
        what = "a number or a date" if role == "time" else "a number"
        raise InputError(f"The column {name!r} gives the {role}, so it must hold {what} in every row.")
    return position, values


def _splitting(settings: Any, data: Labelled, times: Array | None) -> Splitting:
    check_number("random_state", seed := settings.random_state or 0, 0, 2**32 - 2, whole=True)
    check_number("gap", settings.gap, 0)
    if settings.gap and times is None:
        raise InputError("A gap needs a time column.")
    cv = settings.cv
    if cv is None or isinstance(cv, int | np.integer):
        check_number("cv", 2 if cv is None else cv, 2, whole=True)
        return Splitting(int(seed), None, None if cv is None else int(cv), times, settings.gap)
    if times is not None:
        raise InputError("Give a time column or your own splitter, not both.")
    return Splitting(int(seed), folds_from(cv, data))


def _wishes(settings: Any, data: Labelled, keep: tuple[str, ...]) -> Wishes:
    check_choice("prefer", settings.prefer, PREFERENCES)
    if settings.max_features is not None:
        check_number("max_features", settings.max_features, max(1, len(keep)), whole=True)
    name = str(settings.metric).strip().lower().replace("-", "_").replace(" ", "_")
    name, floor = {"roc_auc": "auc"}.get(name, name), settings.floor
    if floor is None and name in ("sensitivity", "specificity"):
        floor = DEFAULT_FLOOR  # Without one, always giving the same answer would win.
    one_class = settings.positive is not None or data.n_classes == 2 or floor is not None
    metric = Metric(name, data.position_of(settings.positive) if one_class else None, floor)
    wishes = Wishes(metric, settings.prefer, settings.max_features, keep=keep)
    given = settings.classifier
    if given is None:
        return wishes
    if not isinstance(given, str):
        as_classifier(given)
        return replace(wishes, classifier=Step(OWN.key), pinned=True, own=given)
    check_choice("classifier", given.split("(")[0].strip().lower(), CLASSIFIERS)
    step, pinned = Recipe.parse(given).steps[-1], "(" in given
    if pinned and "balanced" not in given and not wishes.evens_classes(data.n_classes):
        step = step.with_parameters(balanced=False)
    return replace(wishes, classifier=step, pinned=pinned)
