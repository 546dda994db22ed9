"""The definitions, written out slowly."""

from collections import Counter
from itertools import combinations

import numpy as np


def entropy(*variables):
    counts = np.array(list(Counter(zip(*variables, strict=True)).values()))
    return float(-(counts / counts.sum() * np.log2(counts / counts.sum())).sum())


def information(x, y):
    return entropy(x) + entropy(y) - entropy(x, y)


def conditional(x, y, given):
    return entropy(x, given) + entropy(y, given) - entropy(x, y, given) - entropy(given)


def uncertainty(x, y):
    return 2 * information(x, y) / (entropy(x) + entropy(y) or 1)


def mdl_cuts(x, y, by_candidates):
    distinct = np.unique(x)
    cuts = (distinct[1:] + distinct[:-1]) / 2
    if not len(cuts):
        return []
    left = [sum(side.mean() * entropy(y[side]) for side in (x <= cut, x > cut)) for cut in cuts]
    cut = cuts[np.argmin(np.round(left, 10))]
    low, k = x <= cut, len(set(y))
    cost = np.log2(len(cuts) if by_candidates else len(x) - 1) + np.log2(3**k - 2) - k * entropy(y)
    cost += sum(len(set(y[side])) * entropy(y[side]) for side in (low, ~low))
    if entropy(y) - min(left) <= max(cost / len(x), 1e-12):
        return []
    return [*mdl_cuts(x[low], y[low], by_candidates), cut, *mdl_cuts(x[~low], y[~low], by_candidates)]


def forward(width, count, first, gain):
    """Start from the best by ``first(j)``, and go on by ``gain(j, chosen)``."""
    chosen = []
    while len(chosen) < count:
        rest = [j for j in range(width) if j not in chosen]
        chosen.append(max(rest, key=lambda j: round(gain(j, chosen) if chosen else first(j), 9)))
    return chosen


def cfs_merit(X, y, subset):
    shared = sum(uncertainty(X[:, i], X[:, j]) for i, j in combinations(subset, 2))
    return sum(uncertainty(X[:, j], y) for j in subset) / np.sqrt(len(subset) + 2 * shared)
