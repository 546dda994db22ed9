"""Wrappers and embedded selection beside their peers: ``python benchmarks/wrappers.py``.

Each of ``--parts`` is run alone. ``targets`` takes the longest, nearly all of it in scikit-learn. ``corpus`` and ``weka``
need the folder of public tables, and Boruta's peer is the ``boruta`` package, which is skipped if it is absent.
"""

import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
from mlxtend.feature_selection import SequentialFeatureSelector as Mlxtend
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
from timing import SHARED, compare, header, options, seconds
from weka import weka

import featwise as fw

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
CLASSIFIERS = {"3-NN": KNeighborsClassifier(3), "naive Bayes": GaussianNB(), "LDA": LinearDiscriminantAnalysis()}


def generated(rows, columns):
    return make_classification(rows, columns, n_informative=10, n_redundant=0, random_state=0)


def corpus_table(name, columns=None):
    frame = pd.read_parquet(SHARED / "corpus" / f"{name}.parquet")
    return frame.iloc[:, :-1].iloc[:, :columns], frame["target"].to_numpy(str)


def numbers(X):
    """Return a table as the peers need it: levels as codes, and the mean in each gap."""
    X = X.apply(lambda column: column if column.dtype.kind in "if" else pd.Series(pd.factorize(column)[0]))
    return X.fillna(X.mean()).to_numpy(np.float64)


def same_support(ours, theirs):
    chosen = theirs.k_feature_idx_ if isinstance(theirs, Mlxtend) else theirs.get_support(indices=True)
    return ours.get_support(indices=True).tolist() == sorted(chosen)


def sequential(name, model, X, y, count, args, search="forward", peer="scikit-learn"):
    common = {"cv": FOLDS, "scoring": "accuracy"}

    def ours(threads):
        return fw.WrapperSelector(model, search=search, n_features_to_select=count, n_jobs=threads, **common).fit(X, y)

    def theirs(threads):
        if peer == "mlxtend":
            return Mlxtend(model, count, floating=search == "floating", n_jobs=threads, **common).fit(X, y)
        settings = {"n_features_to_select": count, "direction": search, "n_jobs": threads}
        return SequentialFeatureSelector(model, **settings, **common).fit(X, y)

    compare(f"{search} {count} of {name}", ours, peer, theirs, args, same_support)


def targets(args):
    for label, model in CLASSIFIERS.items():
        sequential(f"2,000 × 60, {label}", model, *generated(2000, 60), 10, args)


def small(args):
    X, y = generated(200, 12)
    frame = pd.DataFrame(X).add_prefix("x")
    for label, model in {**CLASSIFIERS, "tree": DecisionTreeClassifier(random_state=0)}.items():
        sequential(f"200 × 12, {label}", model, X, y, 3, args)
        sequential(f"200 × 12 frame, {label}", model, frame, y, 9, args, "backward")
        sequential(f"200 × 12, {label}", model, X, y, 4, args, "floating", "mlxtend")


def corpus(args):
    for name, columns, count in (
        ("colon", 150, 2),
        ("credit-german", 20, 3),
        ("soybean", 35, 2),
        ("magic-gamma", 10, 2),
    ):
        X, y = corpus_table(name, columns)
        for label, model in CLASSIFIERS.items():
            sequential(f"{name}, {label}", model, numbers(X), y, count, args)


def against_weka(args):
    """Weka's classifiers and folds are its own, so the searches differ in length. It runs on one thread."""
    pairs = {"3-NN": (fw.KNN(3), "lazy.IBk", "--", "-K", "3"), "naive Bayes": (fw.NaiveBayes(), "bayes.NaiveBayes")}
    with weka(args.cpu) as time:
        for name, (X, y) in (
            ("200 × 12", generated(200, 12)),
            ("horse-colic", corpus_table("horse-colic")),
            ("soybean", corpus_table("soybean", 12)),
        ):
            for label, (model, path, *flags) in pairs.items():
                selector = fw.WrapperSelector(model, search="best_first", scoring="accuracy", penalty=0, n_jobs=1)
                mine, _ = seconds(lambda selector=selector, X=X, y=y: selector.fit(X, y), 1, args.cpu)
                theirs, _ = time(X, y, "WrapperSubsetEval", "-T", "1e9", "-B", f"weka.classifiers.{path}", *flags)
                times = f"{mine:.3g} s | Weka | {theirs:.3g} s | {theirs / mine:.1f}x"
                print(f"| best first, {name}, {label} | 1 | {times} | other definition |", flush=True)


def embedded(args):
    for rows, columns in ((200, 20), (2000, 60), (100, 2000)):
        X, y = generated(rows, columns)
        for label, (ours, peer, exact) in embedded_pairs(rows, columns).items():

            def fit(selector, threads, X=X, y=y, label=label):
                jobs = {name: threads for name in selector.get_params() if name.endswith("n_jobs")}
                return selector.set_params(**{} if label == "L1" else jobs).fit(X, y)

            standard = label.startswith(("L1", "RFE"))  # featwise scales inside fit, so the peer's time has that too.
            compare(
                f"{label}, {rows:,} × {columns:,}",
                lambda threads, ours=ours, fit=fit, X=X, label=label: fit(
                    ours, threads, scale(X) if "given" in label else X
                ),
                "scikit-learn",
                lambda threads, peer=peer, fit=fit, X=X, standard=standard: fit(
                    peer, threads, scale(X) if standard else X
                ),
                args,
                same_support if exact else None,
            )


def embedded_pairs(rows, columns):
    """Return featwise's selector, scikit-learn's, and whether they define the same answer."""
    step, C = max(1, columns // 50), 30 / rows
    tree = DecisionTreeClassifier(ccp_alpha=0.005, random_state=0)
    lasso = LogisticRegression(C=C, l1_ratio=1, solver="liblinear", intercept_scaling=100, tol=1e-4)
    ridge, logistic = RidgeClassifier(alpha=0.1 * rows), LogisticRegression()
    five = {"n_features_to_select": 5, "step": step}
    return {
        "tree": (fw.TreeSelector(pruning=0.01), SelectFromModel(tree, threshold=1e-12), rows > 1000),
        "forest": (fw.ForestSelector(), SelectFromModel(RandomForestClassifier(random_state=0)), False),
        "L1": (fw.L1Selector(C=C), SelectFromModel(lasso, threshold=1e-12), True),
        "RFE, ridge": (fw.RecursiveElimination(**five), RFE(ridge, **five), True),
        "RFE, ridge, auto": (fw.RecursiveElimination(step=step), RFECV(ridge, step=step), False),
        "RFE, given logistic": (fw.RecursiveElimination(logistic, **five), RFE(logistic, **five), True),
    }


def boruta(args):
    if not find_spec("boruta"):
        return
    from boruta import BorutaPy

    X, y = generated(500, 30)

    def theirs(threads):
        forest = RandomForestClassifier(max_depth=5, n_jobs=threads)
        return BorutaPy(forest, n_estimators=100, alpha=0.01, two_step=False, max_iter=21, random_state=0).fit(X, y)

    def ours(threads):
        return fw.Boruta(max_rounds=20, n_jobs=threads).fit(X, y)

    compare("Boruta, 500 × 30", ours, "BorutaPy", theirs, args, lambda a, b: (a.support_ == b.support_).all())


PARTS = {
    part.__name__.removeprefix("against_"): part for part in (targets, small, embedded, boruta, corpus, against_weka)
}

if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["targets"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for classifier in CLASSIFIERS.values():  # Compile the kernels.
        fw.WrapperSelector(classifier).fit(*generated(50, 10))
    header()
    for part in arguments.parts:
        PARTS[part](arguments)
