"""Catalog lines: wrappers and embedded selection."""

from featwise.recipes.catalog.entry import COUNT, Entry

_SEARCH = {**COUNT, "evaluations": "max_evaluations", "iterations": "n_iterations", "population": "population_size"}
_FOREST = {**COUNT, "trees": "n_trees", "depth": "max_depth"}
_COUNTS = {"k": (5, 10, 20, 50)}


ENTRIES: list[Entry] = [
    Entry(
        "wrapper",
        "select.wrapper:WrapperSelector",
        "select",
        "Searches for the subset with which a classifier cross-validates best",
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
        citation="Fukunaga 1991",
        aliases=_SEARCH,
        grid={"k": (2, 3, 5, 10)},
    ),
    Entry(
        "tree_select",
        "select.embedded.trees:TreeSelector",
        "select",
        "The columns on which a pruned tree splits",
        citation="Breiman et al. 1984",
        aliases={**COUNT, "depth": "max_depth"},
        grid={"pruning": (0.003, 0.01, 0.03)},
    ),
    Entry(
        "forest_select",
        "select.embedded.trees:ForestSelector",
        "rank",
        "Each column's share of the fall in impurity in a random forest",
        citation="Breiman 2001",
        aliases=_FOREST,
        grid=_COUNTS,
    ),
    Entry(
        "l1",
        "select.embedded.lasso:L1Selector",
        "select",
        "The columns that L1-penalised logistic regression gives a weight",
        citation="Tibshirani 1996",
        aliases=COUNT,
        grid=_COUNTS,
    ),
    Entry(
        "rfe",
        "select.embedded.elimination:RecursiveElimination",
        "select",
        "Drops the columns that a model leans on least, round by round",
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
        citation="Kursa and Rudnicki 2010",
        aliases={**_FOREST, "rounds": "max_rounds"},
        grid={"keep_tentative": (False, True)},
    ),
]
