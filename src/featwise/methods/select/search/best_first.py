"""Best-first search: the loop, and its use on any criterion with compound operators (Kohavi and John 1997)."""

import heapq
from collections.abc import Callable, Hashable, Iterator
from operator import itemgetter
from typing import TypeVar

from featwise.methods.select.criteria.base import Subset
from featwise.methods.select.search.state import GAIN, Candidate, SearchState, merit

Node = TypeVar("Node")
Children = Iterator[tuple[tuple[float, ...], Node]]
"""Nodes with their priorities, the lowest first."""


def expand_best_first(
    start: Node, key: Callable[[Node], Hashable], expand: Callable[[Node], tuple[bool, Children[Node]]], patience: int
) -> None:
    """Expand the best node whose ``key`` is new, the oldest on ties, until ``patience`` in a row make no progress.

    ``expand`` tells whether it made progress, and gives the children. The queue holds only the next of each parent's.
    """
    queue: list[tuple[tuple[float, ...], int, Node, Children[Node]]] = [((), 0, start, iter(()))]
    expanded, stale = set[Hashable](), 0

    def offer(age: int, children: Children[Node]) -> None:
        if child := next(children, None):
            heapq.heappush(queue, (child[0], age, child[1], children))

    while queue and stale < patience:
        _, age, node, siblings = heapq.heappop(queue)
        offer(age, siblings)
        if (name := key(node)) not in expanded:
            expanded.add(name)
            progress, children = expand(node)
            stale = 0 if progress else stale + 1
            offer(len(expanded), children)


def best_first(state: SearchState, *, forward: bool, patience: int, compound: bool) -> None:
    """Expand subsets by every addition and removal.

    Subsets more than one unit away from the allowed sizes wait, so the search heads for those sizes and stays near.
    """

    def expand(candidate: Candidate) -> tuple[bool, Children[Candidate]]:
        before, current = state.best, state.visit(candidate)
        children = state.after(current, [(unit,) for unit in state.free])
        if compound:
            children += _compounds(state, current, sorted(children, key=merit, reverse=True))
        ranked = [((max(0, state.gap(child.size) - 1), -merit(child)[0], child.size), child) for child in children]
        heading = state.best is None and state.gap(candidate.size) > 1
        return heading or state.best is not before, iter(sorted(ranked, key=itemgetter(0)))

    start = state.of([state.kept if forward else state.full])[0]
    expand_best_first(start, lambda candidate: state.code(candidate.subset), expand, patience)


def _compounds(state: SearchState, current: Subset, ranked: list[Candidate]) -> list[Candidate]:
    """Apply the best two moves together, then the best three, and so on while the objective rises."""
    tried, last = [], ranked[0]
    for child in ranked[1:]:
        both = state.after(current, [last.move + child.move])[0]
        tried.append(both)
        if not both.objective > last.objective + GAIN:
            break
        last = both
    return tried
