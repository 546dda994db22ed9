"""One line of the catalog."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

Role = Literal["prepare", "rank", "select", "extract", "construct", "classify"]
Cost = Callable[[float, float, float], float]


@dataclass(frozen=True)
class Entry:
    """A method as recipes, the command line, the tests and the docs know it.

    Attributes
    ----------
    key : its name in a recipe
    path : ``module:Class`` below ``featwise.methods``, imported when first needed
    summary, citation : one line each
    cost : rough seconds to fit with the defaults on one thread, from the numbers of rows, columns and classes
    aliases : short recipe parameters, such as ``k``, and the estimator parameters that they stand for
    fixed : estimator parameters that this key sets
    grid : values worth trying, by recipe parameter
    nested : the parameter that takes nested recipes: ``estimator`` takes one that ends in a classifier,
        ``estimators`` several, and ``method`` one without a classifier
    default_nested : the nested recipes when none is given
    example : a recipe that runs on any small table with the columns ``a``, ``b``, ... where the key alone does not
    sparse : a sparse table is never made dense
    sets_scale : distances between output rows are meant as they are, so a classifier must not rescale them
    changes_rows : it drops or merges training rows
    savable : a model file can hold it
    revision : raised when results change, which retires stored experiments
    """

    key: str
    path: str
    role: Role
    summary: str
    _: KW_ONLY
    cost: Cost
    citation: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    nested: Literal["estimator", "estimators", "method"] | None = None
    default_nested: tuple[str, ...] = ()
    example: str = ""
    sparse: bool = False
    sets_scale: bool = False
    changes_rows: bool = False
    savable: bool = True
    revision: int = 1

    @property
    def estimator_class(self) -> Any:
        module, name = self.path.split(":")
        return getattr(importlib.import_module(f"featwise.methods.{module}"), name)


COUNT = {"k": "n_features_to_select"}
"""The alias that every selector has."""
