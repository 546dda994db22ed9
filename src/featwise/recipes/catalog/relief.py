"""Catalog lines: relief."""

from featwise.recipes.catalog.entry import COUNT, Entry

_ALIASES = {**COUNT, "samples": "n_samples"}
_WITH_NEIGHBOURS = {**_ALIASES, "neighbors": "n_neighbors"}
_COUNTS = {"k": (5, 10, 20, 50)}


def _cost(rows: float, columns: float, classes: float) -> float:
    """Every pair of rows is compared, up to the size at which a sample takes over."""
    return 0.001 + 1e-8 * rows * columns * (1 + classes / 3) + min(3e-11 * rows * rows * (columns + 30), 13)


ENTRIES: list[Entry] = [
    Entry(
        "relief",
        "score.relief:Relief",
        "rank",
        "Differences to the nearest row of each class",
        cost=_cost,
        citation="Kira and Rendell 1992",
        aliases=_ALIASES,
        grid=_COUNTS,
    ),
    Entry(
        "relieff",
        "score.relief:ReliefF",
        "rank",
        "Differences to the nearest rows of each class; finds columns that matter only together",
        cost=_cost,
        citation="Kononenko 1994",
        aliases=_WITH_NEIGHBOURS,
        grid={**_COUNTS, "neighbors": (10, 30)},
    ),
    Entry(
        "multisurf",
        "score.relief:MultiSURF",
        "rank",
        "ReliefF with a radius for each row in place of a number of neighbours",
        cost=lambda rows, columns, classes: 2 * _cost(rows, columns, 2),
        citation="Urbanowicz et al. 2018",
        aliases=_ALIASES,
        grid=_COUNTS,
    ),
    Entry(
        "turf",
        "score.turf:TuRF",
        "rank",
        "ReliefF in rounds that drop the worst columns; finds interactions in wide tables",
        cost=lambda rows, columns, classes: 5 * _cost(rows, columns, classes),
        citation="Moore and White 2007",
        aliases=_WITH_NEIGHBOURS,
        grid=_COUNTS,
    ),
]
