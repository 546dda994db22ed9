"""Combinatorial feature fusion for a rare class."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from featwise.cells.spelling import spell
from featwise.errors import warn
from featwise.methods.base import Method, Seed, check_choice, check_number, estimator
from featwise.methods.construct.acceptance import accept_by_ranking, accept_by_validation
from featwise.methods.construct.candidates import best_subsets, choose_pool, default_max_candidates
from featwise.methods.construct.rankings import Subset, learn_fusion, learn_rankings
from featwise.methods.cost import Size
from featwise.operations.base import Operation
from featwise.operations.structure import Chain, SideBySide
from featwise.table import Labelled, Table
from featwise.table.frames import like

_PUBLISHED_K = {"fusion": 2, "exhaustive": 6}


@estimator
class FeatureFusion(Method):
    """Append features that average the ranks of other features, where that helps to find a rare class.

    Each feature ranks the rows from the end that holds more of the rare class. A subset's *performance* is the
    rare share of the m rows with the lowest mean rank, m being the number of rare rows. The best subsets are tested
    in turn, and those that pass follow the original columns, with names such as ``fuse(high age, low income)``.
    Values near 0 look like the rare class. New rows are ranked against the training columns. Accepting nothing is
    a valid result.

    A nominal feature is ordered by its levels' rare-class rates. Training rows get rates from other folds, so with
    nominal features ``fit_transform`` differs from ``fit`` followed by ``transform``, and is the one to train on.

    Tian, Weiss, Hsu and Ma (2007).

    Parameters
    ----------
    estimator : classifier or None
        A fusion must raise this classifier's AUC in twice-repeated 5-fold cross-validation. With ``None`` no
        classifier is fitted: the fusion's own AUC must beat chance, its members and the fusions that it overlaps.
    strategy : "fusion" or "exhaustive"
        Try every subset of 2 to ``k`` features, or every subset of the ``k`` best features.
    k : int, "all" or "auto"
        ``"auto"`` is 2 for fusion and 6 for exhaustive. Exhaustive with ``"all"`` is fully exhaustive.
    rare_class : label or None
        The class to find, against the rest. By default the smallest.
    alpha : float
        The largest p-value that passes.
    n_tested : int
        How many of the best subsets are tested.
    min_diversity : float from 0 to 2
        Skip subsets with two members whose diversity, 1 minus the correlation of their oriented ranks, is less.
    max_candidates : int or "auto"
        Past this many subsets, fusion keeps to the best features with a warning, and exhaustive refuses.
        ``"auto"`` is 500,000, or fewer for more than 8,000 rows.

    Attributes
    ----------
    fusions_ : list of tuples of str
        The members of each appended feature.
    performance_, pvalues_ : array
        One value per appended feature. The p-values only decide: the same rows chose the candidates.
    n_candidates_ : int
        How many subsets were scored.
    rare_class_ : label

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import FeatureFusion
    >>> X = np.random.default_rng(0).random((1000, 4))
    >>> FeatureFusion().fit(X, X[:, 0] - X[:, 2] > 0.6).get_feature_names_out().tolist()
    ['x0', 'x1', 'x2', 'x3', 'fuse(high x0, low x2)']
    """

    estimator: BaseEstimator | None = None
    _: KW_ONLY
    strategy: str = "fusion"
    k: int | str = "auto"
    rare_class: object = None
    alpha: float = 0.1
    n_tested: int = 20
    min_diversity: float = 0.0
    max_candidates: int | str = "auto"
    random_state: Seed = 0
    n_jobs: int | None = None

    cross_validates = True

    def cost(self, size: Size) -> float:
        pairs = min(size.width**2 / 2, 5e5)
        return 0.004 + 3e-6 * size.rows + 5e-8 * size.cells + pairs * (3e-7 + 5e-10 * size.rows)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and return the training rows' columns, in which no row's nominal rates include its own label."""
        data = self.read(X, y)
        return like(self.learn(data).training_rows(data).table, X)

    def training_rows(self, data: Labelled) -> Labelled:
        if not self._subsets:
            return data
        fusion, values = learn_fusion(data, self._rare, self._subsets, self._descending, self._seed)
        return data.with_table(data.table.join(Table(values, fusion.output(data.table.schema))))

    def _learn(self, data: Labelled) -> Operation:
        schema = data.table.schema
        k, limit = self._checked_sizes(data)
        self._rare = data.position_of(self.rare_class)
        self.rare_class_ = data.classes[self._rare]
        performance, accepted = self._search(data, k, limit)
        self._subsets = list(accepted)
        self.fusions_ = [tuple(schema.names[j] for j in subset) for subset in accepted]
        self.performance_ = np.array([performance[subset] for subset in accepted])
        self.pvalues_ = np.array(list(accepted.values()))
        if not accepted:
            return Chain(())
        fusion, _ = learn_fusion(data, self._rare, self._subsets, self._descending, self._seed)
        return SideBySide((Chain(()), fusion))

    def _search(self, data: Labelled, k: int, limit: int) -> tuple[dict[Subset, float], dict[Subset, float]]:
        """Return the performance of the tested subsets, and the p-values of the accepted ones."""
        self.n_candidates_ = 0
        if not 2 <= data.class_counts[self._rare] <= len(data) - 2:
            warn(
                f"Nothing is fused: the test needs two rows of the class {spell(self.rare_class_)!r} and two others. "
                "Name another class in rare_class."
            )
            return {}, {}
        rankings = learn_rankings(data, self._rare, self._seed, self.n_jobs)
        self._descending = rankings.descending
        pool = choose_pool(rankings, k, self.strategy == "exhaustive", limit)
        best, self.n_candidates_ = best_subsets(rankings, pool, k, self.min_diversity, self.n_tested, self.n_jobs)
        if self.estimator is None or not best:
            return best, accept_by_ranking(rankings, list(best), self.alpha)
        return best, accept_by_validation(
            self.estimator, data, self._rare, list(best), rankings.descending, self.alpha, self._seed, self.n_jobs
        )

    def _checked_sizes(self, data: Labelled) -> tuple[int, int]:
        """Check the parameters, and return ``k`` and ``max_candidates`` as numbers."""
        check_choice("strategy", self.strategy, _PUBLISHED_K)
        check_number("alpha", self.alpha, 0, 0.5)
        check_number("n_tested", self.n_tested, 1, whole=True)
        check_number("min_diversity", self.min_diversity, 0, 2)
        words = {"auto": _PUBLISHED_K[self.strategy], "all": max(2, data.table.schema.width)}
        k = words.get(self.k, self.k) if isinstance(self.k, str) else self.k
        check_number('k, unless "auto" or "all",', k, 2, whole=True)
        limit = default_max_candidates(len(data)) if self.max_candidates == "auto" else self.max_candidates
        check_number('max_candidates, unless "auto",', limit, 1, 10_000_000, whole=True)
        return int(k), int(limit)
