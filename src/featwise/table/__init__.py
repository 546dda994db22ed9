"""The one form of data that methods see: a ``Table``, which is a matrix of floats with a ``Schema``.

``as_table`` learns the schema from whatever the user has, and ``conform`` reads new rows by a known one. ``labelled``
adds the target, weights and groups. ``frames`` turns a table back into the user's kind of container.
"""

from featwise.table.build import as_table, conform
from featwise.table.labelled import Labelled, labelled
from featwise.table.schema import Schema
from featwise.table.table import Table

__all__ = ["Labelled", "Schema", "Table", "as_table", "conform", "labelled"]
