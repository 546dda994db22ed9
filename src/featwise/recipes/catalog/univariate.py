"""Catalog lines: univariate."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
