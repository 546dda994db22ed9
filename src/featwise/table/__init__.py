"""A matrix with a schema, built once at the edge from whatever the user has."""

from featwise.table.build import as_table, conform
from featwise.table.labelled import Labelled, labelled
from featwise.table.schema import Schema
from featwise.table.table import Table

__all__ = ["Labelled", "Schema", "Table", "as_table", "conform", "labelled"]
