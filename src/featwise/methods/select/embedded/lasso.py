"""Selection by an L1 penalty."""

from dataclasses import KW_ONLY, field

import numpy as np
from scipy.special import logit

from featwise.arrays import Array
from featwise.kernels.lasso import fit_lasso
from featwise.kernels.threads import imap
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.score.target import weighted_rows
from featwise.methods.select.embedded.design import class_targets, row_weights, standard_columns
from featwise.methods.selector import FeatureCount, Request, Selector, TakesGroups
from featwise.table import Labelled

_EASING = 0.7
_MOST_EASINGS = 20
_THREADS_FROM_CELLS = 100_000


@estimator
class L1Selector(TakesGroups, Selector):
    """Keeps the columns whose coefficient is not zero in L1-penalised logistic regression (Tibshirani 1996).

    Columns are z-scores, the intercept is free, and each class is fitted against the rest. If too few columns enter
    for ``n_features_to_select``, the penalty is eased until enough do.

    Parameters
    ----------
    C : the loss summed over the rows is weighed against ``Σ|coefficient| / C``, as in scikit-learn
        By default the penalty is half of the steepest slope expected of a column of noise.
    balanced : every class counts the same, however rare

    Attributes
    ----------
    scores_ : the sum of a column's absolute coefficients, or from -1 to 0 for how near it is to entering

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import L1Selector
    >>> X = np.random.default_rng(0).normal(size=(200, 30))
    >>> L1Selector().fit(X, X[:, 3] > X[:, 7]).get_support(indices=True).tolist()
    [3, 7]
    """

    n_features_to_select: FeatureCount = field(default="auto", kw_only=False)
    _: KW_ONLY
    C: float | None = None
    balanced: bool = False
    n_jobs: int | None = None

    def cost(self, size: Size) -> float:
        return 0.001 + 1e-8 * size.rows * (size.width + 20) * size.classes

    def _select(self, data: Labelled, request: Request) -> Array:
        self.scores_ = self._score(weighted_rows(data), request)
        best = np.full(request.n_units, -np.inf)
        np.maximum.at(best, request.unit_of, self.scores_)
        best[request.kept] = np.inf
        return np.argsort(-best, kind="stable")[: np.clip((best > 0).sum(), request.least, request.most)]

    def _score(self, data: Labelled, request: Request) -> Array:
        if self.C is not None:
            check_number("C", self.C, 1e-12, 1e12)
        weights = row_weights(data, self.balanced)
        columns, origins = standard_columns(data.table, weights)
        targets, shares = class_targets(data.y), weights / weights.sum()
        rates = np.clip(targets @ shares, 1e-12, 1 - 1e-12)
        if self.C is None:
            penalties = np.sqrt(rates * (1 - rates) * (shares @ shares) * np.log(2 * len(columns) * len(targets)) / 2)
        else:
            penalties = np.full(len(targets), 1 / (self.C * weights.sum()))
        coefficients = np.zeros((len(targets), len(columns)))
        margins = np.repeat(logit(rates)[:, None], len(data), axis=1)

        def pull(c: int) -> Array:
            slopes = fit_lasso(columns, targets[c], shares, penalties[c], coefficients[c], margins[c])
            return np.asarray(np.abs(slopes) / penalties[c])

        n_jobs = self.n_jobs if columns.size >= _THREADS_FROM_CELLS else 1
        for _ in range(_MOST_EASINGS):
            pulls = list(imap(pull, range(len(targets)), n_jobs))
            sizes = np.bincount(origins, np.abs(coefficients).sum(axis=0))
            if len(np.union1d(request.unit_of[sizes > 0], request.kept)) >= request.least:
                break
            penalties *= _EASING
        nearness = np.zeros(len(sizes))
        np.maximum.at(nearness, origins, np.max(pulls, axis=0))
        return np.where(sizes > 0, sizes, np.minimum(nearness, 1) - 1)
