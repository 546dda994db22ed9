"""The weights of a blend, from its candidates' out-of-fold probabilities.

They minimise the log loss of the weighted geometric mean, plus a pull towards the weights that were expected before
any row was seen. On a small table the pull decides, and on a large one the rows do.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from featwise.arrays import Array
from featwise.evaluation.calibration import Calibrated, LogLoss

MOST_MEMBERS = 5
_PULL = 10.0
_LEAST_SHARE = 0.05
_SAYS_NOTHING = 0.2
_STEPS = 10


def blend_shares(loss: LogLoss, margins: Array, expected: Array, start: Array | None = None) -> Array:
    """Return the candidates' non-negative shares, which add up to about 1, by Newton's method."""
    # A candidate that says next to nothing does no harm either, so the pull alone would keep its share.
    spreads = margins.std(axis=2).sum(axis=1)
    expected = expected * (spreads >= _SAYS_NOTHING * spreads.max())
    expected = expected / expected.sum()
    flat = margins.reshape(len(margins), -1)

    def mixed(shares: Array) -> Array:
        return np.asarray((shares.astype(np.float32) @ flat).reshape(margins.shape[1:]))

    def objective(shares: Array) -> float:
        return float(loss.by_row(mixed(shares)).sum(dtype=np.float64) + _PULL * ((shares - expected) ** 2).sum())

    shares = expected if start is None else start
    value = objective(shares)
    for _ in range(_STEPS):
        fitted = loss.probabilities(mixed(shares))
        slope = flat @ ((fitted - loss.targets) * loss.weights).ravel() + 2 * _PULL * (shares - expected)
        spread = (margins - (margins * fitted).sum(axis=1, keepdims=True)) * np.sqrt(fitted * loss.weights)
        spread = spread.reshape(flat.shape)
        curvature = (spread @ spread.T).astype(np.float64)
        curvature += np.diag(2 * _PULL + 1e-5 * curvature.diagonal())
        root = cholesky(curvature)
        step = nnls(root, solve_triangular(root, curvature @ shares - slope, trans="T"))[0] - shares
        while (gain := value - objective(shares + step)) < 0 and np.abs(step).max() > 1e-3:
            step /= 2
        shares, value = shares + step, value - gain
        if gain < 0.05:
            break
    return np.asarray(np.maximum(shares, 0))


def fit_blend(loss: LogLoss, calibrated: Calibrated, expected: Array) -> tuple[Array, Array]:
    """Return the positions of a blend's members, the heaviest first, and their weights, which add up to 1.

    The lightest candidates are dropped, a quarter at a time, until few are left and each of them counts. If the best
    candidate gets every row right, it is the only member.
    """
    members = np.arange(len(expected))
    shares = blend_shares(loss, calibrated.margins, expected)
    while len(members) > 1 and (len(members) > MOST_MEMBERS or shares.min() < _LEAST_SHARE * shares.sum()):
        count = min(len(members) - 1, max(MOST_MEMBERS, len(members) * 3 // 4), max(1, np.count_nonzero(shares > 1e-4)))
        kept = np.sort(np.argsort(-shares.round(6), kind="stable")[:count])
        members, start = members[kept], shares[kept] * shares.sum() / max(shares[kept].sum(), 1e-9)
        shares = blend_shares(loss, calibrated.margins[members], expected[members], start)
    weights = shares * calibrated.exponents[members]
    best = calibrated.losses.sum(axis=1).round(4).argmin(keepdims=True)
    if not weights.any() or ((calibrated.margins[best[0]] + loss.offsets).argmax(axis=0) == loss.y).all():
        return best, np.ones(1)
    weights = (weights / weights.sum()).round(2)
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    weights[order[0]] = (weights[order[0]] + 1 - weights.sum()).round(2)
    return members[order], weights[order]
