"""What the scale benchmark times: the catalog's methods, their peers, and the commands with their targets."""

import re
from functools import partial

import lightgbm
from sklearn import decomposition, ensemble, feature_selection, impute, neighbors, preprocessing, svm
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import featwise as fw
from featwise.recipes.build import estimators
from featwise.recipes.catalog import CATALOG

_PREDICTED_ROWS = 1_000
_USUAL = ("tiny", "usual", "rows10", "columns10", "mixed", "tall", "wide", "sparse")

COMMANDS = {
    "help": ("--help", ("tiny",)),
    "advise": ("advise {file} --out {folder}/advice", ("iris", *_USUAL)),
    "rank": ("rank {file}", (*_USUAL, "vast")),
    "rank-json": ("rank {file} --json", ("vast",)),
    "profile": ("profile {file}", _USUAL),
    "compare": ("compare {file} logistic anova(k=20)>knn", _USUAL),
    "apply": ("apply {file} anova(k=3) -o {folder}/applied.parquet", _USUAL),
    "predict": ("predict {model} {file} -o {folder}/predictions.csv", _USUAL),
    "transform": ("transform {model} {file} -o {folder}/features.csv", ("tiny", "usual", "rows10", "mixed")),
}
"""Each command's arguments, and the shapes on which it runs."""
TARGETS = {
    ("help", "tiny"): 0.3,
    ("predict", "tiny"): 1,
    ("advise", "iris"): 4,
    ("advise", "tall"): 60,
    ("advise", "wide"): 60,
    ("advise", "sparse"): 120,
    ("rank", "vast"): 20,
    ("rank-json", "vast"): 20,
}
"""Seconds on two cores."""


def memory_target(work, shape, megabytes):
    return 4 * megabytes + 500 if work == "advise" and shape in ("tall", "wide", "sparse") else None


def _scaled(model):
    return make_pipeline(preprocessing.StandardScaler(), model)


def _forest(threads):
    return ensemble.RandomForestClassifier(n_jobs=threads, random_state=0)


def _relief(name, threads, **parameters):
    import fast_select

    return getattr(fast_select, name)(n_features_to_select=2, backend="cpu", n_jobs=threads, **parameters)


def _scored_by(function):
    return lambda _: feature_selection.SelectKBest(function, k=2)


PEERS = {
    "anova": {"scikit-learn": _scored_by(feature_selection.f_classif)},
    "pearson": {"scikit-learn": _scored_by(feature_selection.r_regression)},
    "regression": {"scikit-learn": _scored_by(feature_selection.f_regression)},
    "relieff": {"fast-select": partial(_relief, "ReliefF", n_neighbors=10)},
    "multisurf": {"fast-select": partial(_relief, "MultiSURF")},
    "forest_select": {"scikit-learn": lambda threads: feature_selection.SelectFromModel(_forest(threads))},
    "impute": {"scikit-learn": lambda _: impute.SimpleImputer()},
    "zscore": {"scikit-learn": lambda _: preprocessing.StandardScaler()},
    "minmax": {"scikit-learn": lambda _: preprocessing.MinMaxScaler()},
    "quantile": {"scikit-learn": lambda _: preprocessing.QuantileTransformer(output_distribution="normal")},
    "discretise": {"scikit-learn": lambda _: preprocessing.KBinsDiscretizer(encode="ordinal")},
    "pca": {"scikit-learn": lambda _: _scaled(decomposition.PCA(0.95))},
    "par": {"scikit-learn": lambda _: LinearDiscriminantAnalysis()},
    "knn": {"scikit-learn": lambda threads: _scaled(neighbors.KNeighborsClassifier(3, n_jobs=threads))},
    "bayes": {"scikit-learn": lambda _: GaussianNB()},
    "tree": {"scikit-learn": lambda _: DecisionTreeClassifier(criterion="entropy")},
    "logistic": {"scikit-learn": lambda _: _scaled(LogisticRegression(max_iter=1000))},
    "lda": {"scikit-learn": lambda _: LinearDiscriminantAnalysis()},
    "svm": {"scikit-learn": lambda _: _scaled(svm.SVC(C=2))},
    "forest": {"scikit-learn": _forest},
    "boosting": {"LightGBM": lambda threads: lightgbm.LGBMClassifier(num_leaves=16, n_jobs=threads, verbosity=-1)},
}
"""The libraries that do the same job, by method. Each is built for a number of threads."""


def method(key, threads, column="x0"):
    """Return a catalog entry's estimator with its defaults. Those that need a column's name get ``column``."""
    return estimators(fw.Recipe.parse(re.sub(r"\ba\b", column, CATALOG[key].example or key)), 0, threads)[0]


def exercise(model, X, y, classifies=None):
    """Fit and transform all the rows, or fit and predict some."""
    if is_classifier(model) if classifies is None else classifies:
        return model.fit(X, y).predict(X[:_PREDICTED_ROWS])
    return model.fit_transform(X, y)


def save_model(file, path):
    """Save a plain model of a file's first rows, for the commands that need one."""
    from featwise.files.options import Options
    from featwise.files.read import read_dataset

    data, rows = read_dataset(file, Options()), slice(2_000)
    fw.Advisor(classifier="logistic(c=1)", instant=True).fit(data.table.rows(rows), data.y[rows]).save(path)
