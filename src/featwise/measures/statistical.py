"""The StatLog measures of correlation, shape and linear separation (Michie, Spiegelhalter and Taylor 1994)."""

import numpy as np
from scipy import stats

from featwise.arrays import Array
from featwise.measures.information import SIGNIFICANCE
from featwise.methods.encoding import varying_z_scores
from featwise.methods.extract.eigen import NEGLIGIBLE
from featwise.methods.extract.principal import PrincipalAxes, principal_axes
from featwise.methods.extract.scatter import parametric_axes
from featwise.table import Labelled

_LEAST_ROWS = 3
_MOST_TESTS = 500


def statistical_measures(data: Labelled) -> dict[str, float]:
    """Measure the encoded z-scores. What is undefined is left out."""
    basis = principal_axes(data.table, data.y, n_jobs=1)
    if not len(basis.variances):
        return {}
    z = basis.encoding.compute(data.table)
    members = [np.flatnonzero(data.y == label) for label in range(data.n_classes)]
    classes = [varying_z_scores(z[rows]) for rows in members if len(rows) >= _LEAST_ROWS]
    within = [mean_correlation(part) for part in classes if part.shape[1] > 1]
    return {
        "correlation": mean_correlation(z[:, basis.encoding.gain > 0]),
        "within_correlation": float(np.mean(within)) if within else np.nan,
        "sd_ratio": _sd_ratio(basis, members),
        **_shape([part for part in classes if part.size]),
        **_separation(basis),
    }


def mean_correlation(z: Array) -> float:
    """Return the mean size of the correlation between different columns of z-scores."""
    n, width = z.shape
    sizes = np.abs(z.T @ z)
    return min(float(sizes.sum() - sizes.trace()) / (n * width * (width - 1)), 1) if width > 1 else np.nan


def _shape(classes: list[Array]) -> dict[str, float]:
    if not classes:
        return {}
    skews, tails = [], []
    for z in classes:
        squares = z * z
        skews.append(np.einsum("ij,ij->j", squares, z) / len(z))
        tails.append(np.einsum("ij,ij->j", squares, squares) / len(z))
    step = -(-sum(z.shape[1] for z in classes) // _MOST_TESTS)
    tested = [z[:, i % min(step, z.shape[1]) :: step] for i, z in enumerate(classes)]
    return {
        "skewness": np.abs(np.concatenate(skews)).mean(),
        "kurtosis": np.concatenate(tails).mean(),
        "non_normality": (np.concatenate([stats.shapiro(z, axis=0).pvalue for z in tested]) < SIGNIFICANCE).mean(),
    }


def _separation(basis: PrincipalAxes) -> dict[str, float]:
    values, _ = parametric_axes(basis, shrinkage=0)
    explained = basis.priors @ basis.means**2 / basis.variances
    if explained.min() > 1 - 1e-9:  # No scatter is left within classes, so every eigenvalue is infinite.
        return {"canonical_correlation": 1, "first_discriminant_share": 1 / len(values), "wilks_lambda": 0}
    if not len(values):
        return {"canonical_correlation": 0, "wilks_lambda": 1}
    return {
        "canonical_correlation": np.sqrt(values[0] / (1 + values[0])),
        "first_discriminant_share": values[0] / values.sum(),
        "wilks_lambda": np.exp(-np.log1p(values).sum()),
    }


def _sd_ratio(basis: PrincipalAxes, members: list[Array]) -> float:
    """Box's M, per dimension and degree of freedom, over the classes whose covariance has full rank."""
    p = len(basis.variances)
    members = [rows for rows in members if len(rows) > p]
    if len(members) < 2:
        return np.nan
    white = basis.coordinates() / np.sqrt(basis.variances)
    covariances = np.array([np.cov(white[rows].T).reshape(p, p) for rows in members])
    variances = np.linalg.eigvalsh(covariances)
    full = variances[:, 0] > NEGLIGIBLE * np.maximum(variances[:, -1], NEGLIGIBLE)
    if (c := full.sum()) < 2:
        return np.nan
    df = np.array([len(rows) - 1 for rows in members])[full]
    pooled = np.linalg.slogdet(np.average(covariances[full], axis=0, weights=df))[1]
    correction = 1 - (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (c - 1)) * ((1 / df).sum() - 1 / df.sum())
    return float(np.exp(correction * (df @ (pooled - np.log(variances[full]).sum(axis=1))) / (p * df.sum())))
