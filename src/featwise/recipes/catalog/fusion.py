"""Catalog lines: fusion."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
