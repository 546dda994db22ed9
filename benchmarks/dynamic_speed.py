"""Time dynamic integration's predictions against a plain NumPy version and DESlib's OLA, with the same classifiers.

DESlib 0.3.7 calls a method that scikit-learn has removed, so it gets that method back here. Its OLA does not weigh
neighbours by distance and breaks ties in its own way, so its answers differ a little.
"""

import numpy as np
from deslib.dcs import OLA
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import validate_data
from timing import compare, header, options

import featwise as fw


class RevivedOLA(OLA):
    _validate_data = validate_data


def numpy_selection(fitted, reference, wrong, X):
    votes = np.column_stack([model.predict(X) for model in fitted])
    norms, chosen = (reference**2).sum(axis=1), []
    for rows in np.array_split(X, max(1, len(X) // 500)):
        squared = (rows**2).sum(axis=1)[:, None] - 2 * rows @ reference.T + norms
        near = np.argpartition(squared, 15, axis=1)[:, :15]
        pull = 1 / (np.sqrt(np.maximum(np.take_along_axis(squared, near, axis=1), 0)) + 1e-9)
        errors = np.einsum("ik,ikm->im", pull / pull.sum(axis=1, keepdims=True), wrong[near])
        chosen.append(errors.round(12).argmin(axis=1))
    return votes[np.arange(len(X)), np.concatenate(chosen)]


def scikit_learn_pool():
    return [GaussianNB(), DecisionTreeClassifier(max_depth=3, random_state=0), KNeighborsClassifier(3)]


def featwise_pool():
    return [fw.NaiveBayes(1e-9, balanced=False), fw.Tree(3, balanced=False), fw.KNN(3, balanced=False)]


def tree_pool():
    return [DecisionTreeClassifier(max_depth=8, max_features="sqrt", random_state=seed) for seed in range(5)]


def time_pool(name, pool, n, p, args):
    name = f"DS, {name}, {n:,} × {p}"
    if args.only not in name:
        return
    X, y = make_classification(2 * n, p, n_informative=p // 2, random_state=0)
    (X, new), y = np.split(X, 2), y[:n]
    X, new = scale(X), (new - X.mean(axis=0)) / X.std(axis=0)
    model = fw.DynamicIntegration(pool, rule="ds").fit(X, y)
    fitted = [pool[m].fit(X, y) for m in np.argsort(model.errors_, kind="stable")]
    wrong, ola = model.local_errors_.errors, RevivedOLA(fitted, k=15).fit(X, y)

    def ours(threads):
        return model.set_params(n_jobs=threads).predict(new)

    compare(name, ours, "NumPy", lambda _: numpy_selection(fitted, X, wrong, new), args, np.array_equal)
    compare(name, ours, "DESlib OLA", lambda _: ola.predict(new), args)


if __name__ == "__main__":
    args = options(__doc__).parse_args()
    header()
    for n, p in ((500, 10), (10_000, 20)):
        time_pool("featwise's Bayes, tree and 3-NN", featwise_pool(), n, p, args)
        time_pool("scikit-learn's Bayes, tree and 3-NN", scikit_learn_pool(), n, p, args)
        time_pool("five of scikit-learn's trees", tree_pool(), n, p, args)
