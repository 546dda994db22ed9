"""Compressing matrices by truncated SVD, and what that saves and costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.base import check_number
from featwise.methods.encoding import column_moments
from featwise.methods.extract.svd import truncated_svd


@dataclass(frozen=True)
class Compression:
    """``stored`` numbers stand for ``original`` ones. The errors are those of the known cells."""

    ranks: list[int]
    stored: int
    original: int
    ratio: float
    squared_error: float
    rms_error: float
    relative_error: float


def compress(layers: Sequence[Array], rank: int | None, share: float | None) -> tuple[list[Array], Compression]:
    """Return each N × M layer's best approximation of a rank, or with a share of Σσ² (0.99 if neither is given).

    Rank k stores k(N + M + 1) numbers. A missing cell counts as its column's mean, and stays missing.
    """
    if rank is not None and share is not None:
        raise InputError("Give a rank or a share, not both.")
    share = 0.99 if share is None else share
    check_number("The share", share, 1e-9, 1)
    n, width = layers[0].shape
    if rank is not None:
        check_number("The rank", rank, 1, whole=True)
        if rank > min(n, width):
            warn(f"The rank of {n:,} × {width:,} numbers is at most {min(n, width):,}, not {rank:,}.")
    results, ranks, known, error, total = [], [], 0, 0.0, 0.0
    for layer in layers:
        values = layer.astype(np.float64)
        if (gaps := np.isnan(values)).any():
            np.copyto(values, column_moments(values, True)[0], where=gaps)
        axes = truncated_svd(values, rank, share).components
        result = values @ axes.T @ axes
        values[gaps] = result[gaps] = 0
        total += float(np.vdot(values, values))
        values -= result
        error += float(np.vdot(values, values))
        known += gaps.size - int(gaps.sum())
        result[gaps] = np.nan
        results.append(result)
        ranks.append(len(axes))
    stored, original = sum(ranks) * (n + width + 1), len(layers) * n * width
    rms, relative = (error / max(known, 1)) ** 0.5, (error / total) ** 0.5 if total else 0.0
    return results, Compression(ranks, stored, original, stored / original, error, rms, relative)
