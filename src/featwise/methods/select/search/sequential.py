"""Searches that add or remove one unit at a time."""

from operator import attrgetter

import numpy as np

from featwise.errors import InputError
from featwise.methods.select.criteria.base import Subset
from featwise.methods.select.search.state import GAIN, Candidate, SearchState


def sequential(state: SearchState, *, forward: bool, floating: bool, stop_early: bool) -> None:
    """Make the best single addition, or removal, until the far end of the allowed sizes.

    With ``stop_early`` the search ends at the first step that finds nothing better. A ``floating`` search follows
    each step with steps back, for as long as they beat every subset of their size on the path (Pudil et al. 1994).
    """
    start = state.kept if forward else state.full
    end = state.most if forward else state.least
    steps = (state.least - len(start)) if forward else (len(start) - state.most)
    if (needed := steps * (2 * len(state.free) - steps + 1) // 2) > state.budget:
        raise InputError(
            f"This search must score {needed:,} subsets, and max_evaluations allows {state.budget:,}. "
            "Raise that, search from the other end, or reduce the table first with a ranker such as anova(k=100)."
        )
    current = state.visit(state.of([start])[0])
    records: dict[int, float] = {}
    while len(current) != end:
        before = state.best
        step = _best_step(state, current, forward)
        current, went_back = state.visit(step), False
        records[step.size] = max(step.score, records.get(step.size, -np.inf))
        while floating and len(current ^ start) > 2:
            back = _best_step(state, current, not forward)
            if not back.score > records[back.size] + GAIN:
                break
            current, went_back, records[back.size] = state.visit(back), True, back.score
        if stop_early and before is not None and state.best is before and not went_back:
            break


def _best_step(state: SearchState, current: Subset, add: bool) -> Candidate:
    moves = [(unit,) for unit in state.free if (unit in current) != add]
    return max(state.after(current, moves), key=attrgetter("score"))
