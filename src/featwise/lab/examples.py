"""Small labelled tables to try things on. Each is a pandas frame whose last column is the class."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from featwise.errors import InputError, unknown

_MONK_LEVELS = {
    "head_shape": ("round", "square", "octagon"),
    "body_shape": ("round", "square", "octagon"),
    "is_smiling": ("yes", "no"),
    "holding": ("sword", "balloon", "flag"),
    "jacket_color": ("red", "yellow", "green", "blue"),
    "has_tie": ("yes", "no"),
}
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SEGMENTS = ("top", "upper_left", "upper_right", "middle", "lower_left", "lower_right", "bottom")
_LIT = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"


def monk(problem: int) -> Any:
    """Return all 432 robots of MONK's problem 1, 2 or 3, without noise (Thrun et al. 1991).

    With the six nominal attributes a1 to a6 and their levels numbered from 1, a robot is positive when

    1. a1 = a2 or a5 = 1;
    2. exactly two attributes are 1;
    3. a5 = 3 and a4 = 1, or else a5 ≠ 4 and a2 ≠ 3.
    """
    if problem not in (1, 2, 3):
        raise InputError(f"MONK's problem must be 1, 2 or 3, not {problem!r}.")
    numbers = np.array(list(product(*(range(1, len(levels) + 1) for levels in _MONK_LEVELS.values()))))
    a1, a2, _, a4, a5, _ = numbers.T
    positive = {
        1: (a1 == a2) | (a5 == 1),
        2: (numbers == 1).sum(axis=1) == 2,
        3: ((a5 == 3) & (a4 == 1)) | ((a5 != 4) & (a2 != 3)),
    }[problem]
    named = zip(_MONK_LEVELS.items(), numbers.T, strict=True)
    columns = {name: pd.Categorical.from_codes(column - 1, levels) for (name, levels), column in named}
    return pd.DataFrame({**columns, "class": np.where(positive, "positive", "negative")})


def led(rows: int = 300, irrelevant: int = 17, noise: float = 0.1, seed: int = 0) -> Any:
    """Return the digits, in turn, on a faulty seven-segment display (Breiman et al. 1984).

    Each segment is flipped with probability ``noise``, and ``irrelevant`` columns of fair random bits follow.
    """
    if rows < 1 or irrelevant < 0 or not 0 <= noise <= 1:
        raise InputError("The LED table needs at least 1 row, 0 or more irrelevant columns, and noise from 0 to 1.")
    random, digits = np.random.default_rng(seed), np.arange(rows) % 10
    lit = np.array([list(map(int, pattern)) for pattern in _LIT.split()])[digits]
    bits = np.c_[lit ^ (random.random(lit.shape) < noise), random.integers(0, 2, (rows, irrelevant))]
    names = [*_SEGMENTS, *(f"random_{i + 1}" for i in range(irrelevant))]
    return pd.DataFrame(bits, columns=names).assign(digit=np.array(_DIGITS)[digits])


def _bundled(loader: str, target: str, labels: tuple[str, ...] | None = None) -> Any:
    from sklearn import datasets

    bunch = getattr(datasets, loader)(as_frame=True)
    return bunch.data.assign(**{target: np.array(labels or bunch.target_names)[bunch.target]})


EXAMPLES: dict[str, tuple[str, Callable[[], Any]]] = {
    "iris": ("150 flowers of 3 species, 4 measurements", partial(_bundled, "load_iris", "species")),
    "wine": ("178 wines of 3 cultivars, 13 chemical measurements", partial(_bundled, "load_wine", "cultivar")),
    "breast-cancer": (
        "569 tumours, benign or malignant, 30 measurements of cell nuclei",
        partial(_bundled, "load_breast_cancer", "diagnosis"),
    ),
    "digits": ("1,797 handwritten digits, 8 × 8 pixels", partial(_bundled, "load_digits", "digit", _DIGITS)),
    "monk1": ("432 robots, 6 nominal columns: head and body are alike, or the jacket is red", partial(monk, 1)),
    "monk2": ("432 robots, 6 nominal columns: exactly two have their first level", partial(monk, 2)),
    "monk3": ("432 robots, 6 nominal columns: a rule on jacket, body and what is held", partial(monk, 3)),
    "led": ("300 digits on a faulty display: 7 segments and 17 irrelevant bits", led),
}
"""Each example's description and maker, by name."""


def example_table(name: str) -> Any:
    if name not in EXAMPLES:
        raise unknown("example", name, EXAMPLES)
    return EXAMPLES[name][1]()
