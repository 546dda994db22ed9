"""The column that names the patient, animal or customer of several rows.

Two rows with one value of such a column share their label, and are alike in the other columns. A real category shows
little of either. Both are measured on pairs of rows, from 0 for chance to 1 for always equal.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from featwise.arrays import Array
from featwise.evaluation.sampling import subsample
from featwise.screening.identifiers import is_even, is_named_as_id
from featwise.table import Labelled, Table

_SAMPLE_ROWS = 5000
_BLOCK_CELLS = 1_000_000
_FINALISTS = 4
_PLACEHOLDER = 20
_MOST_PAIRS = 1000
_MOST_COLUMNS = 100
_LEAST_VALUES = 6
_ENOUGH_VALUES = 12
_LEAST_PAIRS = 8
_ENTITY_NAME = re.compile(
    r"(?i)(^|[^a-z])(patient|subject|participant|person|individual|donor|animal|mouse|rat|customer|client|user|"
    r"speaker|household|kunde|paciente|paziente|cliente|proband|sujet|pacjent)e?([^a-z]*(no|nr|number|code|name))?$"
)


@dataclass(frozen=True, eq=False)
class Entity:
    """A column's ``name``, its position unless it was ignored, and its ``values`` in all the rows.

    It is ``sure`` if the table leaves no doubt. One that ``is_measurement``, as a patient's height is, tells the
    entities apart without being their name.
    """

    name: str
    column: int | None
    values: Array
    sure: bool
    is_measurement: bool

    @property
    def sentence(self) -> str:
        found = f"Rows with the same {self.name} {'belong' if self.sure else 'may belong'} together"
        return f"{found}, so they stay in one fold, and the score is for new values of it"


def group_names(table: Table, column: int | None, values: Array) -> Array:
    """Return each row's group as the user knows it: the levels of a nominal ``column``, and else the ``values``."""
    return table.strings(column) if column is not None and column in table.schema.categories else np.asarray(values)


@dataclass(frozen=True)
class Evidence:
    """What the rows with equal values of a column have in common.

    Attributes
    ----------
    n_values, size : the number of values, and of rows with a typical row's value
    kappa : Cohen's kappa for the labels of two such rows
    local_kappa : the same against rows with neighbouring values, which a measurement gives the same label too
    alike : how much nearer such rows are in the other columns than rows with neighbouring values and the same label
    varied : the same without the columns that follow from this one, as a city's population does
    named : the column is called what an identifier or a subject would be
    code : its values could be names, since they are text, or whole numbers that are spread evenly
    serial : its values are one word with different numbers, such as M01 and M02
    """

    n_values: int
    size: float
    kappa: float
    local_kappa: float
    alike: float
    varied: float
    named: bool
    numeric: bool
    whole: bool
    code: bool
    serial: bool

    @property
    def is_sure(self) -> bool:
        if self.named:
            return self.kappa >= 0.8 or (self.kappa >= 0.1 and self._is_small and self.alike >= 0.15)
        return self._is_small and self.kappa >= 0.8 and self.alike >= 0.3 and (self.code or self.local_kappa >= 0.5)

    @property
    def is_possible(self) -> bool:
        """Whether one of the two signs is strong, and the other at least there."""
        if self.is_sure or (self.named and (self.varied >= 0.15 or (self.size <= 15 and self.local_kappa >= 0.3))):
            return True
        if self.size < 1.5:
            return False
        if self.n_values < _ENOUGH_VALUES:
            return self.kappa >= (0.4 if self.serial else 0.9) and self.varied >= (0.25 if self.serial else 0.45)
        if self.kappa >= 0.9 and ((self.alike >= 0.25 and self.code) or (self.local_kappa >= 0.9 and self.size <= 25)):
            return True
        if not self.code:  # Its values could well be a measurement's.
            return self.whole and self.local_kappa >= 0.4 and self.varied >= 0.45
        if self._is_small and self.size <= 12 and self.kappa >= 0.4 and self.varied >= 0.15:
            return True
        alike = self.varied >= 0.35 and self.kappa >= (0.1 if self._is_small else 0.4)
        return alike or (self._is_small and not self.numeric and self.size <= 8 and self.kappa >= 0.65)

    @property
    def _is_small(self) -> bool:
        return self.n_values >= 20 and 1.5 <= self.size <= 60


def find_entity(data: Labelled, features: Array, rows: Array) -> Entity | None:
    """Return the likeliest entity among all the table's columns, ignored ones too, judged on ``rows``."""
    found = [(entity, evidence) for entity, evidence in candidates(data, features, rows) if evidence.is_possible]
    if not found:
        return None
    return max(found, key=lambda pair: (round(pair[1].kappa + pair[1].alike + pair[1].named / 4, 1), pair[1].code))[0]


def candidates(data: Labelled, features: Array, rows: Array) -> Iterator[tuple[Entity, Evidence]]:
    """Measure the columns whose equal values most often go with equal labels."""
    schema, ignored = data.table.schema, data.table.ignored
    # A sample of this size holds some hundred pairs, even if each value has only two rows.
    sample = np.random.default_rng(0).permutation(subsample(rows, max(_SAMPLE_ROWS, int(30 * np.sqrt(len(rows))))))
    y, width = data.y[sample], 0 if data.table.is_sparse else schema.width
    step = max(1, _BLOCK_CELLS // len(y))
    blocks = (data.table.values[:, start : start + step][sample] for start in range(0, width, step))
    names = [*schema.names[:width], *ignored]
    every = chain(blocks, (codes[sample, None] for codes in ignored.values()))
    kappa = np.concatenate([[], *(_label_sharing(block, y, len(names)) for block in every)])
    likely = [j for j in np.flatnonzero(kappa > 0.05).tolist() if j not in schema.dates]
    likely.sort(key=lambda j: (not _is_named(names[j]), j < width and not schema.nominal[j], -kappa[j]))
    for j in dict.fromkeys([*likely[:_FINALISTS], *sorted(likely, key=lambda j: -kappa[j])[:_FINALISTS]]):
        values = data.table.values[:, j] if j < width else ignored[names[j]]
        counts = pd.Series(values[rows]).value_counts()
        # A value that is far commoner than the others, such as 0 or "unknown", names nobody.
        if len(common := counts.index[counts > max(_PLACEHOLDER * counts.median(), len(rows) / 20)]):
            values, counts = np.where(np.isin(values, common), np.nan, values), counts.drop(common)
        named = _is_named(names[j])
        numeric = j < width and not schema.nominal[j]
        if (kappa[j] < 0.1 and not named) or not _spreads_classes(values[sample], y):
            continue
        others = subsample(features[features != j] if width else features[:0], _MOST_COLUMNS)
        cells = data.table.values[np.ix_(sample, others)] if width else np.empty((len(y), 0))
        local_kappa, alike, varied = _likeness(values[sample], y, Table(cells, schema.take(others)), numeric)
        distinct = np.sort(counts.index.to_numpy(np.float64))
        whole = bool((distinct == np.round(distinct)).all())
        code = not numeric or (whole and is_even(np.diff(distinct)))
        serial = len({re.sub("[0-9]+", "0", level) for level in schema.categories.get(j, ())[:50]} - {"0"}) == 1
        sizes = counts.to_numpy()
        size = float(np.exp(sizes @ np.log(sizes) / sizes.sum()))
        evidence = Evidence(len(sizes), size, kappa[j], local_kappa, alike, varied, named, numeric, whole, code, serial)
        is_measurement = not (code or named or (whole and local_kappa >= 0.4))
        yield Entity(names[j], j if j < width else None, values, evidence.is_sure, is_measurement), evidence


def _is_named(name: str) -> bool:
    return is_named_as_id(name) or bool(_ENTITY_NAME.search(name))


def _label_sharing(block: Array, y: Array, n_tried: int) -> Array:
    """Return Cohen's kappa for the labels of rows with equal values, by column, or 0 where chance may explain it."""
    columns = np.ascontiguousarray(block.T)
    values = np.sort(columns, axis=1)
    tied, n_values = values[:, 1:] == values[:, :-1], (values[:, 1:] > values[:, :-1]).sum(axis=1) + 1
    tried = (tied.sum(axis=1) >= _LEAST_PAIRS) & (n_values >= _LEAST_VALUES)
    tied, labels = tied[tried], y.astype(np.int32)[np.argsort(columns[tried], axis=1)]
    # Only so many pairs of each value count, lest one common value, such as 0, speak for the column.
    places = np.arange(tied.shape[1])
    tied &= places - np.maximum.accumulate(np.where(tied, -1, places), axis=1) <= 2 + len(y) // n_values[tried, None]
    agree = labels[:, 1:] == labels[:, :-1]
    counts = np.bincount(y)
    chance, pairs = counts @ counts / len(y) ** 2, tied.sum(axis=1)
    # With a rare class, a pair or two that agree in it would look like much.
    rarer = (tied & agree & (labels[:, 1:] != counts.argmax())).sum(axis=1)
    kappa = 1 - (tied & ~agree).sum(axis=1) / np.maximum(pairs * (1 - chance), 1e-9)
    found = np.zeros(len(columns))
    found[tried] = kappa * ((kappa * np.sqrt(pairs) > 2 + np.sqrt(2 * np.log(n_tried + 1))) & (rarer >= 4))
    return found


def _likeness(keys: Array, y: Array, others: Table, numeric: bool) -> tuple[float, float, float]:
    """Return ``local_kappa``, ``alike`` and ``varied`` of :class:`Evidence`."""
    known = np.flatnonzero(~np.isnan(keys))
    if not numeric:  # The order of levels means nothing.
        keys = np.random.default_rng(0).permutation(int(keys[known].max()) + 1)[np.nan_to_num(keys).astype(np.intp)]

    def pairs(order: Array) -> tuple[Array, Array]:
        """Return successive rows that have equal values, and those that have neighbouring ones."""
        both = np.column_stack([order[:-1], order[1:]])
        tied = keys[order[1:]] == keys[order[:-1]]
        return both[tied], both[~tied]

    same, next_to = pairs(known[np.argsort(keys[known], kind="stable")])
    differ, usually = (np.mean(y[part[:, 0]] != y[part[:, 1]]) for part in (same, next_to))
    local_kappa = 1 - differ / max(usually, 1e-9) if usually > 0.2 * np.mean(y[1:] != y[:-1]) else 0.0
    same, next_to = pairs(known[np.lexsort((keys[known], y[known]))])
    if not len(same) or not others.schema.width:
        return float(local_kappa), 0.0, 0.0
    same, next_to = (subsample(part, _MOST_PAIRS) for part in (same, next_to))
    cells = others.values[np.concatenate([same, next_to]).ravel()]
    ranks = rankdata(np.nan_to_num(cells, nan=np.inf, posinf=np.inf), axis=0)
    gaps = np.abs(ranks[::2] - ranks[1::2])
    gaps = np.where(others.schema.nominal, gaps > 0, gaps)
    within, between = gaps[: len(same)].mean(axis=0), gaps[len(same) :].mean(axis=0)
    gains = 1 - within[between > 0] / between[between > 0]
    alike, varied = (float(part.sum() / max(1, len(part))) for part in (gains, gains[gains < 1]))
    return float(local_kappa), alike, varied


def _spreads_classes(values: Array, y: Array) -> bool:
    """Tell whether the classes have several values each. If not, the column is another name for the label."""
    per_class = pd.DataFrame({"value": values, "y": y}).dropna().drop_duplicates()["y"].value_counts()
    return bool(per_class.median() >= 3)
