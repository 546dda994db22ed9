"""Running a recipe's steps in tests."""

import numpy as np
import pandas as pd

from featwise import build
from featwise.methods.training import fit_copy
from featwise.table import as_table, labelled
from featwise.table.frames import to_pandas


def column(*values):
    return np.array(values, float)[:, None]


def training_rows(recipe, X, y=None, weights=None):
    """The rows that a classifier after ``recipe`` would learn from."""
    return fit_copy(build(recipe), labelled(as_table(X), y, weights))[1]


def training_frame(recipe, X, y=None):
    return to_pandas(training_rows(recipe, X, y).table)


def cells(values):
    """A column as a list, with None where missing."""
    return [None if pd.isna(value) else value for value in values]
