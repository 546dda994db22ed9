"""Catalog lines: classifiers."""

from math import log2

from featwise.recipes.catalog.entry import Entry

ENTRIES = [
    Entry(
        "knn",
        "classify.knn:KNN",
        "classify",
        "Vote of the nearest training rows",
        cost=lambda n, p, c: 1e-3 + 1e-8 * n * p + 1e-11 * n * n * (p + 40),
        aliases={"k": "n_neighbors"},
        grid={"k": (1, 3, 7, 15)},
    ),
    Entry(
        "bayes",
        "classify.bayes:NaiveBayes",
        "classify",
        "Gaussian naive Bayes",
        cost=lambda n, p, c: 2e-3 + 2e-8 * n * p + 1e-9 * n * p * c,
        grid={"smoothing": (0.003, 0.03, 0.3)},
    ),
    Entry(
        "tree",
        "classify.trees:Tree",
        "classify",
        "One decision tree",
        cost=lambda n, p, c: 2e-3 + 4e-8 * n * log2(n + 1) * p,
        aliases={"depth": "max_depth", "leaf": "min_leaf"},
        grid={"leaf": (1, 5, 20)},
        sparse=True,
    ),
    Entry(
        "logistic",
        "classify.linear:Logistic",
        "classify",
        "Logistic regression with an L2 penalty",
        cost=lambda n, p, c: 6e-3 + 2e-8 * n * p + 1e-8 * n * (min(n, p) + 100) * (c + 2),
        aliases={"c": "C"},
        grid={"c": (0.01, 0.1, 1, 10, 100)},
        sparse=True,
    ),
    Entry(
        "lda",
        "classify.linear:LDA",
        "classify",
        "Linear discriminant analysis with shrinkage",
        cost=lambda n, p, c: 1e-3 + 2e-8 * n * p + 1e-10 * n * p * min(n, p),
        grid={"shrinkage": (0.001, 0.02, 0.3, 0.8)},
    ),
    Entry(
        "svm",
        "classify.svm:SVM",
        "classify",
        "Support vector machine with a Gaussian kernel",
        cost=lambda n, p, c: 3e-3 + 2e-8 * n * p + min(n, 2e4) ** 2 * (2e-8 + (4e-11 if n <= 4e3 else 5e-10) * p),
        aliases={"c": "C"},
        grid={"c": (0.5, 2, 10, 100), "gamma": (0.1, 0.3, 1, 3)},
    ),
    Entry(
        "forest",
        "classify.trees:Forest",
        "classify",
        "Random forest, or extremely randomised trees",
        cost=lambda n, p, c: 0.07 + 2e-8 * n * p + 2.5e-6 * min(n, 5e4) * log2(n + 1) * p**0.5,
        aliases={"depth": "max_depth", "leaf": "min_leaf", "trees": "n_trees", "share": "max_features"},
        grid={"leaf": (1, 3, 8), "share": (None, 0.5)},
        sparse=True,
    ),
    Entry(
        "boosting",
        "classify.boosting:Boosting",
        "classify",
        "Gradient-boosted trees (LightGBM)",
        cost=lambda n, p, c: (
            5e-3 + (1 if c == 2 else c) * (0.01 + 1e-7 * (n + 2000) * (10 + min(p, 6 * p**0.5 + p / 10)))
        ),
        aliases={"rounds": "n_rounds", "leaves": "n_leaves"},
        grid={"leaves": (4, 16, 48)},
        sparse=True,
    ),
    Entry(
        "vote",
        "classify.combine:Vote",
        "classify",
        "Mean of several recipes' scores",
        cost=lambda n, p, c: 0,
        nested="estimators",
        default_nested=("logistic", "knn"),
    ),
    Entry(
        "threshold",
        "classify.combine:Threshold",
        "classify",
        "A recipe with its own decision threshold for the positive class",
        cost=lambda n, p, c: 0,
        nested="estimator",
        default_nested=("logistic",),
    ),
]
