"""Searches that prove their answer the best."""

from itertools import combinations, islice
from math import comb
from operator import attrgetter

from featwise.errors import InputError
from featwise.methods.select.search.sequential import sequential
from featwise.methods.select.search.state import SearchState

MAX_BRANCHING_UNITS = 200


def exhaustive(state: SearchState) -> None:
    """Score every subset of an allowed size."""
    sizes, total = range(state.least - len(state.kept), state.most - len(state.kept) + 1), 0
    for size in sizes:
        if (total := total + comb(len(state.free), size)) > state.budget:
            raise InputError(
                f"An exhaustive search of {len(state.free):,} features has more than {state.budget:,} subsets. "
                'Raise max_evaluations, narrow n_features_to_select, or use search="best_first".'
            )
    for size in sizes:
        choices = combinations(state.free, size)
        while chunk := list(islice(choices, 256)):
            state.of([state.kept.union(choice) for choice in chunk])
        if best := state.best_of_size.get(size + len(state.kept)):
            state.visit(best)


def branch_and_bound(state: SearchState, *, stop_early: bool) -> None:
    """Find the best subset of one size by removing units depth first (Narendra and Fukunaga 1977).

    A branch ends once it scores no more than the best subset of that size, which is exact if no removal can raise the
    score. A forward search supplies the first bound and, if several sizes are allowed, chooses among them.
    """
    if len(state.free) > MAX_BRANCHING_UNITS:
        raise InputError(
            f"Branch and bound starts from all the features and takes at most {MAX_BRANCHING_UNITS}, not "
            f'{len(state.free):,}. Use search="floating", or reduce the table first with a ranker such as anova(k=40).'
        )
    sequential(state, forward=True, floating=False, stop_early=stop_early)
    if (best := state.best) is None:
        return
    state.least = state.most = best.size
    stack = [(state.of([state.full])[0], state.free)]
    while stack:
        node, removable = stack.pop()
        left = node.size - best.size
        if not left or (node.score <= best.score and node.score > -float("inf")):
            continue
        if left == len(removable):  # There is one way down.
            state.after(node.subset, [tuple(removable)])
        else:
            # The removals that hurt most head the largest branches, which are then the likeliest to be cut.
            children = sorted(state.after(node.subset, [(unit,) for unit in removable]), key=attrgetter("score"))
            units = [child.move[0] for child in children]
            stack += [(children[i], units[i + 1 :]) for i in range(len(units) - left + 1)]
        if state.best is not None and state.best is not best:
            state.visit(best := state.best)
