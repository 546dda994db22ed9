"""Catalog lines: preparation."""

from featwise.recipes.catalog.entry import Entry

_TEXTBOOK = "Han and Kamber, Data Mining: Concepts and Techniques, ch. 3"


ENTRIES = [
    Entry(
        "drop_missing",
        "prepare.missing:MissingRowDropper",
        "prepare",
        "Leave out the training rows that have a missing value",
    ),
    Entry("impute", "prepare.missing:Imputer", "prepare", "Fill missing cells with the column's mean, median or mode"),
    Entry(
        "impute_class",
        "prepare.missing:ClassImputer",
        "prepare",
        "Fill the training rows' missing cells with their class's mean or mode",
        citation=_TEXTBOOK,
    ),
    Entry(
        "impute_model",
        "prepare.predicted:ModelImputer",
        "prepare",
        "Predict missing cells from the other columns",
        citation="van Buuren and Groothuis-Oudshoorn 2011",
    ),
    Entry(
        "smooth",
        "prepare.smooth:BinSmoother",
        "prepare",
        "Replace numbers by the mean or the nearer boundary of their equal-depth bin",
        citation=_TEXTBOOK,
        aliases={"bins": "n_bins"},
    ),
    Entry(
        "smooth_regression",
        "prepare.smooth:RegressionSmoother",
        "prepare",
        "Replace numbers by their fitted values from other columns",
        citation=_TEXTBOOK,
    ),
    Entry(
        "outliers",
        "prepare.column_outliers:ColumnOutliers",
        "prepare",
        "Flag, drop or blank values far out in their column: z-score, IQR or Grubbs's test",
        citation="Grubbs 1969",
    ),
    Entry(
        "outliers_ellipsoid",
        "prepare.row_outliers:EllipsoidOutliers",
        "prepare",
        "Flag, drop or blank rows with a large robust Mahalanobis distance",
        citation="Rousseeuw and Van Driessen 1999",
    ),
    Entry(
        "outliers_distance",
        "prepare.row_outliers:DistanceOutliers",
        "prepare",
        "Flag, drop or blank rows far from their k-th neighbour",
        aliases={"k": "n_neighbors"},
    ),
    Entry(
        "outliers_lof",
        "prepare.row_outliers:LocalOutliers",
        "prepare",
        "Flag, drop or blank rows with a high local outlier factor",
        citation="Breunig et al. 2000",
        aliases={"k": "n_neighbors"},
    ),
    Entry(
        "outliers_dbscan",
        "prepare.cluster_outliers:DBSCANOutliers",
        "prepare",
        "Flag, drop or blank the rows that DBSCAN calls noise",
        citation="Ester et al. 1996",
    ),
    Entry(
        "outliers_kmeans",
        "prepare.cluster_outliers:KMeansOutliers",
        "prepare",
        "Flag, drop or blank the rows of small, distant k-means clusters",
        aliases={"k": "n_clusters"},
    ),
    Entry(
        "codes",
        "prepare.codes:CodeCleaner",
        "prepare",
        "Give each label one spelling, apply synonyms and make sentinel codes missing",
    ),
    Entry(
        "zscore", "prepare.normalise:ZScoreNormaliser", "prepare", "Scale numbers to mean 0 and standard deviation 1"
    ),
    Entry(
        "minmax",
        "prepare.normalise:MinMaxNormaliser",
        "prepare",
        "Scale numbers to a range",
        aliases={"range": "feature_range"},
    ),
    Entry(
        "quantile",
        "prepare.quantile:QuantileNormaliser",
        "prepare",
        "Map numbers through their quantiles to a normal scale",
        aliases={"knots": "n_knots"},
    ),
    Entry(
        "aggregate",
        "prepare.aggregate:Aggregator",
        "prepare",
        "Merge the training rows that share a key or a period",
        example="aggregate(by=a)",
    ),
    Entry(
        "generalise",
        "prepare.generalise:Generaliser",
        "prepare",
        "Move values up a concept hierarchy, or name ranges of numbers",
        citation=_TEXTBOOK,
        example="generalise(columns=a, ranges={low: [none, 0], high: [0, none]})",
    ),
    Entry(
        "discretise",
        "prepare.discretise:BinDiscretizer",
        "prepare",
        "Cut numbers into intervals of equal depth, of equal width, or by k-means",
        aliases={"bins": "n_bins"},
    ),
    Entry(
        "centres",
        "prepare.centres:ClusterCentres",
        "prepare",
        "Replace the training rows by each class's k-means centres, weighted by size",
        aliases={"k": "n_clusters"},
    ),
    Entry(
        "formula",
        "construct.attributes:FormulaFeatures",
        "construct",
        "Add columns given by arithmetic on named columns",
        aliases={"add": "formulas"},
        example='formula(add={square: "a ^ 2"})',
    ),
    Entry(
        "polynomial", "construct.attributes:ProductFeatures", "construct", "Add powers and products of numeric columns"
    ),
    Entry(
        "dates",
        "construct.dates:DateFeatures",
        "construct",
        "Replace dates by their calendar parts and the days between them",
    ),
]
