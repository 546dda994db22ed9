"""Every method that a recipe can name. Tests, benchmarks, the command line and the docs loop over this."""

from featwise.errors import unknown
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

_FAMILIES = (preparation, univariate, relief, subsets, wrappers, extractors, text, fusion, classifiers)
CATALOG: dict[str, Entry] = {entry.key: entry for family in _FAMILIES for entry in family.ENTRIES}
OWN = Entry("own", "training:Foreign", "classify", "The user's estimator", cost=CATALOG["forest"].cost, savable=False)
"""Stands in a recipe for a scikit-learn classifier that is passed beside it."""


def lookup(key: str) -> Entry:
    if key == OWN.key:
        return OWN
    if key not in CATALOG:
        raise unknown("method", key, CATALOG)
    return CATALOG[key]
