"""Catalog lines: preparation."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
