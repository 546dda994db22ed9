"""Catalog lines: extractors."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
