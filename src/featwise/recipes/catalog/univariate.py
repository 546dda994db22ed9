"""Catalog lines: rankers that look at one column at a time, and the cuts that some of them use."""

from featwise.recipes.catalog.entry import COUNT, Entry


def _ranker(key: str, path: str, summary: str, citation: str = "", revision: int = 1) -> Entry:
    return Entry(key, f"score.{path}", "rank", summary, citation=citation, aliases=COUNT, revision=revision)


ENTRIES: list[Entry] = [
    Entry(
        "mdl",
        "prepare.mdl:MDLDiscretizer",
        "prepare",
        "Cut numbers into the intervals that tell the classes apart.",
        citation="Fayyad and Irani 1993",
    ),
    _ranker("infogain", "information:InfoGain", "Information gain: the bits that a feature tells of the class."),
    _ranker("gainratio", "information:GainRatio", "Information gain over the feature's entropy.", "Quinlan 1993"),
    _ranker("su", "information:SymmetricalUncertainty", "Symmetrical uncertainty: information from 0 to 1."),
    _ranker("chi2", "information:ChiSquared", "Chi-squared on the table of feature values by classes."),
    _ranker("anova", "variance:ANOVA", "The F statistic of analysis of variance.", revision=2),
    _ranker(
        "bw",
        "variance:BWRatio",
        "Sum of squares between the classes over that within them.",
        "Dudoit, Fridlyand and Speed 2002",
        revision=2,
    ),
    _ranker("ttest", "variance:TTest", "Welch's t, for two classes of unequal spread.", "Welch 1947", revision=2),
    _ranker("auc", "separation:AUC", "Area under the ROC curve of each feature alone.", revision=2),
    _ranker("logit", "separation:UnivariateLogistic", "Likelihood ratio of a one-feature logistic regression."),
    _ranker("pearson", "correlation:Pearson", "Size of the linear correlation with the target.", revision=2),
    _ranker("spearman", "correlation:Spearman", "Size of the rank correlation with the target.", revision=2),
    _ranker("regression", "correlation:Regression", "R² of a straight line from each feature.", revision=2),
]
