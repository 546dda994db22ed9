"""Catalog lines: relief."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
