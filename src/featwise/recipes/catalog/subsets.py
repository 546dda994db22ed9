"""Catalog lines: subsets."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
