"""Catalog lines: wrappers and embedded selection."""

from featwise.recipes.catalog.entry import COUNT, Entry

_SEARCH = {**COUNT, "evaluations": "max_evaluations", "iterations": "n_iterations", "population": "population_size"}
_FOREST = {**COUNT, "trees": "n_trees", "depth": "max_depth"}


ENTRIES: list[Entry] = [
    Entry(
        "wrapper",
        "select.wrapper:WrapperSelector",
        "select",
        "Searches for the subset with which a classifier cross-validates best",
        citation="Kohavi and John 1997",
        aliases=_SEARCH,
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
    ),
    Entry(
        "tree_select",
        "select.embedded.trees:TreeSelector",
        "select",
        "The columns on which a pruned tree splits",
        citation="Breiman et al. 1984",
        aliases={**COUNT, "depth": "max_depth"},
    ),
    Entry(
        "forest_select",
        "select.embedded.trees:ForestSelector",
        "rank",
        "Each column's share of the fall in impurity in a random forest",
        citation="Breiman 2001",
        aliases=_FOREST,
    ),
    Entry(
        "rfm_select",
        "score.learned_metric:LearnedMetricRanker",
        "rank",
        "Each column's weight in a learned metric; finds columns that matter only together",
        citation="Radhakrishnan, Beaglehole, Pandit and Belkin 2024",
        aliases=COUNT,
    ),
    Entry(
        "l1",
        "select.embedded.lasso:L1Selector",
        "select",
        "The columns that L1-penalised logistic regression gives a weight",
        citation="Tibshirani 1996",
        aliases=COUNT,
    ),
    Entry(
        "rfe",
        "select.embedded.elimination:RecursiveElimination",
        "select",
        "Drops the columns that a model leans on least, round by round",
        citation="Guyon et al. 2002",
        aliases=COUNT,
        nested="estimator",
    ),
    Entry(
        "boruta",
        "select.embedded.boruta:Boruta",
        "select",
        "Every column that a forest finds more useful than shuffled columns",
        citation="Kursa and Rudnicki 2010",
        aliases={**_FOREST, "rounds": "max_rounds"},
    ),
]
