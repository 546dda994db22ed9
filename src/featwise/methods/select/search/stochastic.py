"""Searches that move at random."""

import numpy as np

from featwise.arrays import Array
from featwise.methods.select.criteria.base import Subset
from featwise.methods.select.search.state import SearchState, merit

_HOT, _COLD = 0.02, 0.0005
_TOURNAMENT, _ELITE = 3, 2
_FIRST_SIZE = 30
"""A first subset has half of the units, but about this many at most: a wide table's answer is seldom large."""


def annealing(state: SearchState, n_steps: int, rng: np.random.Generator) -> None:
    """Flip one random unit, and accept a loss δ with probability exp(-δ / T) as T falls geometrically.

    A flip that would leave the allowed sizes becomes a swap.
    """
    current = state.of(_subsets(state, _first_masks(state, 1, rng), rng))[0]
    subset = state.visit(current)
    for temperature in np.geomspace(_HOT, _COLD, n_steps).tolist():
        unit = state.free[rng.integers(len(state.free))]
        move, adds = [unit], unit not in subset
        if state.gap(len(subset) + (1 if adds else -1)):
            others = [other for other in state.free if (other in subset) == adds]
            move += [others[rng.integers(len(others))]] if others else []
        if state.gap(len(subset.symmetric_difference(move))):
            continue
        trial = state.after(subset, [tuple(move)])[0]
        if trial.objective >= current.objective - temperature * rng.exponential():
            current, subset = trial, state.visit(trial)


def genetic(state: SearchState, n_generations: int, population_size: int, rng: np.random.Generator) -> None:
    """Breed masks by tournaments of three, uniform crossover and one expected mutation; the best two survive."""
    masks = _first_masks(state, population_size, rng)
    n_children = population_size - _ELITE
    for _ in range(n_generations):
        scored = state.of(_subsets(state, masks, rng))
        order = sorted(range(population_size), key=lambda i: merit(scored[i]), reverse=True)
        state.visit(scored[order[0]])
        masks = masks[order]
        mothers, fathers = masks[rng.integers(population_size, size=(2, n_children, _TOURNAMENT)).min(axis=2)]
        children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
        masks = np.vstack([masks[:_ELITE], children ^ (rng.random(children.shape) < 1 / len(state.free))])


def _first_masks(state: SearchState, count: int, rng: np.random.Generator) -> Array:
    return np.asarray(rng.random((count, len(state.free))) < min(0.5, _FIRST_SIZE / len(state.free)))


def _subsets(state: SearchState, masks: Array, rng: np.random.Generator) -> list[Subset]:
    """Bring each mask over the free units to an allowed size, in place and at random, and return its subset."""
    for mask in masks:
        size = len(state.kept) + int(mask.sum())
        if gap := state.gap(size):
            mask[rng.choice(np.flatnonzero(mask == (size > state.most)), gap, replace=False)] ^= True
    free = np.array(state.free)
    return [state.kept.union(free[mask].tolist()) for mask in masks]
