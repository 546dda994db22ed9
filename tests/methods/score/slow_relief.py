"""The Relief family, written straight from the definitions."""

import numpy as np


def differences(X, levels):
    """Return the difference of every pair of rows in every column."""
    result = np.zeros((len(X), *X.shape))
    for f, column in enumerate(X.T):
        if np.isnan(column).all():
            continue
        if levels[f]:
            a, b = np.meshgrid(column, column)
            result[..., f] = np.where(np.isnan(a + b), 1 - 1 / levels[f], a != b)
            continue
        scaled = (column - np.nanmin(column)) / (np.nanmax(column) - np.nanmin(column) or 1)
        a, b = np.meshgrid(scaled, scaled)
        known = np.fmax(a, b)
        result[..., f] = np.nan_to_num(np.where(np.isnan(a + b), np.maximum(known, 1 - known), abs(a - b)), nan=1)
    return result


def relieff(X, levels, y, k, weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    priors = np.bincount(y, weights) / weights.sum()
    terms = np.zeros(X.shape)
    for i, diffs in enumerate(differences(X, levels)):
        distances = diffs.sum(axis=1).round(9)
        for c in np.unique(y):
            others = np.flatnonzero((y == c) & (np.arange(len(y)) != i))
            if places := min(k, len(others)):
                last = np.sort(distances[others])[places - 1]
                closer, tied = distances[others] < last, distances[others] == last
                mean = (closer + tied * (places - closer.sum()) / tied.sum()) @ diffs[others] / places
                terms[i] += -mean if c == y[i] else mean * priors[c] / (1 - priors[y[i]])
    return np.average(terms, axis=0, weights=weights)


def multisurf(X, levels, y, weights=None):
    terms = np.zeros(X.shape)
    for i, diffs in enumerate(differences(X, levels)):
        distances, others = diffs.sum(axis=1), np.arange(len(y)) != i
        near = others & ((distances - distances[others].mean() + distances[others].std() / 2).round(9) < 0)
        for sign, members in ((1, near & (y != y[i])), (-1, near & (y == y[i]))):
            if members.any():
                terms[i] += sign * diffs[members].mean(axis=0)
    return np.average(terms, axis=0, weights=weights)
