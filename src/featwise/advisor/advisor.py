"""The classifier that chooses its own recipe."""

import os
from dataclasses import KW_ONLY, replace
from importlib.metadata import version
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from featwise.advisor.advise import Run
from featwise.advisor.fitting import Unsavable
from featwise.advisor.problem import deadline, pose
from featwise.arrays import Array
from featwise.errors import InputError
from featwise.knowledge.base import Knowledge
from featwise.methods.base import check_number, estimator
from featwise.model import file
from featwise.table import as_table
from featwise.trials.race import Clock, Progress
from featwise.trials.workers import workers_for


@estimator
class Advisor(ClassifierMixin, BaseEstimator):
    """Profiles a table, races a short list of recipes on it, and fits the winner.

    Parameters
    ----------
    metric : str
        ``balanced_accuracy``, ``accuracy``, ``auc``, ``average_precision``, ``f1``, ``mcc``, ``log_loss``,
        ``sensitivity`` or ``specificity``.
    positive : label
        The class that F1, average precision, sensitivity and specificity are about. The default is the rarest.
    floor : float
        With sensitivity, the least specificity, and the other way round. The default is 0.9.
    classifier : str or scikit-learn classifier
        A key such as ``"knn"``, whose parameters are tuned; a step such as ``"knn(k=5)"``, whose are not; or your own.
    prefer : "accuracy", "small" or "fast"
        The best score, or the fewest columns or the quickest fit within one standard error of it.
    max_features : int
        The most input columns that the model may need.
    budget : float
        Seconds for the search. The final fit comes on top.
    instant : bool
        Recommend from the profile and past experiments alone. The score is then a prediction.
    groups, time, weights : a column's name or position
        Rows of a group stay in one fold; with ``time``, earlier rows predict later ones. These are not features.
        ``weights`` multiply any ``sample_weight``.
    gap : float
        The time between training and test rows, in the time column's units, or in days for dates.
    independent : bool
        The rows are unrelated. Otherwise copies are looked for and, without ``groups``, ``time`` or a splitter, so are
        entities and drift.
    keep, ignore : names or positions of columns
        Those that are never left out or selected away, and those that always are.
    cv : int or splitter
        The number of folds, a scikit-learn splitter, or pairs of training and test rows.
    knowledge : path
        Your knowledge file, if not the default one. It is only read.
    scheduler : str
        The address of a Dask scheduler on which to run the trials.
    progress : callable
        Called with a stage's name, the work done and its total.

    Attributes
    ----------
    advice_ : the recipe, its score, the other candidates, the reasons and the warnings
    pipeline_ : the fitted scikit-learn ``Pipeline``
    model_ : the same as plain data, which ``save`` writes

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from featwise import Advisor
    >>> Advisor(classifier="lda").fit(*load_wine(return_X_y=True)).advice_.best.score > 0.95
    True
    """

    _: KW_ONLY
    metric: str = "balanced_accuracy"
    positive: Any = None
    floor: float | None = None
    classifier: Any = None
    prefer: str = "accuracy"
    max_features: int | None = None
    budget: float | None = None
    instant: bool = False
    groups: Any = None
    time: Any = None
    gap: float = 0
    weights: Any = None
    keep: Any = None
    ignore: Any = None
    independent: bool = False
    cv: Any = None
    categorical_features: Any = "from_dtype"
    knowledge: Any = None
    scheduler: str | None = None
    progress: Progress | None = None
    n_jobs: int | None = None
    random_state: int | None = 0

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Find and fit the best recipe. Ctrl-C ends the search early, with the best so far."""
        clock = Clock(deadline(self.budget))
        if y is None:
            raise InputError("Advisor requires y to be passed, but the target y is None.")
        check_number("n_jobs", self.n_jobs or 1, -1024, 1024, whole=True)
        labels = column_or_1d(y, warn=True) if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1 else y
        problem = pose(self, as_table(X, self.categorical_features), labels, sample_weight, groups)
        knowledge = self.knowledge if isinstance(self.knowledge, Knowledge) else Knowledge.open(self.knowledge)
        with workers_for(self.n_jobs, self.scheduler) as workers:
            run = Run(knowledge, workers, clock, self.instant, self.budget, self.progress)
            advice, self._fitted = run.advise(problem, self.categorical_features)
        name = getattr(y, "name", None)
        self.advice_ = replace(advice, target=None if name is None else str(name))
        best = advice.best
        about = {"recipe": best.recipe, "metric": advice.metric, "score": best.score, "interval": list(best.interval)}
        about |= {"estimate": advice.estimate, "target": self.advice_.target, "featwise": version("featwise")}
        self.pipeline_, self.model_ = self._fitted.pipeline, replace(self._fitted.model, about=about)
        self.classes_ = problem.data.classes
        return self

    @property
    def n_features_in_(self) -> int:
        return self.model_.schema.width

    @property
    def feature_names_in_(self) -> Array:
        names: Array = self.pipeline_[0].feature_names_in_
        return names

    def predict(self, X: Any) -> Array:
        """Return each row's label, by the decision rule that was scored.

        Under balanced accuracy that may be a rare class whose probability is not the highest.
        """
        check_is_fitted(self)
        return self.model_.predict(X)

    def predict_proba(self, X: Any) -> Array:
        """Return each class's probability, calibrated out of fold to the classes' real shares."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, after checking that the file predicts as the pipeline does. ``featwise.load`` reads it."""
        check_is_fitted(self)
        if isinstance(self.model_.classifier, Unsavable):
            raise InputError(self.model_.classifier.reason)
        rows = table = self._fitted.sample
        for _, step in self.pipeline_.steps[:-1]:
            table = step.operation_.apply(table)
        file.save(self.model_, path, check=(rows, self.pipeline_[-1].predict_proba(table)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags
