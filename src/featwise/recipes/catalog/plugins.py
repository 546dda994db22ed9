"""Entries for estimators from outside featwise: registered in a program, or offered by an installed package."""

from collections.abc import Iterator
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from featwise.errors import InputError, warn
from featwise.recipes.catalog.entry import COUNT, Entry, Role

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

ENTRY_POINT_GROUP = "featwise.methods"
REGISTERED: dict[str, Entry] = {}
"""By key, in lower case."""


def registered_keys() -> list[str]:
    return sorted({*REGISTERED, *(point.name.lower() for point in entry_points(group=ENTRY_POINT_GROUP))})


def registered_entries() -> Iterator[Entry]:
    """Yield every entry that can be loaded, and warn of the others."""
    for key in registered_keys():
        try:
            yield from filter(None, [registered(key)])
        except InputError as error:
            warn(str(error))


def registered(key: str) -> Entry | None:
    """Return a key's entry. A package is imported only once a recipe names its key."""
    key = key.lower()
    for point in () if key in REGISTERED else entry_points(group=ENTRY_POINT_GROUP):
        if point.name.lower() == key:
            try:
                estimator = point.load()
            except Exception as error:
                raise InputError(f"The method {key} cannot be loaded from {point.value}: {error}") from error
            REGISTERED[key] = entry_for(point.name, estimator)
    return REGISTERED.get(key)


def entry_for(key: str, estimator: "BaseEstimator | type[BaseEstimator]") -> Entry:
    """Find out what kind of step an estimator is, and which adapter it needs, if any."""
    from sklearn.base import is_classifier

    from featwise.methods.base import TableEstimator
    from featwise.methods.external import unfitted_copy
    from featwise.methods.score.ranker import Ranker
    from featwise.methods.selector import Selector
    from featwise.methods.training import as_classifier

    try:
        prototype = estimator() if isinstance(estimator, type) else unfitted_copy(estimator)
        classifies = is_classifier(prototype)
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"{key} must be a scikit-learn estimator, or a class that makes one unaided: {error}"
        ) from error
    role: Role
    if classifies:
        prototype = as_classifier(prototype) if hasattr(prototype, "steps") else prototype
        role, adapter = "classify", "ExternalClassifier"
    elif hasattr(prototype, "get_support"):
        role, adapter = "rank" if isinstance(prototype, Ranker) else "select", "ExternalSelector"
    elif hasattr(prototype, "transform"):
        role, adapter = "extract", "ExternalTransformer"
    else:
        raise InputError(f"{key} must be a classifier, a selector or a transformer, not {prototype!r}.")
    path = "" if isinstance(prototype, TableEstimator) else f"external:{adapter}"
    summary = (type(prototype).__doc__ or type(prototype).__name__).strip().split("\n")[0]
    return Entry(
        key, path, role, summary, aliases=COUNT if isinstance(prototype, Selector) else {}, prototype=prototype
    )
