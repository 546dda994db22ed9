"""Best-first search with compound operators (Kohavi and John 1997)."""

import heapq
from itertools import count

from featwise.methods.select.criteria.base import Subset
from featwise.methods.select.search.space import GAIN, Candidate, Space, merit


def best_first(space: Space, *, forward: bool, patience: int, compound: bool) -> None:
    """Expand the best unexpanded subset by every addition and removal, until ``patience`` expansions find no better.

    Subsets more than one unit away from the allowed sizes wait, so the search heads for those sizes and stays near.
    """
    first = space.of([space.kept if forward else space.full])[0]
    queue = [((0, 0.0, 0), 0, first)]
    order, expanded, stale = count(1), set[int](), 0
    while queue and stale < patience:
        candidate = heapq.heappop(queue)[-1]
        if (code := space.code(candidate.subset)) in expanded:
            continue
        expanded.add(code)
        before, current = space.best, space.visit(candidate)
        children = space.after(current, [(unit,) for unit in space.free])
        if compound:
            children += _compounds(space, current, sorted(children, key=merit, reverse=True))
        for child in children:
            priority = max(0, space.gap(child.size) - 1), -child.merit[0], child.size
            heapq.heappush(queue, (priority, next(order), child))
        heading = space.best is None and space.gap(candidate.size) > 1
        stale = 0 if heading or space.best is not before else stale + 1


def _compounds(space: Space, current: Subset, ranked: list[Candidate]) -> list[Candidate]:
    """Apply the best two moves together, then the best three, and so on while the objective rises."""
    tried, last = [], ranked[0]
    for child in ranked[1:]:
        both = space.after(current, [last.move + child.move])[0]
        tried.append(both)
        if not both.objective > last.objective + GAIN:
            break
        last = both
    return tried
