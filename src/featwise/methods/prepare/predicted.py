"""Missing values predicted from the other columns."""

import warnings
from dataclasses import KW_ONLY, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.sampling import uniform_rows
from featwise.methods.base import Seed, check_choice, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.learn.bayes import NaiveBayes
from featwise.methods.learn.trees import Tree
from featwise.methods.prepare.columns import MAX_LEVELS, ColumnStep, date_mask, text_mask
from featwise.methods.prepare.missing import Imputer
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.operations.fill import ChainedRegressions, FillPredicted
from featwise.operations.structure import Chain, TakeColumns
from featwise.table import Labelled, Table

MAX_ROWS = 10_000
_MAX_PREDICTED_LEVELS = 100
_MAX_SECONDS = 120


@estimator
class ModelImputer(ColumnStep):
    """Predict each missing value from the other columns of its row. The label is never among them.

    Numbers come from scikit-learn's ``IterativeImputer`` (van Buuren and Groothuis-Oudshoorn 2011) on z-scores, and
    then categories from a classifier. The models learn from at most 10,000 rows. A column that has no gaps there, a
    date, or a column of more than 100 levels is filled as ``Imputer`` fills it.

    Parameters
    ----------
    classifier : "tree" or "bayes"
    max_iter : int
        The most rounds over the numeric columns.
    columns : names, positions or a mask
        The columns to fill. The default is every column but free text.

    Examples
    --------
    >>> from featwise import ModelImputer
    >>> ModelImputer().fit_transform([[1, 2], [2, 4], [3, 6], [4, None]]).round(2)[-1].tolist()
    [4.0, 8.0]
    """

    classifier: str = "tree"
    max_iter: int = 10
    _: KW_ONLY
    random_state: Seed = 0

    def cost(self, size: Size) -> float:
        return 5 * size.width * _regression_seconds(min(size.rows, MAX_ROWS), size.width)

    def _learn(self, data: Labelled) -> Operation:
        check_choice("classifier", self.classifier, ("tree", "bayes"))
        check_number("max_iter", self.max_iter, 1, 1000, whole=True)
        fallback = Imputer(columns=self.columns).learn(data)
        table = data.table.rows(uniform_rows(len(data), MAX_ROWS, self._seed))
        schema, steps = table.schema, []
        inputs = np.flatnonzero(~text_mask(schema))
        self.n_iter_ = 1
        if table.has_missing and len(inputs) > 1:
            incomplete = _predictable(table, fallback.columns_)
            self._check_size(table, inputs)
            if len(numeric := incomplete[~schema.nominal[incomplete]]):
                steps.append(self._numbers(table, inputs, numeric))
                table = steps[0].apply(table)
            steps += [self._categories(table, inputs, j) for j in incomplete[schema.nominal[incomplete]].tolist()]
        return Chain((*steps, fallback.operation_))

    def _check_size(self, table: Table, inputs: Array) -> None:
        schema = table.schema
        incomplete = int(np.isnan(table.dense()[:, inputs]).any(axis=0).sum())
        width = int(np.clip(schema.levels[inputs], 1, MAX_LEVELS).sum())
        if self.max_iter * incomplete * _regression_seconds(len(table), width) > _MAX_SECONDS:
            raise InputError(
                f"Predicting {incomplete:,} columns from {len(inputs):,} would take minutes or more. "
                "Lower max_iter, select columns first, or fill in means with impute."
            )

    def _numbers(self, table: Table, inputs: Array, columns: Array) -> Operation:
        with warnings.catch_warnings(action="ignore"):  # scikit-learn 1.9 needs this import, and 1.10 warns of it.
            from sklearn.experimental import enable_iterative_imputer  # noqa: F401
        from sklearn.impute import IterativeImputer

        encoding = learn_encoding(table.take(inputs), impute=False, max_levels=MAX_LEVELS)
        encoding = replace(encoding, origins=inputs[encoding.origins])
        numbers = encoding.compute(table)
        numbers[:, encoding.gain == 0] = 0
        imputer = IterativeImputer(max_iter=self.max_iter, skip_complete=True)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.n_iter_ = imputer.fit(numbers).n_iter_
        sequence = imputer.imputation_sequence_
        weights = np.zeros((len(sequence), numbers.shape[1]))
        for row, (_, others, regression) in zip(weights, sequence, strict=True):
            row[others] = regression.coef_
        targets = np.array([target for target, _, _ in sequence], np.intp)
        offsets = np.array([regression.intercept_ for _, _, regression in sequence])
        places = np.searchsorted(encoding.origins, columns)
        gain = encoding.gain[places]
        restore = Encode.scaling(places, -encoding.center[places] * gain, 1 / gain)
        return FillPredicted(columns, Chain((encoding, ChainedRegressions(targets, weights, offsets), restore)))

    def _categories(self, table: Table, inputs: Array, column: int) -> Operation:
        others, codes = TakeColumns(inputs[inputs != column]), table.dense()[:, column]
        known = ~np.isnan(codes)
        levels = np.arange(table.schema.levels[column])
        rows = Labelled(others.apply(table).rows(known), codes[known].astype(np.intp), levels)
        model = Tree(min_leaf=3, random_state=self._seed) if self.classifier == "tree" else NaiveBayes()
        return FillPredicted(np.array([column]), Chain((others, model.learn(rows).export())))


def _regression_seconds(rows: float, width: float) -> float:
    return 3e-3 + rows * width * (1e-7 + 5e-10 * min(rows, width))


def _predictable(table: Table, columns: Array) -> Array:
    """Return those of ``columns`` that have gaps, vary, and are of a kind worth a model."""
    schema, values = table.schema, table.dense()
    varies = np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
    suits = ~date_mask(schema) & ~text_mask(schema) & (schema.levels <= _MAX_PREDICTED_LEVELS)
    return np.asarray(columns[(np.isnan(values).any(axis=0) & varies & suits)[columns]])
