"""Catalog lines: feature fusion and dynamic integration."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = [
    Entry(
        "fusion",
        "construct.fusion:FeatureFusion",
        "construct",
        "Appends mean ranks of features that find a rare class; tested with a nested classifier, or without one",
        citation="Tian, Weiss, Hsu and Ma 2007",
        nested="estimator",
    ),
    Entry(
        "dynamic",
        "learn.dynamic:DynamicIntegration",
        "classify",
        "Several recipes, selected or weighted for each row by their errors near it",
        citation="Tsymbal et al. 2003",
        aliases={"k": "n_neighbors"},
        nested="estimators",
        default_nested=("bayes", "tree(depth=3)", "knn"),
    ),
]
