"""Cells of text, as Arrow holds them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array

Cells: TypeAlias = pa.Array
"""An Arrow array of text, null where there is no cell. Several columns are laid out row after row, so that one call
serves them all, however many they are."""

TEXT = pd.StringDtype("pyarrow", np.nan)
"""The type that pandas 3 calls ``str``. In pandas 2 that name turns a missing cell into the word nan."""


def side_by_side(columns: Sequence[Cells], rows: int) -> Cells:
    """Lay out columns of text row after row."""
    if len(columns) == 1:
        return columns[0]
    return pa.concat_arrays(columns).take(np.arange(len(columns) * rows).reshape(len(columns), rows).T.ravel())


def one_chunk(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def mask(flags: pa.BooleanArray) -> Array:
    """Return Arrow's booleans as NumPy's, with null as false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def possible_signs(cells: Cells, signs: str) -> set[str]:
    """Return the ``signs`` that some cell may hold. One look at the bytes is far quicker than a test of each cell."""
    data = cells.buffers()[2]
    text = b"" if data is None else data.to_pybytes()
    return {sign for sign in signs if sign.encode()[0] in text}
