"""Catalog lines: relief."""

from featwise.recipes.catalog.entry import COUNT, Entry

_ALIASES = {**COUNT, "samples": "n_samples"}
_WITH_NEIGHBOURS = {**_ALIASES, "neighbors": "n_neighbors"}


ENTRIES: list[Entry] = [
    Entry(
        "relief",
        "score.relief:Relief",
        "rank",
        "Differences to the nearest row of each class",
        citation="Kira and Rendell 1992",
        aliases=_ALIASES,
    ),
    Entry(
        "relieff",
        "score.relief:ReliefF",
        "rank",
        "Differences to the nearest rows of each class; finds columns that matter only together",
        citation="Kononenko 1994",
        aliases=_WITH_NEIGHBOURS,
    ),
    Entry(
        "multisurf",
        "score.relief:MultiSURF",
        "rank",
        "ReliefF with a radius for each row in place of a number of neighbours",
        citation="Urbanowicz et al. 2018",
        aliases=_ALIASES,
    ),
    Entry(
        "turf",
        "score.turf:TuRF",
        "rank",
        "ReliefF in rounds that drop the worst columns; finds interactions in wide tables",
        citation="Moore and White 2007",
        aliases=_WITH_NEIGHBOURS,
    ),
]
