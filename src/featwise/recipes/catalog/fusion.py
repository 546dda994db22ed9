"""Catalog lines: feature fusion and dynamic integration."""

from featwise.recipes.catalog.entry import Entry

ENTRIES: list[Entry] = [
    Entry(
        "fusion",
        "construct.fusion:FeatureFusion",
        "construct",
        "Appends mean ranks of features that find a rare class; tested with a nested classifier, or without one",
        cost=lambda n, p, c: 0.004 + 3e-6 * n + 5e-8 * n * p + min(p * p / 2, 5e5) * (3e-7 + 5e-10 * n),
        citation="Tian, Weiss, Hsu and Ma 2007",
        grid={"k": (2, 3)},
        nested="estimator",
    ),
    Entry(
        "dynamic",
        "classify.dynamic:DynamicIntegration",
        "classify",
        "Several recipes, selected or weighted for each row by their errors near it",
        cost=lambda n, p, c: 2e-3 + 2e-8 * n * p + 1e-11 * n * n * (p + 40),
        citation="Tsymbal et al. 2003",
        aliases={"k": "n_neighbors"},
        grid={"rule": ("ds", "dv", "dvs"), "space": ("original", "npar")},
        nested="estimators",
        default_nested=("bayes", "tree(depth=3)", "knn"),
    ),
]
