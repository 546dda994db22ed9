"""Groups of rows, from the links between them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from featwise.arrays import Array

NO_LINKS = np.empty((0, 2), np.intp)
"""Links are pairs of rows, one pair to a line."""


def links_within(keys: Array) -> Array:
    """Link each row to the first one with its key. A missing key links nothing."""
    codes = pd.factorize(keys)[0]
    first = np.empty(codes.max(initial=-1) + 2, np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    later = np.flatnonzero((first[codes] != np.arange(len(codes))) & (codes >= 0))
    return np.column_stack([first[codes[later]], later])


def groups_of(links: Iterable[Array], n_rows: int) -> Array:
    """Number the sets of rows that links connect, in the order of their first rows."""
    pairs = np.vstack([NO_LINKS, *links])
    graph = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(n_rows, n_rows))
    return np.asarray(pd.factorize(connected_components(graph, directed=False)[1])[0])


def first_rows(groups: Array, y: Array) -> Array:
    """Return the mask of the first row of each class in each group."""
    return np.asarray(~pd.Series(groups * (int(y.max()) + 1) + y).duplicated().to_numpy())
