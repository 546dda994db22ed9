"""Catalog lines: classifiers."""

from featwise.recipes.catalog.entry import Entry

ENTRIES = [
    Entry(
        "knn",
        "learn.knn:KNN",
        "classify",
        "Vote of the nearest training rows",
        aliases={"k": "n_neighbors"},
        grid={"k": (1, 3, 7, 15)},
    ),
    Entry(
        "bayes", "learn.bayes:NaiveBayes", "classify", "Gaussian naive Bayes", grid={"smoothing": (0.003, 0.03, 0.3)}
    ),
    Entry(
        "tree",
        "learn.trees:Tree",
        "classify",
        "One decision tree",
        aliases={"depth": "max_depth", "leaf": "min_leaf"},
        grid={"leaf": (1, 5, 20)},
        revision=2,
    ),
    Entry(
        "logistic",
        "learn.linear:Logistic",
        "classify",
        "Logistic regression with an L2 penalty",
        aliases={"c": "C"},
        grid={"c": (0.01, 0.1, 1, 10, 100)},
    ),
    Entry(
        "lda",
        "learn.linear:LDA",
        "classify",
        "Linear discriminant analysis with shrinkage",
        grid={"shrinkage": (0.001, 0.02, 0.3, 0.8)},
    ),
    Entry(
        "svm",
        "learn.svm:SVM",
        "classify",
        "Support vector machine with a Gaussian kernel",
        aliases={"c": "C"},
        grid={"c": (0.5, 2, 10, 100), "gamma": (0.1, 0.3, 1, 3)},
    ),
    Entry(
        "kernel",
        "learn.kernel:KernelMachine",
        "classify",
        "Kernel ridge regression of the classes, with a Laplace kernel",
        grid={"penalty": (0.005, 0.05, 0.5)},
    ),
    Entry(
        "forest",
        "learn.trees:Forest",
        "classify",
        "Random forest, or extremely randomised trees",
        aliases={"depth": "max_depth", "leaf": "min_leaf", "trees": "n_trees", "share": "max_features"},
        grid={"leaf": (1, 3, 8), "share": (None, 0.5)},
        revision=3,
    ),
    Entry(
        "boosting",
        "learn.boosting:Boosting",
        "classify",
        "Gradient-boosted trees (LightGBM)",
        aliases={"rounds": "n_rounds", "leaves": "n_leaves"},
        grid={"leaves": (4, 16, 48)},
        revision=2,
    ),
    Entry(
        "vote",
        "learn.combine:Vote",
        "classify",
        "Mean of several recipes' scores",
        nested="estimators",
        default_nested=("logistic", "knn"),
    ),
    Entry(
        "threshold",
        "learn.combine:Threshold",
        "classify",
        "A recipe with its own decision threshold for the positive class",
        nested="estimator",
        default_nested=("logistic",),
    ),
]
