"""Rows that repeat another in all their cells, or in all but a few."""

from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.utils import gen_batches

from featwise.arrays import Array
from featwise.evaluation.sampling import subsample
from featwise.operations.base import mask_of
from featwise.screening.links import NO_LINKS, groups_of, links_within
from featwise.table import Table

_BY_CHANCE = 1e-3
"""A repeat is a copy where fewer than this many would be expected if the columns were independent."""
_STANDS_OUT = 6
_BLOCK_CELLS = 500_000
_MOST_COLUMNS = 200
_SAMPLE_ROWS = 10_000
_SAMPLE_COLUMNS = 60
_SAMPLE_LINKS = 1000
_PARTS = 5
_LEAST_SHARE = 0.05
_MOST_VERSIONS = 8
"""More rows than this that differ in a cell or two are the table's own structure, and not versions of one row."""


class Copies:
    """Finds the links between a table's copied rows. ``y`` holds the classes, or zeros."""

    def __init__(self, table: Table, y: Array) -> None:
        self._table, self._y = table, y
        self._salt = np.random.default_rng(0).integers(2**63, size=table.schema.width, dtype=np.uint64) * 2 + 1
        self._parts = self._part_hashes()
        self._hashes = self._parts.sum(axis=1)
        self._equal = links_within(self._hashes)

    def exact(self) -> Array:
        """Link equal rows, unless they are the natural repeats of a table with few possible rows."""
        links = self._equal
        if not len(links):
            return links
        unlikely = self._surprise(links[:, 1]).sum(axis=1) > np.log(len(self._y) / _BY_CHANCE)
        if self._table.is_sparse or (counts := self._repeats(None)) is None:
            return np.asarray(links[unlikely])
        repeated, natural = counts
        if 0 < repeated.sum() <= natural.sum():  # Columns that depend on each other make natural repeats seem unlikely.
            unlikely[:] = False
        return np.asarray(links[unlikely | self._in_excess(links, repeated, natural)])

    def first_of_equals(self) -> Array:
        """Return the mask of the rows that equal no earlier one."""
        return ~mask_of(self._equal[:, 1], len(self._y))

    def partial(self) -> Array:
        """Link rows that are equal but for a few cells, such as the number of a load."""
        if self._table.is_sparse or self._table.schema.width < 3:
            return NO_LINKS
        for find in (self._but_for_one_column, self._but_for_any_cells):
            if len(links := find()) and self._are_versions(links):
                return links
        return NO_LINKS

    def _but_for_one_column(self) -> Array:
        """Where one column alone keeps many rows apart, link the rows that would be copies without it."""
        rows, columns, cells = self._sample
        apart = np.array([_pairs(self._hashes[rows] - column) for column in cells.T]) - _pairs(self._hashes[rows])
        second, first = np.argsort(apart)[-2:]
        if apart[first] < _STANDS_OUT * apart[second] + 5 or (counts := self._repeats(int(first))) is None:
            return NO_LINKS
        j = columns[first]
        links = links_within(self._hashes - _cell_hashes(self._table.values[:, j]) * self._salt[j])
        return np.asarray(links[self._in_excess(links, *counts)])

    def _but_for_any_cells(self) -> Array:
        """Link rows that share more unusual cells than chance allows. They are found by leaving out parts."""
        found, n_parts = [NO_LINKS], self._parts.shape[1]
        for omitted in (*combinations(range(n_parts), 1), *combinations(range(n_parts), 2 if n_parts > 3 else 0)):
            keys, rows = self._hashes - self._parts[:, omitted].sum(axis=1), self._sample[0]
            # A sample shows whether the links of a tall table are worth finding.
            links = self._unequal(rows[links_within(keys[rows])])
            if len(links) and self._agree(links[:: 1 + len(links) // _SAMPLE_LINKS]).mean() >= _LEAST_SHARE:
                links, step = self._unequal(links_within(keys)), _BLOCK_CELLS // _MOST_COLUMNS
                found += [part[self._agree(part)] for part in np.split(links, range(step, len(links), step))]
        links = np.vstack(found)
        return links if len(links) and self._stand_apart(links) else NO_LINKS

    def _unequal(self, links: Array) -> Array:
        return np.asarray(links[self._hashes[links[:, 0]] != self._hashes[links[:, 1]]])

    def _stand_apart(self, links: Array) -> bool:
        """Tell whether linked rows differ from all others in several times as many cells as from each other."""
        groups = groups_of([links, self._equal], len(self._y))
        rows = self._sample[0]
        others, ratios = self._codes[rows], []
        for one, other in links[:: 1 + len(links) // 30]:
            apart = np.count_nonzero(others != self._codes[one], axis=1)[groups[rows] != groups[one]]
            ratios.append(apart.min(initial=others.shape[1]) / max(1, np.sum(self._codes[one] != self._codes[other])))
        return bool(np.quantile(ratios, 0.25) >= 3)

    def _agree(self, links: Array) -> Array:
        """Tell which pairs agree in most of what is unusual about them, and in too much for chance."""
        one, other = (self._codes[links[:, side]] for side in (0, 1))
        surprise = np.maximum(self._surprise(links[:, 0]), self._surprise(links[:, 1]))
        shared = (surprise * (one == other)).sum(axis=1)
        few = (one != other).sum(axis=1) <= max(1, min(2, one.shape[1] // 3), one.shape[1] // 10)
        return np.asarray(few & (shared > np.log(len(self._y) / _BY_CHANCE)) & (shared > 0.6 * surprise.sum(axis=1)))

    def _are_versions(self, links: Array) -> bool:
        """Tell whether links part a fair share of some class into small sets, once equal rows count as one."""
        distinct = self.first_of_equals()
        groups = groups_of([links, self._equal], len(self._y))[distinct]
        sizes, y = np.bincount(groups)[groups], self._y[distinct]
        linked = np.bincount(y, sizes > 1)
        enough = (linked >= np.maximum(10, 2 * _LEAST_SHARE * np.bincount(y))).any()
        return bool(enough and np.quantile(sizes[sizes > 1], 0.9) <= _MOST_VERSIONS)

    def _repeats(self, without: int | None) -> tuple[Array, Array] | None:
        """Count each class's distinct rows that repeat in the sample, and the most that would do so naturally.

        Where rows repeat naturally, many more differ in a single cell. That says nothing if there are very few distinct
        rows, so then there is no result. A class counts double if its rows all repeat often, and about equally often,
        and it is not much larger than every other.
        """
        rows, _, cells = self._sample
        hashes = self._hashes[rows] - (np.uint64(0) if without is None else cells[:, without])
        cells = cells if without is None else np.delete(cells, without, axis=1)
        if len(pd.unique(hashes)) < len(rows) / _MOST_VERSIONS:
            return None
        sizes = np.bincount(self._y)
        repeated, nearly = np.zeros((2, len(sizes)))
        for label in np.unique(self._y[rows]).tolist():
            members = np.flatnonzero(self._y[rows] == label)
            distinct, first, counts = np.unique(hashes[members], return_index=True, return_counts=True)
            if (counts > 1).any():
                evenly_often = np.median(counts) > max(4, counts.max() / 3)
                padded = evenly_often and sizes[label] <= 1.25 * np.delete(sizes, label).max(initial=0)
                repeated[label] = np.count_nonzero(counts > 1) * (2 if padded else 1)
                nearly[label] = sum(_pairs(distinct - column) for column in cells[members[first]].T)
        return repeated, nearly / 2

    def _in_excess(self, links: Array, repeated: Array, natural: Array) -> Array:
        """Mark the links of the classes with too many repeats, unless equal rows often differ in their label.

        A category's indicators never differ in a single cell, so only the labels show that their repeats are natural.
        """
        labels, shares = self._y[links], np.bincount(self._y) / len(self._y)
        marked = (repeated > natural + 5)[labels].any(axis=1)
        differing = np.count_nonzero(marked & (labels[:, 0] != labels[:, 1]))
        return np.asarray(marked & (differing <= 0.4 * (1 - shares @ shares) * marked.sum()))

    @cached_property
    def _sample(self) -> tuple[Array, Array, Array]:
        """Some rows, some columns, and the hashes of those cells."""
        n, width = self._table.shape
        size = max(_SAMPLE_ROWS, int(20 * np.sqrt(n)))  # Enough to hold both rows of some hundred pairs.
        rows = np.sort(subsample(np.arange(n), size))
        columns = np.arange(width)[:: 1 + width // _SAMPLE_COLUMNS]
        return rows, columns, _cell_hashes(self._table.values[np.ix_(rows, columns)]) * self._salt[columns]

    @cached_property
    def _codes(self) -> Array:
        columns = self._table.values.T[:: 1 + self._table.schema.width // _MOST_COLUMNS]
        codes = np.empty((len(self._y), len(columns)), np.int32, order="F")
        for j, column in enumerate(columns):
            codes[:, j] = pd.factorize(column, use_na_sentinel=False)[0]
        return codes

    @cached_property
    def _value_surprises(self) -> tuple[Array, Array]:
        """Minus the log share of each value, column after column, and where each column's begin."""
        counts = [np.bincount(column) for column in self._codes.T]
        return -np.log(np.concatenate(counts) / len(self._y)), np.cumsum([0, *map(len, counts[:-1])])

    def _surprise(self, rows: Array) -> Array:
        """Return minus the log probability of these rows' cells. A sparse table's are summed, over its filled cells."""
        if not self._table.is_sparse:
            surprises, starts = self._value_surprises
            return np.asarray(surprises[self._codes[rows] + starts])
        filled = self._table.values != 0
        shares = np.maximum(np.asarray(filled.sum(axis=0)).ravel(), 1) / len(self._y)
        cells = self._table.values.data
        per_value = entropy(np.unique(cells[:: 1 + len(cells) // _SAMPLE_ROWS], return_counts=True)[1])
        return np.asarray(filled[rows] @ (per_value - np.log(shares)))[:, None]

    def _part_hashes(self) -> Array:
        """Hash each row in parts, which add up. Column j belongs to part j modulo their number."""
        (n, width), values = self._table.shape, self._table.values
        if self._table.is_sparse:
            blocks = (values[rows] for rows in gen_batches(n, max(1, _BLOCK_CELLS // (1 + values.nnz // n))))
            sums = ((np.cumsum(_cell_hashes(b.data) * self._salt[b.indices]), b.indptr) for b in blocks)
            return np.concatenate([np.diff(np.r_[np.uint64(0), total][ends]) for total, ends in sums])[:, None]
        n_parts = min(_PARTS, width)
        parts = np.empty((n, n_parts), np.uint64)
        for rows in gen_batches(n, max(1, _BLOCK_CELLS // width)):
            cells = _cell_hashes(values[rows])
            for k in range(n_parts):
                parts[rows, k] = cells[:, k::n_parts] @ self._salt[k::n_parts]
        return parts


def _cell_hashes(cells: Array) -> Array:
    # One bit pattern for every NaN, and one for both zeros.
    plain = np.where(np.isnan(cells), np.inf, cells + 0.0)
    return np.asarray(pd.util.hash_array(plain.ravel()).reshape(cells.shape))


def _pairs(keys: Array) -> int:
    """Count the pairs of equal keys."""
    counts = np.bincount(pd.factorize(keys)[0])
    return int(counts @ (counts - 1)) // 2
