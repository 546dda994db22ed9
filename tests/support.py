"""Tables and locations that many tests share."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public tables is absent")


def base_table():
    """120 × 6 Gaussian columns, of which 2 and 4 tell the two classes apart."""
    y = np.arange(120) % 2
    return np.random.default_rng(0).normal(size=(120, 6)) + np.outer(y, [0, 0, 2, 0, 2, 0]), y


def base_frame():
    X, y = base_table()
    return pd.DataFrame(X, columns=list("abcdef")), y


def mixed_frame():
    """The base table with gaps in column c, a useful and a useless nominal column, and labels as text."""
    frame, y = base_frame()
    frame.loc[::10, "c"] = np.nan
    frame["colour"] = np.where(np.random.default_rng(1).random(120) < 0.2 + 0.6 * y, "red", "blue")
    frame["letter"] = ["u", "v", None] * 40
    return frame, np.where(y, "yes", "no")
