"""Searches that prove their answer the best."""

from itertools import combinations, islice
from math import comb
from operator import attrgetter

from featwise.errors import InputError
from featwise.methods.select.search.sequential import sequential
from featwise.methods.select.search.space import Space

MAX_BRANCHING_UNITS = 200


def exhaustive(space: Space) -> None:
    """Score every subset of an allowed size."""
    sizes, total = range(space.least - len(space.kept), space.most - len(space.kept) + 1), 0
    for size in sizes:
        if (total := total + comb(len(space.free), size)) > space.budget:
            raise InputError(
                f"An exhaustive search of {len(space.free):,} features has more than {space.budget:,} subsets. "
                'Raise max_evaluations, narrow n_features_to_select, or use search="best_first".'
            )
    for size in sizes:
        choices = combinations(space.free, size)
        while chunk := list(islice(choices, 256)):
            space.of([space.kept.union(choice) for choice in chunk])
        if best := space.best_of_size.get(size + len(space.kept)):
            space.visit(best)


def branch_and_bound(space: Space, *, stop_early: bool) -> None:
    """Find the best subset of one size by removing units depth first (Narendra and Fukunaga 1977).

    A branch ends once it scores no more than the best subset of that size, which is exact if no removal can raise the
    score. A forward search supplies the first bound and, if several sizes are allowed, chooses among them.
    """
    if len(space.free) > MAX_BRANCHING_UNITS:
        raise InputError(
            f"Branch and bound starts from all the features and takes at most {MAX_BRANCHING_UNITS}, not "
            f'{len(space.free):,}. Use search="floating", or reduce the table first with a ranker such as anova(k=40).'
        )
    sequential(space, forward=True, floating=False, stop_early=stop_early)
    if (best := space.best) is None:
        return
    space.least = space.most = best.size
    stack = [(space.of([space.full])[0], space.free)]
    while stack:
        node, removable = stack.pop()
        left = node.size - best.size
        if not left or (node.score <= best.score and node.score > -float("inf")):
            continue
        if left == len(removable):  # There is one way down.
            space.after(node.subset, [tuple(removable)])
        else:
            # The removals that hurt most head the largest branches, which are then the likeliest to be cut.
            children = sorted(space.after(node.subset, [(unit,) for unit in removable]), key=attrgetter("score"))
            units = [child.move[0] for child in children]
            stack += [(children[i], units[i + 1 :]) for i in range(len(units) - left + 1)]
        if space.best is not None and space.best is not best:
            space.visit(best := space.best)
