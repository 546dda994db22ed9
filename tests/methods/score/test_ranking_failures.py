"""The examples of docs/choosing.md, and what the guide says about them."""

import numpy as np
import pytest

import featwise as fw
from docs.figures.ranking_failures import TITLES, accuracies, examples

BAYES = [
    (0.841, 0.841, 0.921),
    (0.921, 0.500, 0.921),
    (0.841, 0.841, 0.844),
    (0.841, 0.841, 1.000),
    (0.841, 0.500, 0.989),
    (0.500, 0.500, 0.956),
]


@pytest.mark.parametrize(("title", "expected"), list(zip(TITLES, BAYES, strict=True)))
def test_the_examples_reach_their_bayes_accuracy(title, expected):
    tables, y = examples()
    assert accuracies(tables[title], y) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("title", "selector", "expected"),
    [
        (TITLES[1], fw.ANOVA(), [0]),
        (TITLES[2], fw.ANOVA(), [0, 1]),
        (TITLES[4], fw.ANOVA(), [0]),
        (TITLES[4], fw.CFS(), [0]),
        (TITLES[4], fw.CMIM(bins=4), [0, 1]),
        (TITLES[4], fw.JMI(bins=4), [0, 1]),
        (TITLES[5], fw.ReliefF(2), [0, 1]),
    ],
)
def test_what_each_family_finds(title, selector, expected):
    tables, y = examples(1000)
    X = np.c_[tables[title], np.random.default_rng(1).normal(size=(1000, 4))]
    assert selector.fit(X, y).get_support(indices=True).tolist() == expected


def test_no_column_of_an_exclusive_or_is_significant_alone():
    tables, y = examples(1000)
    assert fw.InfoGain().fit(tables[TITLES[5]], y).adjusted_pvalues_.min() > 0.05
