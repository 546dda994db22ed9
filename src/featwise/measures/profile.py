"""All the measures of a table, in a time that hardly grows with its size."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from featwise.evaluation.sampling import fewer_rows
from featwise.evaluation.task import make_folds
from featwise.kernels.threads import single_threaded
from featwise.measures import interaction
from featwise.measures.information import entropy, information_measures
from featwise.measures.local import local_measures
from featwise.measures.probes import probe_scores, rank_columns
from featwise.measures.sample import bounded_sample, first_that_fit, fullest_first, random_columns
from featwise.measures.statistical import statistical_measures
from featwise.measures.vocabulary import MEASURES
from featwise.table import Labelled

REVISION = 3
"""Raised when a measure changes, so that stored profiles can be told from current ones."""

_INFORMATION_CELLS = 1_000_000
_STATISTICAL_WIDTH = 200
_PROBE_ROWS = 1_500
_PROBE_CELLS = 100_000
_PROBE_WIDTH = 300
_ROWS_FOR_THREE_FOLDS = 500


@dataclass(frozen=True, eq=False)
class Profile:
    """The ``measures`` by name, NaN where undefined, and ``notes`` on what was sampled or skipped.

    ``interacting`` names the columns behind the measure ``interaction``, if that is above 0.
    """

    measures: dict[str, float]
    notes: list[str] = field(default_factory=list)
    interacting: list[str] = field(default_factory=list)


def measure(data: Labelled, seed: int = 0, local: bool = False) -> Profile:
    """Measure a table, and with ``local`` its regions too. Groups stay within a fold; row weights are not used."""
    with single_threaded():
        sample, notes = bounded_sample(data, seed)
        found, seen = describe(data, sample, seed)
        interacting: list[str] = []
        probed = fewer_rows(sample, _PROBE_ROWS, seed)
        if local:
            regional = random_columns(probed, _STATISTICAL_WIDTH, seed)
            found |= local_measures(regional, seed)
            seen["local measures"] = regional.table.shape
        if sample.n_classes < 2 or (probed.groups is not None and np.ptp(probed.groups) == 0):
            notes.append("There are no probe scores: cross-validation needs two classes and two groups of rows.")
        else:
            scores, interacting, shapes = _cross_validate(probed, seed)
            found, seen = found | scores, seen | shapes
    names = [name for name, known in MEASURES.items() if local or known.kind != "local"]
    return Profile({name: float(found.get(name, np.nan)) for name in names}, notes + _samples(data, seen), interacting)


def describe(data: Labelled, sample: Labelled, seed: int) -> tuple[dict[str, float], dict[str, tuple[int, int]]]:
    """Return the measures that need no learner, and the shapes of the parts of ``sample`` that they come from."""
    counted = random_columns(sample, _INFORMATION_CELLS // len(sample), seed, encoded=False)
    encoded = random_columns(sample, _STATISTICAL_WIDTH, seed)
    found = _simple(data) | statistical_measures(encoded) | information_measures(counted)
    return found, {"statistical measures": encoded.table.shape, "information measures": counted.table.shape}


def _simple(data: Labelled) -> dict[str, float]:
    table, (n, width) = data.table, data.table.shape
    counts = data.class_counts[data.class_counts > 0]
    cells = table.values.data if table.is_sparse else table.values
    return {
        "rows": n,
        "features": width,
        "classes": len(counts),
        "features_per_row": width / n,
        "nominal_share": len(table.schema.categories) / width,
        "missing_share": np.count_nonzero(np.isnan(cells)) / (n * width) if table.has_missing else 0,
        "minority_share": counts.min() / n,
        "class_entropy": entropy(counts),
    }


def _cross_validate(data: Labelled, seed: int) -> tuple[dict[str, float], list[str], dict[str, tuple[int, int]]]:
    table, (n, width) = data.table, data.table.shape
    folds = make_folds(data, 3 if n >= _ROWS_FOR_THREE_FOLDS else 5, seed)
    ranks = [rank_columns(data, train) for train, _ in folds]
    order = fullest_first(np.count_nonzero(table.values, axis=0) + n * table.schema.nominal, seed)
    columns = first_that_fit(table, order, max(_PROBE_CELLS // n, _PROBE_WIDTH))
    found, names = interaction.find_interaction(data, folds, ranks)
    shapes = {"probe scores": (n, len(columns)), "search for interactions": (n, min(width, interaction.MAX_COLUMNS))}
    return found | probe_scores(data, columns, folds, ranks, seed), names, shapes


def _samples(data: Labelled, seen: dict[str, tuple[int, int]]) -> list[str]:
    """Say which measures come from less than the whole table."""
    n, width = len(data), data.table.schema.width - len(data.table.schema.text)
    users = defaultdict(list)
    for what, (rows, columns) in seen.items():
        sizes = (rows, n, "rows"), (columns, width, "features")
        if parts := [f"{used:,} of {total:,} {unit}" for used, total, unit in sizes if used < total]:
            users[" and ".join(parts)].append(what)
    return [f"Sampled {size} for the {' and the '.join(whats)}." for size, whats in users.items()]
