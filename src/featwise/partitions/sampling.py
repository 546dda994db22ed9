"""A stratified sample of a table in parts, in two passes: count each part's labels, then take its share of the rows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.cells.source import Kind
from featwise.cells.spelling import spell
from featwise.cells.typed import kind_of
from featwise.errors import InputError, warn
from featwise.evaluation.task import task_of
from featwise.partitions.parts import PartitionedTable, Parts, Reader
from featwise.table.labelled import labelled, looks_continuous
from featwise.table.table import Table

MOST_ROWS = 200_000
_FEWEST_ROWS = 1_000
_CELLS = 10_000_000
_MOST_CLASSES = 10_000


@dataclass(frozen=True, eq=False)
class RawSample:
    """The sampled rows in ``pieces``, as the reader gives them, and how many rows each ``stands_for``.

    ``rows`` counts the whole table's, with or without a label. ``uneven`` tells that a rare class has more than its
    share. ``stratified`` is false if the labels are measurements.
    """

    parts: Parts
    pieces: list[Any]
    stands_for: Array
    rows: int
    uneven: bool
    stratified: bool

    def to_table(self, table: Table, y: pd.Series, target: str) -> PartitionedTable:
        """Return the whole table, given the pieces read as features and labels. Reading may find more gaps."""
        known = np.asarray(y.notna())
        stands_for = self.stands_for[known]
        rows = round(stands_for.sum())
        if rows < self.rows:
            warn(f"Left out {self.rows - rows:,} of {self.rows:,} rows, which have no label.")
        weights = stands_for / stands_for.mean() if self.uneven else None
        sample = labelled(table if known.all() else table.rows(known), y[known], weights, continuous=True)
        task = task_of(sample)
        if task.has_classes and not self.stratified:  # Measurements may look like classes in a sample.
            sample = replace(sample, y=task.decode(sample.y).astype(np.float64), classes=np.empty(0))
        return PartitionedTable(self.parts, sample, target, rows)


def draw_sample(parts: Parts, width: int) -> RawSample:
    """Sample the labelled rows. The same rows in the same order give the same sample, however they are divided.

    Classes keep their shares, but a rare one is thinned no further than to a quarter of an equal share.
    """
    per_part: list[_LabelCounts] = parts.total(_count_labels)
    strata = _strata(per_part)
    counts = np.array([[c.known] if strata is None else [c.labels[label] for label in strata] for c in per_part])
    sizes = counts.sum(axis=0)
    size = min(max(_CELLS // width, _FEWEST_ROWS), MOST_ROWS)
    shares = np.minimum(sizes, np.diff(np.cumsum(sizes) * size // sizes.sum(), prepend=0))
    quotas = np.maximum(shares, np.minimum(sizes, max(1, size // (4 * len(sizes)))))
    rng = np.random.default_rng(0)
    # Rows are numbered stratum by stratum, first through the whole table and then within each part.
    firsts = np.cumsum(sizes) - sizes
    chosen = np.concatenate(
        [first + rng.choice(n, k, False) for first, n, k in zip(firsts, sizes, quotas, strict=True)]
    )
    chosen.sort()
    starts = firsts + np.cumsum(counts, axis=0) - counts
    wanted = [_within(chosen, start, count) for start, count in zip(starts, counts, strict=True)]
    pieces, stratum_of = parts.total(partial(_pick, strata), counts.tolist(), wanted)
    stands_for = (sizes / quotas)[np.concatenate(stratum_of)]
    rows = sum(counted.rows for counted in per_part)
    return RawSample(parts, pieces, stands_for, rows, bool((quotas > shares).any()), strata is not None)


def describe(partitioned: PartitionedTable) -> str:
    """Name the sample for a note."""
    sample = partitioned.sample
    weighted = "" if sample.weights is None else ", weighted to the real class shares"
    kind = "stratified" if task_of(sample).has_classes else "random"
    return f"a {kind} sample of {len(sample):,} of the {partitioned.rows:,} rows{weighted}"


class _LabelCounts:
    """A part's labels. They are counted only until they are too many to be classes."""

    def __init__(self, batches: Iterable[pd.Series]) -> None:
        self.rows = self.known = 0
        self.numeric = True
        self.labels: Counter[Any] = Counter()
        for labels in batches:
            known = labels.dropna()
            self.rows += len(labels)
            self.known += len(known)
            if len(known) and len(self.labels) <= _MOST_CLASSES:
                counts = known.value_counts().iloc[: _MOST_CLASSES + 1]
                self.labels += Counter(dict(zip(counts.index.tolist(), counts.tolist(), strict=True)))
                self.numeric &= kind_of(known) == Kind.NUMERIC


def _count_labels(reader: Reader, part: object) -> list[_LabelCounts]:
    return [_LabelCounts(reader.labels(part))]


def _strata(per_part: list[_LabelCounts]) -> dict[Any, int] | None:
    """Return the number of each label's stratum, or ``None`` for measurements, which all share one."""
    labels: Counter[Any] = Counter()
    for counted in per_part:
        labels.update(counted.labels if len(labels) <= _MOST_CLASSES else ())
    if not labels:
        raise InputError("No row has a label. Check which column is the target.")
    many = len(labels) > _MOST_CLASSES
    if all(counted.numeric for counted in per_part):
        if many or looks_continuous(np.array(list(labels), float), np.array(list(labels.values()))):
            return None
    elif many:
        raise InputError(
            f"The target has over {_MOST_CLASSES:,} values, like an identifier. Choose a column of classes."
        )
    return {label: k for k, label in enumerate(sorted(labels, key=spell))}


def _within(chosen: Array, starts: Array, counts: Array) -> Array:
    """Return the chosen numbers that fall in one part's runs, as the part numbers its own rows."""
    low, high = np.searchsorted(chosen, starts), np.searchsorted(chosen, starts + counts)
    shifts = starts - (np.cumsum(counts) - counts)
    return np.concatenate([chosen[a:b] - shift for a, b, shift in zip(low, high, shifts, strict=True)])


def _pick(
    strata: dict[Any, int] | None, reader: Reader, part: Any, counts: list[int], wanted: Array
) -> tuple[list[Any], list[Array]]:
    """Return a part's sampled rows and their strata."""
    following = np.cumsum(counts) - counts
    stratum_of = []

    def choose(labels: pd.Series) -> Array:
        if strata is None:
            stratum = np.where(labels.notna(), 0, -1)
        else:
            codes, found = pd.factorize(labels)
            stratum = np.array([*(strata.get(label, -1) for label in found.tolist()), -1])[codes]
        place = pd.Series(stratum).groupby(stratum).cumcount().to_numpy()
        mask = np.isin(following[stratum] + place, wanted) & (stratum >= 0)
        following[:] += np.bincount(stratum + 1, minlength=len(counts) + 1)[1:]
        stratum_of.append(stratum[mask])
        return np.asarray(mask)

    return reader.pick(part, choose) if len(wanted) else [], stratum_of
