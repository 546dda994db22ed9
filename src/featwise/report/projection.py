"""A sample of the rows in two dimensions."""

import warnings
from dataclasses import dataclass

from featwise.advisor.results import Advice
from featwise.arrays import Array
from featwise.errors import FeatwiseWarning
from featwise.evaluation.sampling import fewer_rows
from featwise.measures.sample import random_columns
from featwise.methods.cost import Size
from featwise.methods.extract.base import Extractor
from featwise.methods.extract.discriminant import NonparametricExtractor, ParametricExtractor
from featwise.methods.extract.pca import PCAExtractor
from featwise.methods.extract.svd import SVDExtractor
from featwise.report.stages import owner, reducer, reducing_steps
from featwise.report.wording import counted
from featwise.table import Labelled, Table

_POINTS = 1_000
_CELLS = 1_000_000
_ROWS_PER_COLUMN = 10
"""With fewer rows than this, axes fitted to the classes would pull even noise apart."""


@dataclass(frozen=True, eq=False)
class Projection:
    """``points`` has a column for each of the one or two ``axes``, and ``source`` says where those come from."""

    points: Array
    y: Array
    axes: tuple[str, ...]
    source: str


def project(advice: Advice) -> Projection:
    """Take the recipe's first two extracted features, or else extract two from what its classifier sees."""
    evidence, steps = advice.evidence, reducing_steps(advice)
    sample = fewer_rows(evidence.data, _POINTS, evidence.seed)
    seen = sample.with_table(reducer(advice).apply(sample.table))
    roles = [step.entry.role for step in steps if not step.entry.method.decodes_columns]
    if roles[-1:] == ["extract"]:
        table = seen.table.take(range(min(2, seen.table.schema.width)))
        which = "first two features" if table.schema.width > 1 else "one feature"
        return Projection(table.dense(), seen.y, table.schema.names, f"the {which} that {owner(advice)} extracts")
    table, how = _extracted(seen, evidence.seed)
    source = f"{how} the {counted(seen.table.schema.width, 'feature')} on which {owner(advice)} classifies"
    return Projection(table.dense(), seen.y, ("Dimension 1", "Dimension 2")[: table.schema.width], source)


def _extracted(data: Labelled, seed: int) -> tuple[Table, str]:
    extractor: Extractor
    if data.table.is_sparse:
        extractor, how = SVDExtractor(2), "the leading singular axes of"
    else:
        width = data.table.schema.width
        data = random_columns(data, _CELLS // len(data), seed)
        if len(data) < _ROWS_PER_COLUMN * Size.of(data).width:
            extractor, how = PCAExtractor(2), "the leading principal components of"
        else:
            # Fisher's method has only one axis to offer for two classes.
            extractor = ParametricExtractor(2) if data.n_classes > 2 else NonparametricExtractor(2)
            how = "the directions that best part the classes, among"
        how += f" a random {data.table.schema.width:,} of" * (data.table.schema.width < width)
    with warnings.catch_warnings(action="ignore", category=FeatwiseWarning):  # One axis will do, if there is no other.
        return extractor.learn(data).operation_.apply(data.table), how
