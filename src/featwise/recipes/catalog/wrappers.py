"""Catalog lines: wrappers."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
