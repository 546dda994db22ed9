"""Time the kernels that a library could replace beside that library: the lasso, the k-d tree and the tree grower.

The part ``lasso`` needs ``skglm``.
"""

import numpy as np
from peers import run, same_set, size
from scipy.spatial import KDTree
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import featwise as fw
from featwise.kernels.lasso import fit_lasso
from featwise.kernels.neighbours import nearest
from featwise.methods.learn.quick import QuickForest

LASSO_SOLVERS = {"liblinear": {"intercept_scaling": 100}, "saga": {"max_iter": 10_000}}
TOLERANCES = 1e-2, 1e-3, 1e-4, 1e-5, 1e-6


def generated(rows, columns):
    return make_classification(rows, columns, n_informative=10, n_redundant=0, random_state=0)


def lasso(bench):
    for shape in ((200, 20), (2000, 60), (100, 2000), (20_000, 200)):
        X, y = generated(*shape)
        _lasso(bench, scale(X), y)


def _lasso(bench, X, y):
    """Each peer gets the loosest tolerance at which it keeps the same columns, with coefficients within 0.002."""
    from skglm import SparseLogisticRegression

    penalty = 1 / np.sqrt(len(X))
    columns, shares = np.ascontiguousarray(X.T), np.full(len(X), 1 / len(X))

    def ours(_):
        coefficients = np.zeros(len(columns))
        fit_lasso(columns, y.astype(float), shares, penalty, coefficients, np.zeros(len(X)))
        return coefficients

    def same(a, b):
        return same_set(np.flatnonzero(a), np.flatnonzero(b)) and np.allclose(a, b, rtol=0, atol=2e-3)

    C = 1 / (penalty * len(X))
    models = {"skglm": (SparseLogisticRegression(penalty), np.asfortranarray(X))}
    for solver, options in LASSO_SOLVERS.items():
        models[solver] = LogisticRegression(C=C, l1_ratio=1, solver=solver, random_state=0, **options), X
    for name, (model, values) in models.items():

        def theirs(_, model=model, values=values):
            return model.fit(values, y).coef_.ravel()

        for model.tol in TOLERANCES:
            if same(ours(1), theirs(1)):
                break
        bench.row(f"Lasso, {size(X)}", ours, bench.peer(name, theirs), same)


def kd_tree(bench):
    rng = np.random.default_rng(0)
    for shape in ((5000, 2), (50_000, 3), (20_000, 6)):
        _neighbours(bench, "normal", rng.normal(size=shape))
    _neighbours(bench, "ten values a column", rng.integers(10, size=(50_000, 3)).astype(float))
    _neighbours(bench, "two values a column", rng.integers(2, size=(5000, 3)).astype(float))


def _neighbours(bench, kind, X):
    """Of rows that are equally near, featwise takes the earliest and the peers any, unless they are made to agree."""
    peers = {
        "SciPy": lambda threads: KDTree(X).query(X, 5, workers=threads)[1],
        "SciPy, earliest of ties": lambda threads: _earliest_nearest(X, 5, threads),
        "scikit-learn": lambda threads: NearestNeighbors(n_neighbors=5, n_jobs=threads).fit(X).kneighbors(X)[1],
    }
    for name, work in peers.items():
        peer = bench.peer(name, work, threaded=True)
        bench.row(f"5 nearest, {size(X)}, {kind}", lambda threads: nearest(X, X, 5, threads)[0], peer, np.array_equal)


def _earliest_nearest(X, k, threads):
    """Ask for ever more neighbours, until the last is farther than the k-th."""
    tree, found, rows, count = KDTree(X), np.empty((len(X), k), np.intp), np.arange(len(X)), k + 1
    while len(rows):
        distances, indices = tree.query(X[rows], count, workers=threads)
        squared = np.round(distances**2, 9)
        done = squared[:, -1] > squared[:, k - 1]
        order = np.lexsort((indices[done], squared[done]))[:, :k]
        found[rows[done]] = np.take_along_axis(indices[done], order, axis=1)
        rows, count = rows[~done], 4 * count
    return found


def trees(bench):
    for shape in ((200, 20), (2000, 60), (100, 2000)):
        _trees(bench, *generated(*shape))


def _trees(bench, X, y):
    """The two sides break ties and draw numbers in their own ways, so their answers are compared by correlation."""
    half = len(X) // 2

    def row(name, ours, theirs):
        peer = bench.peer("scikit-learn", lambda _: theirs())
        bench.row(f"{name}, {size(X)}", lambda _: ours(), peer, lambda a, b: f"r = {np.corrcoef(a, b)[0, 1]:.3f}")

    def votes(model):
        return lambda: model.fit(X[:half], y[:half]).predict_proba(X[half:])[:, 1]

    tree, forest = DecisionTreeClassifier(random_state=0), RandomForestClassifier(random_state=0)
    extra = ExtraTreesClassifier(int(np.clip(30_000 // half, 30, 100)), random_state=0)
    row("Tree", lambda: fw.TreeSelector(pruning=0).fit(X, y).scores_, lambda: tree.fit(X, y).feature_importances_)
    row("Forest", lambda: fw.ForestSelector(n_jobs=1).fit(X, y).scores_, lambda: forest.fit(X, y).feature_importances_)
    row("Extra trees", votes(QuickForest(balanced=False)), votes(extra))


if __name__ == "__main__":
    run(__doc__, [kd_tree, trees, lasso])
