"""Catalog lines: wrappers and embedded selection."""

from math import log2, sqrt

from featwise.recipes.catalog.entry import COUNT, Entry

_SEARCH = {**COUNT, "evaluations": "max_evaluations", "iterations": "n_iterations", "population": "population_size"}
_FOREST = {**COUNT, "trees": "n_trees", "depth": "max_depth"}
_COUNTS = {"k": (5, 10, 20, 50)}


def _forest_cost(rows: float, columns: float, depth: float) -> float:
    return 0.003 + 4e-8 * rows * columns + 6e-7 * rows * sqrt(columns) * depth


ENTRIES: list[Entry] = [
    Entry(
        "wrapper",
        "select.wrapper:WrapperSelector",
        "select",
        "Searches for the subset with which a classifier cross-validates best",
        cost=lambda rows, columns, classes: 0.02 + min(columns, 8) * columns * (2e-5 + 1e-7 * rows + 2e-10 * rows**2),
        citation="Kohavi and John 1997",
        aliases=_SEARCH,
        grid={"search": ("forward", "floating", "best_first")},
        nested="estimator",
        default_nested=("knn",),
    ),
    Entry(
        "bnb",
        "select.wrapper:CriterionSelector",
        "select",
        "The subset with the largest ratio of scatter between classes to scatter within, by branch and bound",
        cost=lambda rows, columns, classes: 0.003 + 2e-8 * rows * columns + 2e-4 * 1.4 ** min(columns, 28),
        citation="Fukunaga 1991",
        aliases=_SEARCH,
        grid={"k": (2, 3, 5, 10)},
    ),
    Entry(
        "tree_select",
        "select.embedded.trees:TreeSelector",
        "select",
        "The columns on which a pruned tree splits",
        cost=lambda rows, columns, classes: 0.001 + 1.2e-8 * rows * columns * log2(rows + 1),
        citation="Breiman et al. 1984",
        aliases={**COUNT, "depth": "max_depth"},
        grid={"pruning": (0.003, 0.01, 0.03)},
    ),
    Entry(
        "forest_select",
        "select.embedded.trees:ForestSelector",
        "rank",
        "Each column's share of the fall in impurity in a random forest",
        cost=lambda rows, columns, classes: _forest_cost(rows, columns, log2(rows + 1)),
        citation="Breiman 2001",
        aliases=_FOREST,
        grid=_COUNTS,
    ),
    Entry(
        "l1",
        "select.embedded.lasso:L1Selector",
        "select",
        "The columns that L1-penalised logistic regression gives a weight",
        cost=lambda rows, columns, classes: 0.001 + 1e-8 * rows * (columns + 20) * classes,
        citation="Tibshirani 1996",
        aliases=COUNT,
        grid=_COUNTS,
    ),
    Entry(
        "rfe",
        "select.embedded.elimination:RecursiveElimination",
        "select",
        "Drops the columns that a model leans on least, round by round",
        cost=lambda rows, columns, classes: 0.05 + rows * columns * (4e-7 + 1e-9 * min(rows, columns)),
        citation="Guyon et al. 2002",
        aliases=COUNT,
        grid=_COUNTS,
        nested="estimator",
    ),
    Entry(
        "boruta",
        "select.embedded.boruta:Boruta",
        "select",
        "Every column that a forest finds more useful than shuffled columns",
        cost=lambda rows, columns, classes: 15 * _forest_cost(rows, 2 * columns, 5) + 60 * _forest_cost(rows, 30, 5),
        citation="Kursa and Rudnicki 2010",
        aliases={**_FOREST, "rounds": "max_rounds"},
        grid={"keep_tentative": (False, True)},
    ),
]
