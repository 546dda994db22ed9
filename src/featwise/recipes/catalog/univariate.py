"""Catalog lines: rankers that look at one column at a time, and the cuts that some of them use."""

from dataclasses import replace

from featwise.recipes.catalog.entry import COUNT, Cost, Entry


def _sorting(n: float, p: float, c: float) -> float:
    return 1e-3 + 5e-8 * n * p


def _streaming(n: float, p: float, c: float) -> float:
    return 5e-4 + 2e-9 * n * p + 5e-8 * p * c


def _newton(n: float, p: float, c: float) -> float:
    return 1e-3 + 1e-7 * n * p * c * (1 + c / 30)


def _ranker(key: str, path: str, summary: str, cost: Cost, citation: str = "", revision: int = 1) -> Entry:
    grid = {"k": (5, 20, 100)}
    entry = Entry(key, f"score.{path}", "rank", summary, cost=cost, citation=citation, aliases=COUNT, grid=grid)
    return replace(entry, sparse=True, revision=revision)


ENTRIES: list[Entry] = [
    Entry(
        "mdl",
        "prepare.mdl:MDLDiscretizer",
        "prepare",
        "Cut numbers into the intervals that tell the classes apart.",
        cost=_sorting,
        citation="Fayyad and Irani 1993",
        grid={"penalty": ("rows", "candidates")},
    ),
    _ranker(
        "infogain", "information:InfoGain", "Information gain: the bits that a feature tells of the class.", _sorting
    ),
    _ranker(
        "gainratio", "information:GainRatio", "Information gain over the feature's entropy.", _sorting, "Quinlan 1993"
    ),
    _ranker("su", "information:SymmetricalUncertainty", "Symmetrical uncertainty: information from 0 to 1.", _sorting),
    _ranker("chi2", "information:ChiSquared", "Chi-squared on the table of feature values by classes.", _sorting),
    _ranker("anova", "variance:ANOVA", "The F statistic of analysis of variance.", _streaming, revision=2),
    _ranker(
        "bw",
        "variance:BWRatio",
        "Sum of squares between the classes over that within them.",
        _streaming,
        "Dudoit, Fridlyand and Speed 2002",
        revision=2,
    ),
    _ranker(
        "ttest", "variance:TTest", "Welch's t, for two classes of unequal spread.", _streaming, "Welch 1947", revision=2
    ),
    _ranker("auc", "separation:AUC", "Area under the ROC curve of each feature alone.", _sorting, revision=2),
    _ranker(
        "logit", "separation:UnivariateLogistic", "Likelihood ratio of a one-feature logistic regression.", _newton
    ),
    _ranker(
        "pearson", "correlation:Pearson", "Size of the linear correlation with the target.", _streaming, revision=2
    ),
    _ranker("spearman", "correlation:Spearman", "Size of the rank correlation with the target.", _sorting, revision=2),
    _ranker("regression", "correlation:Regression", "R² of a straight line from each feature.", _streaming, revision=2),
]
