"""The searches by name."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featwise.methods.select.criteria.base import Criterion
from featwise.methods.select.search.best_first import best_first
from featwise.methods.select.search.complete import branch_and_bound, exhaustive
from featwise.methods.select.search.sequential import sequential
from featwise.methods.select.search.space import Space
from featwise.methods.select.search.stochastic import annealing, genetic
from featwise.methods.selector import Request
from featwise.operations.base import mask_of


@dataclass(frozen=True)
class Settings:
    stop_early: bool
    patience: int
    compound: bool
    n_iterations: int | None
    population_size: int
    rng: np.random.Generator


SEARCHES: dict[str, Callable[[Space, Settings], None]] = {
    "forward": lambda space, s: sequential(space, forward=True, floating=False, stop_early=s.stop_early),
    "backward": lambda space, s: sequential(space, forward=False, floating=False, stop_early=s.stop_early),
    "floating": lambda space, s: sequential(space, forward=True, floating=True, stop_early=s.stop_early),
    "floating_backward": lambda space, s: sequential(space, forward=False, floating=True, stop_early=s.stop_early),
    "best_first": lambda space, s: best_first(space, forward=True, patience=s.patience, compound=s.compound),
    "best_first_backward": lambda space, s: best_first(space, forward=False, patience=s.patience, compound=s.compound),
    "exhaustive": lambda space, _: exhaustive(space),
    "branch_and_bound": lambda space, s: branch_and_bound(space, stop_early=s.stop_early),
    "annealing": lambda space, s: annealing(space, s.n_iterations or 1000, s.rng),
    "genetic": lambda space, s: genetic(space, s.n_iterations or 30, s.population_size, s.rng),
}


def default_budget(search: str) -> int:
    """The searches whose work grows exponentially get less."""
    return 100_000 if search in ("exhaustive", "branch_and_bound") else 1_000_000


def open_space(criterion: Criterion, request: Request, budget: int) -> Space:
    """Return the space to search. Constant units stay out of it, unless they are needed to make up the number."""
    values = criterion.data.table.values
    same = ((values == values[0]) | (np.isnan(values) & np.isnan(values[0]))).all(axis=0)
    varying, kept = mask_of(request.unit_of[~same], request.n_units), mask_of(request.kept, request.n_units)
    shortage = max(0, request.least - int((varying | kept).sum()))
    kept[np.flatnonzero(~varying & ~kept)[:shortage]] = True
    fixed, free = np.flatnonzero(kept).tolist(), np.flatnonzero(varying & ~kept).tolist()
    return Space(criterion, fixed, free, request.least, min(request.most, len(fixed) + len(free)), budget)


def run(search: str, space: Space, settings: Settings) -> None:
    if space.most == len(space.kept) or space.least == len(space.full):  # There is nothing to choose.
        space.visit(space.of([space.kept if space.most == len(space.kept) else space.full])[0])
    else:
        SEARCHES[search](space, settings)
