"""Rows that were made on the line between two others of their class, as SMOTE makes them (Chawla et al. 2002).

Real rows lie in line by chance too, the more often the fewer and coarser the columns are. So each row gets a rough
chance of lying as it does, and a class is judged against a larger one, up to whose size it would have been padded,
and against its own rows when they are moved a little.
"""

from functools import cache

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.sampling import subsample
from featwise.kernels.neighbours import nearest
from featwise.screening.geometry import NEIGHBOURS, Points, neighbourhoods

_QUERIES = 240
_LEAST_ROWS = 12
_LEAST_PADDING = 0.08, 0.3
"""Nobody pads one of two classes, or one of more, and leaves it smaller than this against the largest."""
_FEW_CLASSES = 4
"""Among more, some class differs from another in how its rows lie, whatever they are."""
_UNLIKELY = 2e-5
_LEAST_SHARE = 0.2
_FALSE_SHARES = 0.04, 0.12
_LINES = (0.004, 4, 3), (0.03, 0.5, 2)
"""For a fine and a coarse line: its greatest squared width to length, and by how many steps how many columns move."""
_NUDGE = 2
"""So many steps of rounding take a row off its line."""
_MOST_ROUNDS = 8
_BATCH = 512


def oversampled_classes(points: Points, y: Array, sizes: Array, leniency: float = 1) -> dict[int, Array]:
    """Return the classes that look padded, each with the two chances below either of which a row counts as made.

    The rows must be distinct, while the classes' ``sizes`` count their copies too, as whoever padded them did. A
    ``leniency`` above 1 asks for that many times fewer made rows.
    """
    classes = np.flatnonzero(np.bincount(y) >= _LEAST_ROWS).tolist()

    @cache
    def chances(label: int, nudged: bool = False) -> Array:
        rows = np.flatnonzero(y == label)
        queries = points.values[subsample(rows, max(40, _QUERIES // len(classes)))]
        nudges = np.random.default_rng(0).choice([-_NUDGE, _NUDGE], queries.shape) * points.steps
        return _chances(points, queries, rows, nudges if nudged else 0)

    def limits(label: int) -> Array | None:
        as_large = [other for other in classes if other != label and sizes[other] >= 0.8 * sizes[label]]
        if not as_large or sizes[label] < _LEAST_PADDING[len(classes) > 2] * sizes.max():
            return None
        fine, coarse = chances(label).T
        if np.mean(coarse < 1) < _LEAST_SHARE / leniency:
            return None
        # The limits are those that few rows pass by chance: of the other class, and of this one once they are nudged.
        others = np.max([_passed_by_few(chances(other)) for other in as_large], axis=0)
        fair, wide = np.minimum(others, _passed_by_few(chances(label, True)))
        full = sizes[label] >= 0.8 * sizes.max() and len(classes) <= _FEW_CLASSES
        strict = min(fair / 10, _UNLIKELY)
        by_fine = np.mean(fine < strict) >= (1 if full else 1.75) * _LEAST_SHARE / leniency
        # The coarse line takes real rows too, so it is used only if many of those that the fine one leaves lie on it.
        left = coarse[fine >= strict] if by_fine else coarse
        many = _FALSE_SHARES[1] + 1.75 * _LEAST_SHARE / leniency
        if full and len(left) >= _LEAST_ROWS and np.mean(left < wide) >= many:
            return np.array([strict, wide])
        return np.array([strict, 0]) if by_fine else None

    return {label: found for label in classes if (found := limits(label)) is not None}


def _passed_by_few(chances: Array) -> Array:
    return np.asarray(np.quantile(chances, _FALSE_SHARES, axis=0, method="lower").diagonal())


def interpolated_rows(points: Points, y: Array, sizes: Array) -> Array:
    """Return the mask of the made rows."""
    made = np.zeros(len(y), bool)
    for label, limits in oversampled_classes(points, y, sizes).items():
        # Each round thins the class, which brings the ends of further lines within reach.
        for seed in range(_MOST_ROUNDS):
            left = np.flatnonzero((y == label) & ~made)
            for block in neighbourhoods(points.values[left], seed):
                made[left[block]] = (_chances(points, points.values[left[block]], left[block]) < limits).any(axis=1)
            if made[left].mean() <= _FALSE_SHARES[1] * (0 < limits[1] < 1):
                break
    return made


def _chances(points: Points, queries: Array, rows: Array, nudges: Array | float = 0) -> Array:
    """Rate the best line between two of ``rows`` through each of the ``queries``. Their maker may have scaled them."""
    others, moved = points.values[rows], queries + nudges
    found = np.ones((len(queries), 2))
    units = points.spreads / points.spreads.max()
    for scale in (1.0, units) if units.min() < 0.5 else (1.0,):
        near = nearest(queries * scale, others * scale, NEIGHBOURS + 1, 1)[0][:, 1:]
        for start in range(0, len(queries), _BATCH):
            batch = slice(start, start + _BATCH)
            found[batch] = np.minimum(found[batch], _best_line(others[near[batch]] - moved[batch, None], points.steps))
    return found


def _best_line(offsets: Array, steps: Array) -> Array:
    """Given queries × neighbours × columns, rate how the origin lies on a fine and on a coarse line; 1 if not."""
    products = offsets @ offsets.transpose(0, 2, 1)
    squares = np.einsum("qkk->qk", products)
    lengths = squares[:, :, None] + squares[:, None, :] - 2 * products
    # Twice the area of the triangle, squared, is the squared distance from the line times the squared length.
    areas = squares[:, :, None] * squares[:, None, :] - products**2
    slack = np.minimum(0.5 * steps @ steps + 1e-10 * lengths, _LINES[1][0] * lengths)
    query, first, second = pairs = np.nonzero((products < 0) & (areas <= slack * lengths))
    distances = areas[pairs] / lengths[pairs]
    width = np.maximum(distances, steps @ steps / 12) / lengths[pairs]
    moves, best = np.abs(offsets[query, first] - offsets[query, second]) / steps, np.ones((2, len(offsets)))
    for rated, (widest, least_move, least_columns) in zip(best, _LINES, strict=True):
        moved = np.count_nonzero(moves > least_move, axis=1)
        fits = (moved >= least_columns) & (distances <= widest * lengths[pairs])
        np.minimum.at(rated, query[fits], width[fits] ** ((np.minimum(moved[fits], 7) - 1) / 2))
    return best.T
