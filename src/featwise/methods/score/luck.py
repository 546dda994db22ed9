"""The information that a column with many levels gains by luck, and the way to take it off."""

import numpy as np

from featwise.arrays import Array
from featwise.methods.score.counts import Association, ratio
from featwise.table import Labelled

_FEW_LEVELS = 5
_RARE_ROWS = 6
_NOTICEABLE_BITS = 0.005


def levels_bring_luck(data: Labelled) -> bool:
    """Tell whether some column has so many levels, for these rows, that luck would lift it in a ranking."""
    most = int(data.table.schema.levels.max(initial=0))
    bits = (most - 2) * max(1, data.n_classes - 1) / (2 * np.log(2) * len(data))
    return bool(most > _FEW_LEVELS and bits > _NOTICEABLE_BITS)


def with_rare_levels_pooled(codes: Array, levels: Array, weights: Array) -> Array:
    """Merge the levels of a few rows each, whose luck is too uneven to be estimated, in columns with many levels."""
    pooled = np.array(codes, order="F") if (levels > 2 * _FEW_LEVELS).any() else codes
    for j in np.flatnonzero(levels > 2 * _FEW_LEVELS).tolist():
        known = np.flatnonzero(codes[:, j] < levels[j])
        own = codes[known, j].astype(np.intp)
        rare = (np.bincount(own, weights[known]) < _RARE_ROWS)[own]
        pooled[known[rare], j] = own[rare].min(initial=levels[j])
    return pooled


def less_luck(tables: Association) -> Association:
    """Take off what independent variables would show: Miller's (1955) bias, with Williams's (1976) correction."""
    expected = tables.df * (1 + ratio((tables.x_levels + 1) * (tables.y_levels + 1), 6 * tables.n))
    return tables._replace(
        information=np.maximum(tables.information - ratio(expected, 2 * np.log(2) * tables.n), 0),
        chi_squared=np.maximum(tables.chi_squared - tables.df, 0),
    )
