"""What the user asks for, before it is checked against a table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator

from featwise.arrays import Array
from featwise.evaluation.metrics import Scorer
from featwise.evaluation.splits import Fold
from featwise.knowledge.base import Knowledge
from featwise.methods.base import Seed
from featwise.recipes.recipe import Recipe
from featwise.trials.race import Progress

Column = str | int
"""A name or a position."""
Columns = Column | Sequence[Column] | Array


@dataclass(eq=False, repr=False, kw_only=True)
class Settings:
    """The parameters of ``Advisor``, which documents them. The commands fill in the same from their flags."""

    metric: str | Scorer = "balanced_accuracy"
    positive: object = None
    floor: float | None = None
    cost: Mapping[object, float] | None = None
    classifier: str | BaseEstimator | None = None
    candidates: Sequence[str | Recipe | BaseEstimator] | None = None
    prefer: str = "accuracy"
    max_features: int | None = None
    budget: float | None = None
    instant: bool = False
    groups: Column | None = None
    time: Column | None = None
    gap: float = 0
    weights: Column | None = None
    keep: Columns | None = None
    ignore: Columns | None = None
    independent: bool = False
    cv: int | BaseCrossValidator | Iterable[Fold] | None = None
    categorical_features: Columns | None = "from_dtype"
    knowledge: str | os.PathLike[str] | Knowledge | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    n_jobs: int | None = None
    random_state: Seed = 0
