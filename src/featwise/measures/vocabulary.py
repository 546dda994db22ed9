"""The measures of a table that rules may name, and what each means. This module imports quickly."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    """``kind`` is one of ``KINDS``, and ``meaning`` is a phrase in plain words."""

    name: str
    kind: str
    meaning: str


_MEANINGS = {
    "simple": {
        "rows": "number of rows",
        "features": "number of features",
        "classes": "number of classes",
        "features_per_row": "features per row; above 1 the table is wide",
        "nominal_share": "share of the features that are categories",
        "missing_share": "share of the cells that are missing",
        "minority_share": "share of the rows in the smallest class",
    },
    "statistical": {
        "correlation": "mean size of the correlation between two features",
        "within_correlation": "mean size of the correlation between two features inside a class",
        "skewness": "how lopsided features are inside a class; 0 is symmetric",
        "kurtosis": "how heavy the features' tails are inside a class; 3 is normal",
        "non_normality": "share of the feature and class pairs that fail a test of normality",
        "canonical_correlation": "correlation of the class with the best weighted sum of features; 1 on wide tables",
        "first_discriminant_share": "share of the linear separation that lies along one direction",
        "wilks_lambda": "share of the scatter that class means leave unexplained; near 0 they lie far apart",
        "sd_ratio": "how much the classes differ in spread and shape; 1 is not at all",
    },
    "information": {
        "class_entropy": "bits needed to name a row's class",
        "feature_entropy": "mean bits in a feature, once numbers are cut where the class changes",
        "mutual_information": "mean bits that one feature tells about the class",
        "equivalent_features": "how many average, independent features it would take to tell the class",
        "noise_to_signal": "bits in a feature that say nothing of the class, for each bit that does",
        "irrelevant_share": "share of the features that show no link with the class when taken alone",
        "interaction": "share of the error left by single features that a few taken together remove; 0 is no sign",
    },
    "probe": {
        "probe_stump": "score of a tree just deep enough to name every class",
        "probe_tree": "score of a full decision tree",
        "probe_forest": "score of a small forest",
        "probe_bayes": "score of naive Bayes",
        "probe_lda": "score of a linear discriminant",
        "probe_svm": "score of a support vector machine with a Gaussian kernel",
        "probe_knn": "score of three nearest neighbours",
        "probe_top_lda": "score of a linear discriminant on the features that are best alone",
        "probe_top_knn": "score of three nearest neighbours on the features that are best alone",
        "probe_interaction": "score of single features' effects plus the strongest interaction",
    },
    "local": {
        "local_purity": "share of the class entropy that knowing a row's region removes",
        "local_entropy_spread": "how much the regions differ in how mixed their classes are",
        "local_correlation_spread": "how much the regions differ in the correlation between features",
        "local_separation": "share of the variance that the class explains in a region's best feature, beyond chance",
        "local_separation_spread": "how much the regions differ in how well their best feature separates the classes",
        "local_relevance_shift": "how far the useful features change from region to region; 0 is not at all",
    },
}

KINDS = tuple(_MEANINGS)
MEASURES: dict[str, Measure] = {
    name: Measure(name, kind, meaning) for kind, meanings in _MEANINGS.items() for name, meaning in meanings.items()
}
