"""Searches that move at random."""

import numpy as np

from featwise.arrays import Array
from featwise.methods.select.criteria.base import Subset
from featwise.methods.select.search.space import Space, merit

_HOT, _COLD = 0.02, 0.0005
_TOURNAMENT, _ELITE = 3, 2
_FIRST_SIZE = 30
"""A first subset has half of the units, but about this many at most: a wide table's answer is seldom large."""


def annealing(space: Space, n_steps: int, rng: np.random.Generator) -> None:
    """Flip one random unit, and accept a loss δ with probability exp(-δ / T) as T falls geometrically.

    A flip that would leave the allowed sizes becomes a swap.
    """
    current = space.of(_subsets(space, _first_masks(space, 1, rng), rng))[0]
    subset = space.visit(current)
    for temperature in np.geomspace(_HOT, _COLD, n_steps).tolist():
        unit = space.free[rng.integers(len(space.free))]
        move, adds = [unit], unit not in subset
        if space.gap(len(subset) + (1 if adds else -1)):
            others = [other for other in space.free if (other in subset) == adds]
            move += [others[rng.integers(len(others))]] if others else []
        if space.gap(len(subset.symmetric_difference(move))):
            continue
        trial = space.after(subset, [tuple(move)])[0]
        if trial.objective >= current.objective - temperature * rng.exponential():
            current, subset = trial, space.visit(trial)


def genetic(space: Space, n_generations: int, population_size: int, rng: np.random.Generator) -> None:
    """Breed masks by tournaments of three, uniform crossover and one expected mutation; the best two survive."""
    masks = _first_masks(space, population_size, rng)
    n_children = population_size - _ELITE
    for _ in range(n_generations):
        scored = space.of(_subsets(space, masks, rng))
        order = sorted(range(population_size), key=lambda i: merit(scored[i]), reverse=True)
        space.visit(scored[order[0]])
        masks = masks[order]
        mothers, fathers = masks[rng.integers(population_size, size=(2, n_children, _TOURNAMENT)).min(axis=2)]
        children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
        masks = np.vstack([masks[:_ELITE], children ^ (rng.random(children.shape) < 1 / len(space.free))])


def _first_masks(space: Space, count: int, rng: np.random.Generator) -> Array:
    return np.asarray(rng.random((count, len(space.free))) < min(0.5, _FIRST_SIZE / len(space.free)))


def _subsets(space: Space, masks: Array, rng: np.random.Generator) -> list[Subset]:
    """Bring each mask over the free units to an allowed size, in place and at random, and return its subset."""
    for mask in masks:
        size = len(space.kept) + int(mask.sum())
        if gap := space.gap(size):
            mask[rng.choice(np.flatnonzero(mask == (size > space.most)), gap, replace=False)] ^= True
    free = np.array(space.free)
    return [space.kept.union(free[mask].tolist()) for mask in masks]
