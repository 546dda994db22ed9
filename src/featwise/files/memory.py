"""A frame that is read as a text file of its cells would be."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featwise.cells.arrow import TEXT
from featwise.cells.memory import Frame
from featwise.cells.source import Block


class TextFrame(Frame):
    """Cells from several files. Their types count for nothing: each column gets its kind from all of its text."""

    in_memory = False
    separator = ","

    def __init__(self, frame: pd.DataFrame) -> None:
        texts = pd.DataFrame({name: _spelled(column) for name, column in frame.items()})
        super().__init__(texts, list(texts.columns), np.empty(0, np.intp))

    def blocks(self) -> Iterator[Block]:
        yield self


def _spelled(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    elif pd.api.types.infer_dtype(column).startswith(("mixed", "boolean")):
        column = column.astype(TEXT)
    cells = pa.array(column, from_pandas=True)
    text = cells.cast(pa.large_string())
    if pa.types.is_timestamp(cells.type):
        text = pc.replace_substring_regex(text, r"( 00:00:00)?\.0+$| 00:00:00$", "")
    return pd.Series(text.fill_null(""), dtype=TEXT)
