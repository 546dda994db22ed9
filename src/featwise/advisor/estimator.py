"""The classifier that chooses its own recipe."""

import os
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from featwise.advisor.problem import TrainingSet
from featwise.advisor.run import advise
from featwise.advisor.settings import Settings
from featwise.arrays import Array
from featwise.methods.base import estimator
from featwise.table import as_table


@estimator
class Advisor(ClassifierMixin, TransformerMixin, Settings, BaseEstimator):
    """Profiles a table, races a short list of recipes on it, and fits a blend of the best.

    Parameters
    ----------
    metric : str or scorer
        ``balanced_accuracy``, ``accuracy``, ``auc``, ``average_precision``, ``f1``, ``mcc``, ``log_loss``,
        ``sensitivity``, ``specificity``, or any scikit-learn scorer or its name.
    positive : label
        The class that F1, average precision, sensitivity and specificity are about. The default is the rarest.
    floor : float
        With sensitivity, the least specificity, and the other way round. The default is 0.9.
    cost : dict
        The cost of missing a class, by its label. Any other error costs 1. The default metric becomes the mean cost.
    classifier : str or scikit-learn classifier
        A key such as ``"knn"``, whose parameters are tuned; a step such as ``"knn(k=5)"``, whose are not; or your own.
    candidates : list of scikit-learn classifiers or recipes
        These race beside featwise's own, on the same folds.
    prefer : "accuracy", "simple", "small" or "fast"
        The best blend, the best single recipe, or the one with the fewest columns or the quickest fit within one
        standard error of that.
    max_features : int
        The most input columns that the model may need.
    budget : float
        Seconds for the search. The final fit comes on top.
    instant : bool
        Fit the blend that the profile and past experiments predict. The score is then mostly a prediction too.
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
    classes_, n_features_in_, feature_names_in_ : as in scikit-learn

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from featwise import Advisor
    >>> Advisor(classifier="lda").fit(*load_wine(return_X_y=True)).advice_.best.score > 0.95
    True
    """

    def fit(
        self, X: object, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Find and fit the best recipe. Ctrl-C ends the search early, with the best so far."""
        if getattr(y, "shape", ())[1:] == (1,):
            y = column_or_1d(y, warn=True)
        given = TrainingSet(as_table(X, self.categorical_features), y, sample_weight, groups)
        self.advice_, self._fitted = advise(self, given)
        self.pipeline_, self.model_ = self._fitted.pipeline, self._fitted.model
        self.classes_, self.n_features_in_ = self.model_.classes_, self.model_.n_features_in_
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(self.model_, "feature_names_in_"):
            self.feature_names_in_ = self.model_.feature_names_in_
        return self

    def transform(self, X: object) -> Any:
        """Return the features that the chosen classifier sees, in the kind of container that ``X`` is."""
        check_is_fitted(self)
        return self.model_.transform(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Return the names of the columns that ``transform`` gives."""
        check_is_fitted(self)
        return self.model_.get_feature_names_out(input_features)

    def score(self, X: object, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the advisor's own metric on labelled rows. Higher is better, so a log loss or a cost is negative."""
        check_is_fitted(self)
        return self.model_.score(X, y, sample_weight, metric=None if isinstance(self.metric, str) else self.metric)

    def predict(self, X: object) -> Array:
        """Return each row's label, by the decision rule that was scored.

        Under balanced accuracy that may be a rare class whose probability is not the highest.
        """
        check_is_fitted(self)
        return self.model_.predict(X)

    def predict_proba(self, X: object) -> Array:
        """Return each class's probability, calibrated out of fold to the classes' real shares."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, after checking that the file predicts as the pipeline does. ``featwise.load`` reads it."""
        check_is_fitted(self)
        self._fitted.save(path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags
