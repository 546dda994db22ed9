"""Catalog lines: classifiers."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = []
