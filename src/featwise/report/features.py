"""The chosen columns with their strength and stability, and the loadings of extracted features."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from featwise.advisor.results import Advice, Evidence
from featwise.arrays import Array
from featwise.evaluation.sampling import fewer_rows
from featwise.methods.score.information import SymmetricalUncertainty
from featwise.methods.score.luck import levels_bring_luck
from featwise.methods.score.ranker import Ranker
from featwise.operations.affine import Affine
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.report.stages import reducer
from featwise.table import Schema

_SCORED_CELLS = 2_000_000
_SCORED_ROWS = (300, 10_000)


class Feature(NamedTuple):
    """``strength`` is None for free text, and ``bar`` is its share of the greatest."""

    name: str
    strength: float | None
    bar: float
    stability: float


@dataclass(frozen=True)
class Strengths:
    """The strongest of the columns used. ``ranker`` is the key of the recipe's step that scored them, if one did."""

    features: list[Feature]
    ranker: str | None

    @property
    def measure(self) -> str:
        return f"{self.ranker} score" if self.ranker else "symmetrical uncertainty"


@dataclass(frozen=True, eq=False)
class Loadings:
    """The ``weights`` of the heaviest ``inputs`` (rows) in the first extracted features (columns)."""

    inputs: list[str]
    outputs: list[str]
    weights: Array
    n_inputs: int
    n_outputs: int


def strengths(advice: Advice, most: int) -> Strengths:
    evidence, used = advice.evidence, advice.best.features_used
    ranker, values = _own_scores(evidence, used) or (None, _single_scores(evidence, used))
    greatest = values[np.isfinite(values)].max(initial=0) or 1
    bars = np.nan_to_num(np.clip(values / greatest, 0, 1))
    stability = np.array([advice.stability.get(name, np.nan) for name in used])
    order = np.lexsort((-stability, -np.where(np.isnan(values), np.inf, values)))[:most].tolist()
    return Strengths(
        [Feature(used[j], None if np.isnan(values[j]) else float(values[j]), bars[j], stability[j]) for j in order],
        ranker,
    )


def _own_scores(evidence: Evidence, used: list[str]) -> tuple[str, Array] | None:
    """Prefer the scores by which the columns were chosen: ReliefF, for one, sees what no single column shows."""
    for key, step in reversed(evidence.pipeline.steps):
        if isinstance(step, Ranker) and set(used) <= set(step.schema_.names):
            return key, step.scores_[step.schema_.find(used)]
    return None


def _single_scores(evidence: Evidence, used: list[str]) -> Array:
    data, values = evidence.data, np.full(len(used), np.nan)
    columns = data.table.schema.find(used)
    plain = ~np.isin(columns, list(data.table.schema.text))
    if plain.any():
        cells_per_row = data.table.values.nnz / len(data) + 1 if data.table.is_sparse else len(used)
        sample = fewer_rows(data, int(np.clip(_SCORED_CELLS / cells_per_row, *_SCORED_ROWS)), evidence.seed)
        sample = sample.with_table(sample.table.take(columns[plain]))
        values[plain] = SymmetricalUncertainty("all", adjusted=levels_bring_luck(sample)).learn(sample).scores_
    return values


def loadings(advice: Advice, most_inputs: int = 15, most_outputs: int = 4) -> Loadings | None:
    """Return the loadings of the recipe's last linear extractor, if it has one."""
    found = list(_linear_maps(reducer(advice), advice.evidence.data.table.schema))
    if not found:
        return None
    affine, schema = found[-1]
    weights = affine.weights[:, :most_outputs]
    sizes = np.abs(weights).max(axis=0)
    # An extracted feature's scale is arbitrary, so each is shown against its own heaviest input.
    weights = weights / np.where(sizes > 0, sizes, 1)
    rows = np.argsort(-np.abs(weights).max(axis=1), kind="stable")[:most_inputs]
    rows = rows[np.argsort(np.abs(weights[rows]).argmax(axis=1), kind="stable")]
    outputs = list(affine.output(schema).names[:most_outputs])
    return Loadings(list(schema.take(rows).names), outputs, weights[rows], *affine.weights.shape)


def _linear_maps(operation: Operation, schema: Schema) -> Iterator[tuple[Affine, Schema]]:
    """Yield each weighted sum of encoded columns, with those columns."""
    for inner, given in operation.walk(schema):
        pairs = pairwise(zip(inner.children(), inner.inputs(given), strict=True))
        for (before, _), (step, encoded) in pairs:
            if isinstance(before, Encode) and isinstance(step, Affine):
                yield step, encoded
