"""Free text as features: terms, latent semantic indexing, and a branch for any steps on the terms."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from functools import reduce
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.errors import InputError, listed, warn
from featwise.kernels.words import count_words
from featwise.methods.base import Method, TargetKind, check_choice, check_number, estimator
from featwise.methods.cost import Size, steps_of
from featwise.methods.encoding import MAX_LEVELS, learn_encoding
from featwise.methods.extract.svd import SVDExtractor
from featwise.methods.training import fit_copy
from featwise.operations.base import Operation, mask_of
from featwise.operations.structure import Chain, SideBySide, TakeColumns
from featwise.operations.terms import TermWeights, texts_of
from featwise.table import Labelled, Schema, Table

_LSI_AXES = 100


def _keep_all(terms: Labelled) -> tuple[Operation, bool]:
    return Chain(()), True


@estimator
class Terms(Method):
    """Replaces each free-text column by a sparse column per word, named like ``review: tasty``.

    A word is a run of two or more letters or digits, in lower case. In a script without spaces, such as Chinese,
    each character and each pair of neighbours is one. Words that training did not keep are ignored.
    The other columns come first; to fit into the sparse result, nominal ones become indicators and a missing
    number becomes the mean. A table with no text passes through.

    Parameters
    ----------
    columns : names, positions or a mask, optional
        The default is the columns that look like free text: several words to a cell, and few repeats.
    weighting : "tfidf", "count" or "binary"
        With ``"tfidf"`` a count is multiplied by 1 + ln((1 + rows) / (1 + rows with the word)), and each text is
        then scaled to length 1.
    min_rows : int
        A word must occur in this many training rows.
    max_terms : int or None
        Keep at most this many words per column: those in the most rows.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import Terms
    >>> X = pd.DataFrame({"note": ["Good tea", "bad tea", "good, good coffee"]})
    >>> terms = Terms(columns="note", weighting="count").fit(X)
    >>> terms.get_feature_names_out().tolist(), terms.transform(X).toarray()[2].tolist()
    (['note: good', 'note: tea'], [2.0, 0.0])
    """

    _: KW_ONLY
    columns: Any = None
    weighting: str = "tfidf"
    min_rows: int = 2
    max_terms: int | None = 20_000

    target = "none"
    keeps_sparse = True
    decodes_columns = True

    def cost(self, size: Size) -> float:
        return 5e-3 + 2e-5 * size.rows

    def size_after(self, size: Size) -> Size:
        return size.extracted(None)

    def _learn(self, data: Labelled) -> Operation:
        if not len(self._text_columns(data.table.schema)):
            warn("No column looks like free text, so no terms are made. Name the text in columns.")
        return self.learn_branch(data, _keep_all)

    def learn_branch(self, data: Labelled, learn: Callable[[Labelled], tuple[Operation, bool]]) -> Operation:
        """Return the step that makes terms, works on them, and joins the other columns.

        ``learn`` gets the training rows' terms. It returns what is done to them, and whether the result is sparse.
        """
        check_choice("weighting", self.weighting, ("tfidf", "count", "binary"))
        check_number("min_rows", self.min_rows, 1, whole=True)
        if self.max_terms is not None:
            check_number("max_terms", self.max_terms, 1, whole=True)
        table = data.table
        columns = self._text_columns(table.schema)
        if not len(columns):
            return Chain(())
        readers, parts = zip(*(self._read_terms(table, j) for j in columns.tolist()), strict=True)
        terms = reduce(Table.join, parts)
        if not terms.schema.width:
            raise InputError(
                f"No word of {listed(table.schema.take(columns).names)} occurs in {self.min_rows} or more rows. "
                "Lower min_rows, or leave the text out."
            )
        steps, sparse = learn(data.with_table(terms))
        branch = Chain((SideBySide(readers), steps))
        others = np.flatnonzero(~mask_of(columns, table.schema.width))
        if not len(others):
            return branch
        rest: list[Operation] = [TakeColumns(others)]
        if sparse:  # A sparse table holds nothing but numbers.
            rest.append(learn_encoding(table.take(others), scale=False, max_levels=MAX_LEVELS))
        return SideBySide((Chain(tuple(rest)), branch))

    def _text_columns(self, schema: Schema) -> Array:
        columns = np.unique(schema.find(schema.text if self.columns is None else self.columns))
        if len(numeric := columns[~schema.nominal[columns]]):
            raise InputError(f"There is no text in {listed(schema.take(numeric).names)}. Take it out of columns.")
        return columns

    def _read_terms(self, table: Table, column: int) -> tuple[TermWeights, Table]:
        """Learn a column's terms from these rows alone: its levels may also hold the texts of held-out rows."""
        counts, words = count_words(texts_of(table, column))
        rows = np.bincount(counts.indices, minlength=len(words))
        kept = np.array(sorted(np.flatnonzero(rows >= self.min_rows).tolist(), key=words.__getitem__), np.intp)
        kept = kept[np.sort(np.argsort(-rows[kept], kind="stable")[: self.max_terms])]
        idf = 1 + np.log((1 + len(table)) / (1 + rows[kept])) if self.weighting == "tfidf" else None
        reader = TermWeights(column, tuple(words[j] for j in kept.tolist()), idf, self.weighting == "binary", True)
        return reader, Table(reader.weigh(counts.tocsc()[:, kept].tocsr()), reader.output(table.schema))


@estimator
class TextBranch(Terms):
    """Makes the terms of the free-text columns, runs ``method`` on them alone, and joins the other columns.

    The terms stay sparse. The other columns come first, unchanged unless the result is still sparse: then they are
    encoded as in :class:`Terms`. A table with no text passes through.

    Parameters
    ----------
    method : a featwise method or a pipeline of them, optional
        Such as ``LSI(50)`` or ``ChiSquared(200)``. With none, all the terms are kept.
    columns, weighting, min_rows, max_terms
        As in :class:`Terms`.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import LSI, TextBranch
    >>> X = pd.DataFrame({"note": ["Good tea", "bad tea", "good coffee", "bad coffee"], "price": [3, 1, 4, 2]})
    >>> TextBranch(LSI(2), columns="note").fit_transform(X).columns.tolist()
    ['price', 'lsi1', 'lsi2']
    """

    method: BaseEstimator | None = None

    @property
    def target(self) -> TargetKind:  # type: ignore[override]
        needs = {getattr(step, "target", "none") for step in steps_of(self.method)}
        if "classes" in needs:
            return "classes"
        return "any" if "any" in needs else "none"

    def _learn(self, data: Labelled) -> Operation:
        return self.learn_branch(data, _keep_all if self.method is None else self._learn_method)

    def _learn_method(self, terms: Labelled) -> tuple[Operation, bool]:
        if not all(isinstance(step, Method) for step in steps_of(self.method)):
            raise InputError(f"method must be a featwise method, such as LSI(50), or a pipeline, not {self.method!r}.")
        steps, result = fit_copy(self.method, terms)
        if len(result) != len(terms):
            raise InputError("A step on the terms cannot drop or merge rows. Put it after the text branch.")
        return steps, result.table.is_sparse


@estimator
class LSI(SVDExtractor):
    """Latent semantic indexing: the truncated SVD of a texts × terms matrix (Deerwester et al. 1990).

    Texts that use related words get similar features. Give it terms, as :class:`TextBranch` does, or counts of your
    own. Given a table with free text, it makes tf-idf terms of that and keeps the other columns as they are.

    Parameters
    ----------
    n_components : int, optional
        How many axes to keep. It overrides ``threshold``.
    threshold : float
        Keep the fewest axes that hold this share of Σσ². With the default of 1, keep up to 100.

    Attributes
    ----------
    components_, loadings_, singular_values_, eigenvalues_, share_ : as in :class:`SVDExtractor`

    Examples
    --------
    >>> from featwise import LSI
    >>> counts = [[4, 3, 0, 0], [8, 6, 0, 0], [0, 0, 0, 2]]
    >>> LSI(2).fit(counts).transform([[4, 3, 0, 1]]).round(6)
    array([[5., 1.]])
    """

    _: KW_ONLY
    threshold: float = 1.0

    prefix = "lsi"

    def cost(self, size: Size) -> float:
        return 5e-3 + 2e-4 * size.rows

    def _learn(self, data: Labelled) -> Operation:
        if data.table.schema.text:
            return Terms().learn_branch(data, lambda terms: (self._index(terms.table), False))
        return self._index(data.table)

    def _index(self, terms: Table) -> Operation:
        self.terms_ = terms.schema
        return self._decompose(terms, self.n_components or (_LSI_AXES if self.threshold >= 1 else None))

    def _encoded(self) -> Schema:
        return self.encoding_.output(self.terms_)

    def _made(self) -> Schema:
        return Schema.numeric(f"{self.prefix}{i + 1}" for i in range(self.n_components_))
