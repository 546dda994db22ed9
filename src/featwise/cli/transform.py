"""``featwise transform``."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from featwise.cli.predict import Carry, ModelFile, Output, write_rows
from featwise.cli.reading import File, Rereading

if TYPE_CHECKING:
    import pandas as pd

    from featwise.model.model import Model
    from featwise.table import Table

_CELLS_AT_ONCE = 4_000_000


def transform(
    model: ModelFile, file: File, *, out: Output = None, carry: Carry = None, reading: Rereading | None = None
) -> None:
    """Write the features that a saved model's classifier sees.

    Writes one row per input row, in order. The model may also be one without a classifier, from "apply --save".

    Example: featwise transform out/model.featwise new.csv --carry customerID -o features.csv
    """
    write_rows(model, file, out, carry, reading, _features)


def _features(model: "Model", table: "Table") -> Iterator["pd.DataFrame"]:
    """Yield the features some rows at a time, since sparse ones are written out in full."""
    from featwise.table import Table
    from featwise.table.frames import to_pandas

    features = model.transform(table)
    step = max(1, _CELLS_AT_ONCE // features.schema.width)
    for start in range(0, len(features), step):
        part = features.rows(slice(start, start + step))
        yield to_pandas(Table(part.dense(), part.schema), range(start, start + len(part)))
