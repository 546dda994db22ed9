"""A tie is broken by the order of the columns, in every process."""

import os
import subprocess
import sys

import numpy as np
import pytest

import featwise as fw

PROGRAM = """
import numpy as np, pandas as pd, featwise as fw
y = np.arange(120) % 2
column = np.random.default_rng(0).normal(size=120) + 2 * y
X = pd.DataFrame(dict.fromkeys(["pear", "apple", "quince", "fig"], column))
for key in ("infogain", "anova", "relieff", "mrmr", "cfs", "jmi", "cmim", "fcbf", "wrapper", "bnb", "tree_select"):
    print(*fw.build(f"{key}(k=1)").fit(X, y).get_feature_names_out())
"""


@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_first_of_equal_columns_wins_under_any_hash_seed(seed):
    environment = {**os.environ, "PYTHONHASHSEED": seed}
    output = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True
    )
    assert output.stdout.split() == ["pear"] * 11


def test_a_wide_table_ranks_equal_columns_in_their_order():
    rng, y = np.random.default_rng(0), np.arange(20) % 2
    patterns = np.c_[y, np.zeros(20), rng.normal(size=(20, 5))]
    ranker = fw.ANOVA(1500).fit(patterns[:, rng.integers(7, size=6000)], y)
    expected = np.argsort(-ranker.scores_, kind="stable")
    assert np.array_equal(np.argsort(ranker.ranking_), expected)
    assert np.array_equal(ranker.get_support(indices=True), np.sort(expected[:1500]))
