"""Catalog lines: text."""

from featwise.recipes.catalog.entry import Entry
from featwise.recipes.catalog.extractors import SIZE

ENTRIES: list[Entry] = [
    Entry(
        "terms", "extract.text:Terms", "extract", "A sparse column for each word of the free-text columns", revision=2
    ),
    Entry(
        "lsi",
        "extract.text:LSI",
        "extract",
        "Latent semantic indexing: the truncated SVD of the terms",
        citation="Deerwester, Dumais, Furnas, Landauer and Harshman 1990",
        aliases=SIZE,
        revision=2,
    ),
    Entry(
        "text",
        "extract.text:TextBranch",
        "extract",
        "Run steps on the terms of the free-text columns, and join the result to the other columns",
        nested="method",
        default_nested=("lsi",),
        revision=2,
    ),
]
