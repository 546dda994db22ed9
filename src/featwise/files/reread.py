"""Reading a new file by a model's schema, a batch at a time."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.files.column_order import Origin, orders_by_width, positions_in_file
from featwise.files.columns import find_columns
from featwise.files.formats import open_source
from featwise.files.options import Dialect
from featwise.files.source import NO_ROWS, Expected, as_written
from featwise.table import Schema, Table
from featwise.table.convert import Converter
from featwise.table.matching import are_positions


def reread(
    path: str | os.PathLike[str], schema: Schema, used: Array, dialect: Dialect, origin: Origin, carry: Sequence[str]
) -> Iterator[tuple[Table, pd.DataFrame]]:
    """Yield every row in order: a table of the schema's ``used`` columns, and a frame of the ``carry`` columns."""
    wanted = schema.take(used)
    levels = {level for j, known in schema.categories.items() if j not in schema.text for level in known}
    labelled = schema.labels is not None and not are_positions(schema.labels)
    names = [label.removesuffix(" 00:00:00") for label in schema.labels or ()] if labelled else wanted.names
    expected = Expected(names, orders_by_width(schema, origin), levels, origin.target, origin.headers, every_row=True)
    with open_source(path, dialect, expected) as source:
        columns = positions_in_file(source, schema, used, origin)
        carried = find_columns(carry, source.names)
        converter = Converter(source, wanted, columns, dialect)
        for block in source.batches(np.union1d(columns, carried)):
            yield converter.table(block), as_written(block, carried, source.names)
        if not converter.rows:
            raise InputError(NO_ROWS)
        converter.finish()
