"""One line of the catalog."""

import importlib
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal, cast

if TYPE_CHECKING:  # Listing the catalog imports no estimator.
    from sklearn.base import BaseEstimator

    from featwise.methods.base import TableEstimator

Role = Literal["prepare", "rank", "select", "extract", "construct", "classify"]
_NOT_IN_RECIPES = {"n_jobs", "random_state", "categorical_features", "checkpoint", "progress", "callback"}
"""These belong to a run. In particular, a recipe may come from someone else's rules, so it names no file to write."""


@dataclass(frozen=True, eq=False)
class Entry:
    """How recipes and the docs name a method. What is true of the method itself stands in its class.

    Attributes
    ----------
    key : its name in a recipe
    path : ``module:Class`` below ``featwise.methods``, imported when first needed
    summary, citation : one line each
    aliases : short recipe parameters, such as ``k``, and the estimator parameters that they stand for
    grid : a classifier's values that are worth trying, by recipe parameter
    nested : the parameter that takes nested recipes: ``estimator`` takes one that ends in a classifier,
        ``estimators`` several, and ``method`` one without a classifier
    default_nested : the nested recipes when none is given
    example : a recipe that runs on any small table with the columns ``a``, ``b``, ... where the key alone does not
    revision : raised when results change, which retires stored experiments
    prototype : an estimator from outside featwise, of which each step is a copy; ``path`` then names its adapter
    """

    key: str
    path: str
    role: Role
    summary: str
    _: KW_ONLY
    citation: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)
    grid: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    nested: Literal["estimator", "estimators", "method"] | None = None
    default_nested: tuple[str, ...] = ()
    example: str = ""
    revision: int = 1
    prototype: "BaseEstimator | None" = None

    @cached_property
    def method(self) -> type["TableEstimator"]:
        """The class that runs the step, and declares its properties."""
        module, _, name = self.path.partition(":")
        found = getattr(importlib.import_module(f"featwise.methods.{module}"), name) if name else type(self.prototype)
        return cast("type[TableEstimator]", found)

    @property
    def estimator_class(self) -> type:
        """The class that the user knows."""
        return self.method if self.prototype is None else type(self.prototype)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The parameters that a recipe can give, by their names there, with their defaults."""
        values = {name: found.default for name, found in signature(self.estimator_class).parameters.items()}
        if self.prototype is not None:
            unset = {name: value for name, value in values.items() if value is None}
            values = unset | self.prototype.get_params(deep=False)
        hidden = {*_NOT_IN_RECIPES, self.nested}
        return {self.short_name(name): value for name, value in values.items() if name not in hidden}

    def short_name(self, parameter: str) -> str:
        return next((alias for alias, name in self.aliases.items() if name == parameter), parameter)


COUNT = {"k": "n_features_to_select"}
"""The alias that every selector has."""
