"""Every method that a recipe can name. Tests, benchmarks, the command line and the docs loop over this."""

from typing import TYPE_CHECKING

from featwise.errors import InputError, unknown
from featwise.recipes.catalog import (
    classifiers,
    extractors,
    fusion,
    preparation,
    relief,
    subsets,
    text,
    univariate,
    wrappers,
)
from featwise.recipes.catalog.entry import Entry
from featwise.recipes.catalog.plugins import REGISTERED, entry_for, registered, registered_keys

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

NO_STEP = "none"
_FAMILIES = (preparation, univariate, relief, subsets, wrappers, extractors, text, fusion, classifiers)
CATALOG: dict[str, Entry] = {entry.key: entry for family in _FAMILIES for entry in family.ENTRIES}


def lookup(key: str) -> Entry:
    """Return the entry of a built-in or a registered key, in any letter case."""
    if key.lower() in CATALOG:
        return CATALOG[key.lower()]
    if (entry := registered(key)) is None:
        raise unknown("method", key, [*CATALOG, *registered_keys()])
    return entry


def register(key: str, estimator: "BaseEstimator | type[BaseEstimator]") -> None:
    """Make a scikit-learn classifier, selector or transformer a step of recipes, under ``key``.

    ``estimator`` is a class, or an instance whose parameters become the step's defaults.

    >>> from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
    >>> from featwise import Recipe, register
    >>> register("qda", QuadraticDiscriminantAnalysis)
    >>> Recipe.parse("pca(k=2) > qda(reg_param=0.1)").classifies
    True
    """
    if not isinstance(key, str) or not key.isidentifier() or not key.isascii():
        raise InputError(f"A key is one word of letters, digits and underscores, not {key!r}.")
    if is_taken(key):
        raise InputError(f"The key {key!r} is one of featwise's own. Choose another.")
    REGISTERED[key.lower()] = entry_for(key, estimator)


def is_taken(key: str) -> bool:
    return key.lower() in (*CATALOG, NO_STEP, "true", "false")
