"""Time the wrappers and the embedded selectors beside their peers: whole fits, validation included.

The parts ``corpus`` and ``weka`` need the folder of public tables, and the latter Debian's ``weka``. The part
``boruta`` needs the package of that name, and runs only when asked for.
"""

import numpy as np
import pandas as pd
from mlxtend.feature_selection import SequentialFeatureSelector as Mlxtend
from peers import corpus_table, numbers, run, same_set, size
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, RFECV, SelectFromModel, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import featwise as fw

SCORED = {"cv": StratifiedKFold(5, shuffle=True, random_state=0), "scoring": "accuracy"}
CLASSIFIERS = {"3-NN": KNeighborsClassifier(3), "naive Bayes": GaussianNB(), "LDA": LinearDiscriminantAnalysis()}
CORPUS = [("colon", None, 40), ("magic-gamma", 5000), ("credit-german",), ("soybean", None, 20)]
CORPUS += [("plant-margin", None, 10)]


def generated(rows, columns):
    return make_classification(rows, columns, n_informative=10, n_redundant=0, random_state=0)


def chosen(selector, X, y, prepare=lambda X: X):
    """Return the work of fitting a selector with some number of threads."""

    def work(threads):
        inner = getattr(selector, "estimator", None)
        if hasattr(parallel := inner if isinstance(inner, RandomForestClassifier) else selector, "n_jobs"):
            parallel.n_jobs = threads
        selector.fit(prepare(X), y)
        return selector.k_feature_idx_ if isinstance(selector, Mlxtend) else selector.get_support(indices=True)

    return work


def sequential(bench, label, model, X, y, count, search="forward", target=None):
    ours = chosen(fw.WrapperSelector(model, search=search, n_features_to_select=count, **SCORED), X, y)
    if search == "floating":
        name, selector = "mlxtend", Mlxtend(model, count, floating=True, **SCORED)
    else:
        name = "scikit-learn"
        selector = SequentialFeatureSelector(model, n_features_to_select=count, direction=search, **SCORED)
    # On the smaller tables their worker processes only slow the peers down, so one thread's time stands for both.
    peer = bench.peer(name, chosen(selector, X, y), threaded=bool(target))
    same = None if search == "floating" else same_set  # mlxtend steps back only if that also beats the larger subset.
    bench.row(f"{search.capitalize()}, {count} of {label}", ours, peer, same, target)


def targets(bench):
    X, y = generated(2000, 60)
    for (name, model), target in zip(CLASSIFIERS.items(), (20, 50, 50), strict=True):
        sequential(bench, f"{size(X)}, {name}", model, X, y, 10, target=target)


def small(bench):
    X, y = generated(200, 12)
    models = {**CLASSIFIERS, "tree": DecisionTreeClassifier(random_state=0)}
    for name, model in models.items():
        sequential(bench, f"{size(X)}, {name}", model, X, y, 3)
    for name in ("3-NN", "tree"):
        sequential(bench, f"{size(X)} frame, {name}", models[name], pd.DataFrame(X).add_prefix("x"), y, 10, "backward")
        sequential(bench, f"{size(X)}, {name}", models[name], X, y, 3, "floating")


def corpus(bench):
    """Both sides get the nominal columns as codes, and means in the gaps."""
    for label, X, y in (corpus_table(*table) for table in CORPUS):
        for name, model in CLASSIFIERS.items():
            sequential(bench, f"{label}, {name}", model, numbers(X), y, 2)


def weka(bench):
    """Weka's classifiers and folds are its own, so the searches differ in length."""
    pairs = {"3-NN": (fw.KNN(3), "lazy.IBk", "--", "-K", "3"), "naive Bayes": (fw.NaiveBayes(), "bayes.NaiveBayes")}
    for label, X, y in (("200 × 12", *generated(200, 12)), corpus_table("horse-colic")):
        for name, (model, path, *flags) in pairs.items():
            ours = chosen(fw.WrapperSelector(model, search="best_first", scoring="accuracy", penalty=0), X, y)
            peer = bench.weka(X, y, "WrapperSubsetEval", "-T", "1e9", "-B", f"weka.classifiers.{path}", *flags)
            bench.row(f"Best first, {label}, {name}", ours, peer)


def embedded(bench):
    for shape in ((200, 20), (2000, 60), (100, 2000)):
        _embedded(bench, *generated(*shape))


def _embedded(bench, X, y):
    """featwise makes z-scores inside ``fit`` for its own linear models, so there the peer's time includes that too."""

    def row(name, ours, theirs, same=same_set, *, scaled=False, threaded=False):
        work = chosen(theirs, X, y, scale if scaled else np.asarray)
        bench.row(f"{name}, {size(X)}", chosen(ours, X, y), bench.peer("scikit-learn", work, threaded=threaded), same)

    step, C = max(1, X.shape[1] // 20), 30 / len(X)
    tree = SelectFromModel(DecisionTreeClassifier(ccp_alpha=0.005, random_state=0), threshold=1e-12)
    lasso = LogisticRegression(C=C, l1_ratio=1, solver="liblinear", intercept_scaling=100, tol=1e-4, random_state=0)
    ridge, logistic = RidgeClassifier(alpha=0.1 * len(X)), LogisticRegression()
    five = {"n_features_to_select": 5, "step": step}
    row("Tree", fw.TreeSelector(pruning=0.01), tree, same_set if len(X) > 1000 else None)  # Small nodes have ties.
    row("Forest", fw.ForestSelector(), SelectFromModel(RandomForestClassifier(random_state=0)), None, threaded=True)
    row("L1", fw.L1Selector(C=C), SelectFromModel(lasso, threshold=1e-12), scaled=True)
    row("Elimination to 5, ridge", fw.RecursiveElimination(**five), RFE(ridge, **five), scaled=True)
    row("Elimination to 5, logistic", fw.RecursiveElimination(logistic, **five), RFE(logistic, **five))
    row("Elimination, auto, ridge", fw.RecursiveElimination(step=step), RFECV(ridge, step=step), None, scaled=True)


def boruta(bench):
    from boruta import BorutaPy

    X, y = generated(500, 30)

    def theirs(threads):
        forest = RandomForestClassifier(max_depth=5, n_jobs=threads)
        selector = BorutaPy(forest, n_estimators=100, alpha=0.01, two_step=False, max_iter=21, random_state=0)
        return np.flatnonzero(selector.fit(X, y).support_)

    def overlap(ours, theirs):  # The forests are random, so borderline columns may differ.
        return same_set(ours, theirs) or f"{len({*ours} & {*theirs})} of {len({*ours} | {*theirs})} columns"

    peer = bench.peer("BorutaPy", theirs, threaded=True)
    bench.row(f"Boruta, {size(X)}", chosen(fw.Boruta(max_rounds=20), X, y), peer, overlap)


if __name__ == "__main__":
    run(__doc__, [targets, small, corpus, weka, embedded, boruta], ["targets", "small", "corpus", "weka", "embedded"])
