"""How measures differ between regions of the space of rows, which k-means finds without the labels."""

import numpy as np
from sklearn.cluster import KMeans

from featwise.arrays import Array
from featwise.measures.information import entropy
from featwise.measures.statistical import mean_correlation
from featwise.methods.encoding import learn_encoding, varying_z_scores
from featwise.methods.score.counts import ratio
from featwise.methods.score.moments import Moments
from featwise.table import Labelled

_ROWS_PER_REGION = 50
_MOST_REGIONS = 8
_LEAST_ROWS = 10
_FARTHEST = 3
"""Z-scores are held to this, or an outlier would get a region of its own."""


def local_measures(data: Labelled, seed: int) -> dict[str, float]:
    """Return means and standard deviations over the regions, each weighed by its rows. Tiny regions are skipped."""
    z = np.clip(learn_encoding(data.table).compute(data.table), -_FARTHEST, _FARTHEST)
    regions = [rows for rows in _regions(z, seed) if len(rows) >= _LEAST_ROWS]
    if len(regions) < 2:
        return {}
    sizes = np.array([len(rows) for rows in regions])
    whole = entropy(np.bincount(data.y[np.concatenate(regions)]))
    mixing = np.array([entropy(np.bincount(data.y[rows])) / whole if whole else np.nan for rows in regions])
    correlations = np.array([mean_correlation(varying_z_scores(z[rows])) for rows in regions])
    relevance = np.array([_relevance(z[rows], data.y[rows]) for rows in regions])
    mean_mixing, mixing_spread = _mean_and_spread(mixing, sizes)
    separation, separation_spread = _mean_and_spread(relevance.max(axis=1), sizes)
    return {
        "local_purity": np.maximum(1 - mean_mixing, 0),
        "local_entropy_spread": mixing_spread,
        "local_correlation_spread": _mean_and_spread(correlations, sizes)[1],
        "local_separation": separation,
        "local_separation_spread": separation_spread,
        "local_relevance_shift": _shift(relevance, sizes),
    }


def _regions(z: Array, seed: int) -> list[Array]:
    distinct = len({row.tobytes() for row in z.round(4) + 0.0})
    count = min(int(np.clip(len(z) // _ROWS_PER_REGION, 2, _MOST_REGIONS)), distinct)
    region = KMeans(count, n_init=1, max_iter=20, random_state=seed).fit_predict(z)
    return [np.flatnonzero(region == label) for label in range(count)]


def _relevance(z: Array, y: Array) -> Array:
    """Return the share of each column's variance that the class explains, less what chance gives; NaN for one class."""
    n, c = len(y), len(np.unique(y))
    if not 1 < c < n:
        return np.full(z.shape[1], np.nan)
    moments = Moments.of(z, y, int(y.max()) + 1, np.ones(n))
    explained = ratio(moments.between, moments.between + moments.within)
    return np.asarray(np.maximum(1 - (1 - explained) * (n - 1) / (n - c), 0))


def _mean_and_spread(values: Array, sizes: Array) -> tuple[float, float]:
    known = ~np.isnan(values)
    if not known.any():
        return np.nan, np.nan
    mean = np.average(values[known], weights=sizes[known])
    return float(mean), float(np.sqrt(np.average((values[known] - mean) ** 2, weights=sizes[known])))


def _shift(relevance: Array, sizes: Array) -> float:
    """Return one less the cosine between two regions' relevances, averaged over pairs by their sizes and strengths."""
    weighted = np.nan_to_num(relevance) * sizes[:, None]
    products = weighted @ weighted.T
    lengths, pairs = np.sqrt(products.diagonal()), np.triu_indices(len(sizes), 1)
    most = np.outer(lengths, lengths)[pairs].sum()
    return max(float(1 - products[pairs].sum() / most), 0) if most else np.nan
