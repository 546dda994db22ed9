"""Gaussian naive Bayes under many subsets of the columns that differ little from one base subset."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel()
def subset_densities(
    test: Array, means: Array, variances: Array, masks: Array, floors: Array, base: Array, base_floor: float
) -> Array:
    """Return log densities, up to a constant, as subsets × classes × rows.

    ``test`` is columns × rows, and ``means`` and ``variances`` are classes × columns. Each row of ``masks`` is a
    subset, whose entry in ``floors`` is added to every variance. Those with the base's floor start from its sums.
    """
    out = np.zeros((len(masks) + 1, len(means), test.shape[1]))
    shared, own = out[len(masks)], out[: len(masks)]
    for j in range(len(base)):
        if base[j]:
            _add_column(test, means, variances, j, base_floor, 1.0, shared)
    for m in range(len(masks)):
        reuse = floors[m] == base_floor
        for j in range(len(base)):
            if masks[m, j] != (reuse and base[j]):
                _add_column(test, means, variances, j, floors[m], 1.0 if masks[m, j] else -1.0, own[m])
        if reuse:
            for c in range(len(means)):
                for i in range(test.shape[1]):
                    own[m, c, i] += shared[c, i]
    return own


@kernel()
def _add_column(test: Array, means: Array, variances: Array, j: int, floor: float, sign: float, out: Array) -> None:
    for c in range(len(means)):
        variance, mean = variances[c, j] + floor, means[c, j]
        gain, offset = sign / (2 * variance), sign * np.log(variance) / 2
        for i in range(test.shape[1]):
            out[c, i] -= gain * (test[j, i] - mean) ** 2 + offset
