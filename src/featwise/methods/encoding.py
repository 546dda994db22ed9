"""Learning how to turn a mixed table into plain numbers."""

import numpy as np

from featwise.arrays import Array
from featwise.operations.encode import MISSING, NUMBER, Encode
from featwise.table import Table

MAX_LEVELS = 100
"""Only a nominal column's most frequent levels get an indicator."""


def learn_encoding(
    table: Table, *, scale: bool = True, impute: bool = True, flag_missing: bool = False, max_levels: int | None = None
) -> Encode:
    """Learn one indicator per level of each nominal column, and the mean and spread of every resulting column.

    Missing is a level, two levels need one indicator, and only the ``max_levels`` most frequent get one. ``scale``
    gives z-scores (divisor n; a constant column becomes 0), ``impute`` puts the mean in place of a missing number,
    and ``flag_missing`` adds an indicator of that. Every input column has at least one output column, in order.
    """
    key = "encoding", scale, impute, flag_missing and table.has_missing, max_levels if table.schema.categories else None
    if key not in table.learned:
        table.learned[key] = _learn_encoding(table, scale, impute, flag_missing, max_levels)
    encoding: Encode = table.learned[key]
    return encoding


def _learn_encoding(table: Table, scale: bool, impute: bool, flag_missing: bool, max_levels: int | None) -> Encode:
    values = table.dense()
    width = table.schema.width
    origins, levels = np.arange(width), np.full(width, NUMBER)
    mean, spread = column_moments(values, table.has_missing)
    special = {j: _indicators(values[:, j], max_levels) for j in table.schema.categories}
    if flag_missing and table.has_missing:
        shares = np.isnan(values).mean(axis=0)
        for j in np.flatnonzero((shares > 0) & (shares < 1) & ~table.schema.nominal).tolist():
            special[j] = np.array([NUMBER, MISSING]), np.array([0, shares[j]])
    if special:
        counts = np.ones(width, np.intp)
        counts[list(special)] = [len(codes) for codes, _ in special.values()]
        origins, levels, mean, spread = (np.repeat(part, counts) for part in (origins, levels, mean, spread))
        places = np.flatnonzero(np.isin(origins, list(special)))
        levels[places], share = (np.concatenate(part) for part in zip(*map(special.get, sorted(special)), strict=True))
        indicator = levels[places] != NUMBER
        mean[places[indicator]] = share[indicator]
        spread[places[indicator]] = np.sqrt(share * (1 - share))[indicator]
    fill = mean if impute else None
    if not scale:
        return Encode(origins, levels, np.zeros_like(mean), np.ones_like(mean), fill)
    return Encode(origins, levels, mean, reciprocal(spread), fill)


def distance_encoding(table: Table, *, scale: bool = True) -> Encode:
    """Learn an encoding in which a differing level counts about as much as a differing number."""
    plain = learn_encoding(table, max_levels=MAX_LEVELS)
    nominal = table.schema.nominal[plain.origins]
    gain = np.where(nominal, 1.0, plain.gain) if scale else np.ones_like(plain.gain)
    # Two rows' z-scores differ by 2 in the mean square, and so do two levels' pair of indicators, or a lone one.
    lone = nominal & (np.bincount(plain.origins)[plain.origins] == 1)
    gain = gain * np.where(lone, np.sqrt(2), 1) * (plain.gain > 0)
    return Encode(plain.origins, plain.levels, plain.center, gain, plain.fill)


def learn_sparse_encoding(table: Table) -> Encode:
    """Learn to drop a sparse table's empty columns and scale the others into [-1, 1]."""
    largest = np.zeros(table.schema.width)
    np.fmax.at(largest, table.values.indices, np.abs(table.values.data))
    origins = np.flatnonzero(largest) if largest.any() else np.arange(1)
    return Encode.scaling(origins, gain=1 / np.where(largest > 0, largest, 1)[origins], sparse=True)


def column_moments(values: Array, has_missing: bool) -> tuple[Array, Array]:
    """Return each column's mean, and its standard deviation once missing cells hold that mean.

    Both are taken about a value of the column, so a large offset costs no precision and a constant's spread is 0.
    """
    anchor = np.nan_to_num(np.fmax.reduce(values, axis=0)) if has_missing else values[0]
    offsets = np.subtract(values, anchor, dtype=np.float64)
    if has_missing:
        gaps = np.isnan(offsets)
        offsets[gaps] = 0
        shift = offsets.sum(axis=0) / np.maximum(len(values) - gaps.sum(axis=0), 1)
        offsets -= shift
        offsets[gaps] = 0
    else:
        shift = offsets.mean(axis=0)
        offsets -= shift
    return anchor + shift, np.sqrt(np.einsum("ij,ij->j", offsets, offsets) / len(values))


def varying_z_scores(values: Array) -> Array:
    """Return the z-scores of the columns that are not constant. No cell may be missing."""
    mean, spread = column_moments(values, has_missing=False)
    varying = spread > 0
    return np.asarray((values[:, varying] - mean[varying]) / spread[varying])


def reciprocal(scales: Array) -> Array:
    """Turn spreads into the gains that give z-scores, or back. Both are 0 for a constant column."""
    return np.asarray(np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0))


def _indicators(codes: Array, max_levels: int | None) -> tuple[Array, Array]:
    """Return the levels of a nominal column that get an indicator, and the share of the rows that each has."""
    counts = np.bincount(np.where(np.isnan(codes), MISSING, codes).astype(np.intp) - MISSING)
    present = np.flatnonzero(counts)
    if len(present) == 2:
        present = present[1:]
    elif max_levels is not None and len(present) > max_levels:
        present = np.sort(np.argsort(-counts, kind="stable")[:max_levels])
    return present + MISSING, counts[present] / len(codes)
