"""Seeded tables whose relevant columns are known."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from featwise.arrays import Array
from featwise.lab.concepts import MAKERS, related
from featwise.lab.design import Design, random_design
from featwise.methods.base import check_number

__all__ = ["Design", "generate", "random_design"]

_FARTHEST = 6.0
"""Values are held to this many standard deviations before they are stretched, so that none overflows."""


def generate(design: Design, seed: int = 0) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return a table whose last column is ``target``, and the truth about it as plain data.

    The truth has the ``design``, the ``seed``, and the names of the ``relevant``, ``irrelevant`` and ``nominal``
    columns. Irrelevant columns are independent of the class and of the relevant ones.

    >>> table, truth = generate(Design(rows=100, features=5, irrelevant_share=0.6))
    >>> table.shape, len(truth["relevant"])
    ((100, 6), 2)
    """
    check_number("seed", seed, 0, whole=True)
    rng = np.random.default_rng(seed)
    levels = _levels(design, rng)
    y = np.repeat(np.arange(design.classes), design.class_counts)
    values = related(design.rows, design.features - design.n_relevant, design.correlation, rng)
    if design.n_relevant:
        signal = MAKERS[design.concept](design, y, levels[: design.n_relevant], rng)
        signal = (signal + design.noise * rng.normal(size=signal.shape)) / np.hypot(1, design.noise)
        values = np.hstack([signal, values])
    shuffled = rng.choice(design.rows, round(design.label_noise * design.rows), replace=False)
    y[shuffled] = rng.permutation(y[shuffled])

    rows, columns = rng.permutation(design.rows), rng.permutation(design.features)
    table = _frame(values[np.ix_(rows, columns)], levels[columns], design, rng)
    names = table.columns
    table["target"] = np.array([f"c{label + 1}" for label in range(design.classes)])[y[rows]]
    return table, {
        "design": asdict(design),
        "seed": int(seed),
        "relevant": names[columns < design.n_relevant].tolist(),
        "irrelevant": names[columns >= design.n_relevant].tolist(),
        "nominal": names[levels[columns] > 0].tolist(),
    }


def _levels(design: Design, rng: Generator) -> Array:
    """Return each column's number of levels, or 0 for a numeric one."""
    levels = rng.choice([2, 2, 2, 3, 3, 4, 6], design.features)
    if design.concept == "parity":
        levels[: design.order] = design.classes
    return np.asarray(levels * (rng.permutation(design.features) < round(design.nominal_share * design.features)))


def _frame(values: Array, levels: Array, design: Design, rng: Generator) -> pd.DataFrame:
    gaps = rng.random(values.shape) < design.missing_share
    numbers = np.where(gaps, np.nan, _stretched(values, design))
    names = [f"x{j + 1}" for j in range(design.features)]
    nominal = {}
    for j in np.flatnonzero(levels).tolist():
        ranges = np.minimum((ndtr(values[:, j]) * levels[j]).astype(np.intp), levels[j] - 1)
        codes = np.where(gaps[:, j], -1, rng.permutation(levels[j])[ranges])
        nominal[names[j]] = pd.Categorical.from_codes(codes, [f"v{level + 1}" for level in range(levels[j])])
    return pd.DataFrame(dict(zip(names, numbers.T, strict=True)) | nominal)


def _stretched(values: Array, design: Design) -> Array:
    """Apply Tukey's g-and-h map, which keeps each column's order, and cut off its low end."""

    def stretch(z: Array) -> Array:
        if not design.skew and not design.heavy_tails:
            return z
        z = np.clip(z, -_FARTHEST, _FARTHEST)
        skewed = np.expm1(design.skew * z) / design.skew if design.skew else z
        return np.asarray(skewed * np.exp(design.heavy_tails * z**2 / 2))

    if not design.zero_share:
        return stretch(values)
    return np.asarray(np.maximum(stretch(values) - stretch(ndtri(design.zero_share)), 0))
