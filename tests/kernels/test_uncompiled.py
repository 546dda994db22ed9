"""Every kernel gives the same results as plain Python, where NumPy also checks each index, as it does compiled."""

import pkgutil
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from scipy import sparse

import featwise as fw
from featwise import kernels
from featwise.kernels import columnwise, fusion, neighbours, simd, sorted_rows
from featwise.kernels.compile import _Kernel
from featwise.kernels.joint_cells import explain_by_cells
from featwise.kernels.subset_bayes import subset_densities
from featwise.kernels.subset_neighbours import subset_neighbours, tally
from featwise.kernels.words import count_words
from featwise.methods.learn.quick import QuickForest
from featwise.methods.score import relief_table
from tests.kernels import plain_simd


def table(n, width, gaps=0.0):
    """Return numbers with ties, of which the first two columns tell three classes apart, and the classes."""
    rng, y = np.random.default_rng(0), np.arange(n) % 3
    X = rng.normal(size=(n, width)).round(2)
    X[:, :2] += 2 * y[:, None]
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y


def mixed(n, numeric, nominal):
    X, y = table(n, numeric + nominal, gaps=0.05)
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[numeric:]:
        frame[name] = pd.cut(frame[name], 3).cat.rename_categories(list("abc"))
    return frame, y


def layouts():
    X, y = table(60, 4, gaps=0.05)
    return [(values, y) for values in (X, np.asfortranarray(X), sparse.csr_array(X * (np.abs(X) > 0.5)))]


def rankers():
    kinds = fw.InfoGain, fw.ANOVA, fw.AUC, fw.UnivariateLogistic
    return [kind().fit(*data).scores_ for kind in kinds for data in (*layouts(), mixed(60, 2, 2))]


def subset_filters():
    X, y = mixed(90, 3, 3)
    return [fw.JMI(4, bins=bins).fit(X, y).relevance_ for bins in (3, 20)] + [fw.CFS().fit(X, y).merit_]


def relief():
    """The wide table has its distances stored, and more nominal columns than one word holds."""
    tables = mixed(40, 3, 2), mixed(40, 41, 66)
    return [ranker.fit(*data).scores_ for ranker in (fw.ReliefF(n_neighbors=3), fw.MultiSURF()) for data in tables]


def relief_on_rounded_numbers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relief_table, "_LEAST_ROUNDED_ROWS", 0)
        return [fw.ReliefF().fit(*table(40, 33)).scores_]


def trees():
    X, y = table(60, 5)
    selectors = fw.TreeSelector(), fw.ForestSelector(n_trees=3)
    classifiers = QuickForest(), fw.Tree(), fw.Forest(n_trees=3), fw.Forest(min_leaf=2, n_trees=3, extra=True)
    votes = [model.fit(X[:24], y[:24]).predict_proba(X[24:]) for model in classifiers]
    return votes + [selector.fit(X, y).scores_ for selector in selectors]


def lasso():
    return [fw.L1Selector().fit(*table(60, 6)).scores_]


def nearest_rows():
    X, _ = table(100, 3)
    found = [*neighbours.nearest(X[:20], X, 4), *neighbours.nearest_per_group([X[:20], X[20:50]], 3)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "tree_pays", lambda *_: True)
        return [*found, *neighbours.nearest(X[:20], X, 4)]


def subsets():
    X, y = table(60, 4)
    train, test = X[:50].T.copy(), X[50:].T.copy()
    base = np.array([True, True, True, False])
    masks = base ^ np.eye(4, dtype=bool)
    rows, squared = subset_neighbours(train, test, masks, base, 3, 1e9)
    votes = np.zeros((4, 3, 10))
    tally(rows, squared, y, np.ones(50), np.ones(3), 1e-3, votes)
    floors = np.array([0.1, 0.1, 0.2, 0.1])
    return [rows, squared, votes, subset_densities(test, X[:3], X[3:6] ** 2, masks, floors, base, 0.1)]


def columns():
    dense = [values for values, _ in layouts()[:2]]
    summaries = [columnwise.column_summary(values) for values in dense]
    return summaries + [columnwise.rescale(values, *summaries[0][:3]) for values in dense]


def sorted_columns():
    X, _ = table(30, 3)
    rows, places = np.sort(X.round().T.copy()), np.tile([0, 7, 7, 29], (3, 1))
    mapped = X.T.copy()
    sorted_rows.map_piecewise(mapped, np.arange(3), np.tile([-1.0, 0, 2], (3, 1)), X[:3], True)
    return [*sorted_rows.runs_of_ties(rows, places), sorted_rows.segment_means(rows, places), mapped]


def rank_fusion():
    values = table(200, 4, gaps=0.05)[0].round().T.copy()
    ranks = np.empty(values.shape, np.int32)
    fusion.training_ranks(values, np.argsort(values), 400, ranks)
    return [ranks, fusion.fusion_performance(ranks, 30, 400, np.array([[0, 1], [0, 2], [2, 3]]))]


def joint_cells():
    rng, out = np.random.default_rng(0), np.zeros((2, 2))
    codes = rng.integers(3, size=(3, 40), dtype=np.uint8)
    explain_by_cells(codes, np.full(3, 3), np.array([[0, 1], [1, 2]]), rng.normal(size=(2, 40)), 20, out)
    return [out]


def words():
    return [count_words(["the cat and the hat", "", "a cat, größer than the hat"])[0].toarray()]


CASES = [rankers, subset_filters, relief, relief_on_rounded_numbers, trees, lasso, nearest_rows, subsets, columns]
CASES += [sorted_columns, rank_fusion, joint_cells, words]


@cache
def uncompiled(case):
    """Return a case's results with all kernels run as Python, and those that ran."""
    ran = set()

    def call(kernel, *arguments):
        ran.add(kernel)
        return kernel.py_func(*arguments)

    # Compiled code, too, wraps integers and divides by zero without a word.
    with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
        patch.setattr(_Kernel, "__call__", call)
        for name, operation in vars(simd).items():
            if isinstance(operation, _Intrinsic):
                patch.setattr(simd, name, getattr(plain_simd, name))
        return case(), ran


@pytest.mark.parametrize("case", CASES)
def test_compiling_changes_no_result(case):
    for plain, compiled in zip(uncompiled(case)[0], case(), strict=True):
        np.testing.assert_allclose(compiled, plain, rtol=1e-9, atol=1e-11)


def test_every_kernel_is_in_some_case():
    modules = [import_module(f"{kernels.__name__}.{found.name}") for found in pkgutil.iter_modules(kernels.__path__)]
    every = {value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)}
    left_out = every.difference(*(uncompiled(case)[1] for case in CASES))
    assert every
    assert not sorted(f"{kernel.__module__}.{kernel.__name__}" for kernel in left_out)
