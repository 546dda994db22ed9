"""Catalog lines: text."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
