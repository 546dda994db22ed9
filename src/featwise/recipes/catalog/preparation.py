"""Catalog lines: preparation."""

from math import log2

from featwise.recipes.catalog.entry import Entry

_TEXTBOOK = "Han and Kamber, Data Mining: Concepts and Techniques, ch. 3"


def _one_pass(n: float, p: float, c: float) -> float:
    return 3e-4 + 1e-8 * n * p


def _one_sort(n: float, p: float, c: float) -> float:
    return 5e-4 + 5e-6 * p + 3e-9 * n * log2(n + 1) * p


def _neighbours(n: float, p: float, c: float) -> float:
    return 2e-3 + 2e-8 * n * p + 3e-11 * n * min(n, 2e4) * (p + 40)


ENTRIES = [
    Entry(
        "drop_missing",
        "prepare.missing:MissingRowDropper",
        "prepare",
        "Leave out the training rows that have a missing value",
        cost=_one_pass,
        changes_rows=True,
    ),
    Entry(
        "impute",
        "prepare.missing:Imputer",
        "prepare",
        "Fill missing cells with the column's mean, median or mode",
        cost=_one_pass,
        grid={"strategy": ("mean", "median")},
    ),
    Entry(
        "impute_class",
        "prepare.missing:ClassImputer",
        "prepare",
        "Fill the training rows' missing cells with their class's mean or mode",
        cost=lambda n, p, c: 2e-4 * c + 3 * _one_pass(n, p, c),
        citation=_TEXTBOOK,
        changes_rows=True,
    ),
    Entry(
        "impute_model",
        "prepare.predicted:ModelImputer",
        "prepare",
        "Predict missing cells from the other columns",
        cost=lambda n, p, c: 5 * p * (3e-3 + min(n, 1e4) * p * (1e-7 + 5e-10 * min(n, p))),
        citation="van Buuren and Groothuis-Oudshoorn 2011",
        grid={"classifier": ("tree", "bayes")},
    ),
    Entry(
        "smooth",
        "prepare.smooth:BinSmoother",
        "prepare",
        "Replace numbers by the mean or the nearer boundary of their equal-depth bin",
        cost=_one_sort,
        citation=_TEXTBOOK,
        aliases={"bins": "n_bins"},
        grid={"bins": (3, 10, 30), "by": ("means", "boundaries")},
    ),
    Entry(
        "smooth_regression",
        "prepare.smooth:RegressionSmoother",
        "prepare",
        "Replace numbers by their fitted values from other columns",
        cost=lambda n, p, c: p * (1e-3 + n * p * (2e-8 + 3e-10 * min(n, p))),
        citation=_TEXTBOOK,
    ),
    Entry(
        "outliers",
        "prepare.column_outliers:ColumnOutliers",
        "prepare",
        "Flag, drop or blank values far out in their column: z-score, IQR or Grubbs's test",
        cost=_one_sort,
        citation="Grubbs 1969",
        grid={"rule": ("z", "iqr", "grubbs")},
        changes_rows=True,
    ),
    Entry(
        "outliers_ellipsoid",
        "prepare.row_outliers:EllipsoidOutliers",
        "prepare",
        "Flag, drop or blank rows with a large robust Mahalanobis distance",
        cost=lambda n, p, c: 0.05 + min(n, 2e4) * (4e-4 + 1e-6 * p * p),
        citation="Rousseeuw and Van Driessen 1999",
        grid={"level": (0.001, 0.025)},
        changes_rows=True,
    ),
    Entry(
        "outliers_distance",
        "prepare.row_outliers:DistanceOutliers",
        "prepare",
        "Flag, drop or blank rows far from their k-th neighbour",
        cost=_neighbours,
        aliases={"k": "n_neighbors"},
        grid={"threshold": (1.5, 3)},
        changes_rows=True,
    ),
    Entry(
        "outliers_lof",
        "prepare.row_outliers:LocalOutliers",
        "prepare",
        "Flag, drop or blank rows with a high local outlier factor",
        cost=lambda n, p, c: 4 * _neighbours(n, p, c),
        citation="Breunig et al. 2000",
        aliases={"k": "n_neighbors"},
        grid={"threshold": (1.5, 2)},
        changes_rows=True,
        savable=False,
    ),
    Entry(
        "outliers_dbscan",
        "prepare.cluster_outliers:DBSCANOutliers",
        "prepare",
        "Flag, drop or blank the rows that DBSCAN calls noise",
        cost=_neighbours,
        citation="Ester et al. 1996",
        grid={"min_samples": (5, 10)},
        changes_rows=True,
    ),
    Entry(
        "outliers_kmeans",
        "prepare.cluster_outliers:KMeansOutliers",
        "prepare",
        "Flag, drop or blank the rows of small, distant k-means clusters",
        cost=lambda n, p, c: 5e-3 + 2e-8 * n * p + 3e-7 * min(n, 2e4) * p,
        aliases={"k": "n_clusters"},
        grid={"k": (8, 20)},
        changes_rows=True,
    ),
    Entry(
        "codes",
        "prepare.codes:CodeCleaner",
        "prepare",
        "Give each label one spelling, apply synonyms and make sentinel codes missing",
        cost=lambda n, p, c: 1e-4 * p + _one_pass(n, p, c),
    ),
    Entry(
        "zscore",
        "prepare.normalise:ZScoreNormaliser",
        "prepare",
        "Scale numbers to mean 0 and standard deviation 1",
        cost=_one_pass,
    ),
    Entry(
        "minmax",
        "prepare.normalise:MinMaxNormaliser",
        "prepare",
        "Scale numbers to a range",
        cost=_one_pass,
        aliases={"range": "feature_range"},
    ),
    Entry(
        "quantile",
        "prepare.quantile:QuantileNormaliser",
        "prepare",
        "Map numbers through their quantiles to a normal scale",
        cost=_one_sort,
        aliases={"knots": "n_knots"},
    ),
    Entry(
        "aggregate",
        "prepare.aggregate:Aggregator",
        "prepare",
        "Merge the training rows that share a key or a period",
        cost=lambda n, p, c: 3e-3 + 2e-7 * n + 3e-8 * n * p,
        example="aggregate(by=a)",
        changes_rows=True,
    ),
    Entry(
        "generalise",
        "prepare.generalise:Generaliser",
        "prepare",
        "Move values up a concept hierarchy, or name ranges of numbers",
        cost=_one_pass,
        citation=_TEXTBOOK,
        example="generalise(columns=a, ranges={low: [none, 0], high: [0, none]})",
    ),
    Entry(
        "discretise",
        "prepare.discretise:BinDiscretizer",
        "prepare",
        "Cut numbers into intervals of equal depth, of equal width, or by k-means",
        cost=lambda n, p, c: 3e-5 * p + _one_sort(n, p, c),
        aliases={"bins": "n_bins"},
        grid={"bins": (3, 5, 10), "strategy": ("depth", "width", "kmeans")},
    ),
    Entry(
        "centres",
        "prepare.centres:ClusterCentres",
        "prepare",
        "Replace the training rows by each class's k-means centres, weighted by size",
        cost=lambda n, p, c: 5e-3 * c + 5e-7 * n * p,
        aliases={"k": "n_clusters"},
        grid={"k": (5, 20, 100)},
        changes_rows=True,
    ),
    Entry(
        "formula",
        "construct.attributes:FormulaFeatures",
        "construct",
        "Add columns given by arithmetic on named columns",
        cost=_one_pass,
        aliases={"add": "formulas"},
        example='formula(add={square: "a ^ 2"})',
    ),
    Entry(
        "polynomial",
        "construct.attributes:ProductFeatures",
        "construct",
        "Add powers and products of numeric columns",
        cost=lambda n, p, c: 3e-4 + p * p * (2e-6 + 2e-9 * n),
        grid={"interaction_only": (False, True)},
    ),
    Entry(
        "dates",
        "construct.dates:DateFeatures",
        "construct",
        "Replace dates by their calendar parts and the days between them",
        cost=lambda n, p, c: 2e-7 * n + _one_pass(n, p, c),
    ),
]
