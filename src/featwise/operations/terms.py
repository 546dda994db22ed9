"""From free text to a sparse matrix of terms."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.cells.scripts import in_pairs
from featwise.operations.base import Operation, mask_of, require
from featwise.table import Schema, Table


def texts_of(table: Table, column: int, pairs: bool = True) -> list[str]:
    """Return a column's cells as text; a missing one is empty. With ``pairs``, text without spaces gets words."""
    texts = [text or "" for text in table.strings(column).tolist()]
    return list(map(in_pairs, texts)) if pairs else texts


class TermWeights(Operation, kind="terms"):
    """How often each of ``terms`` occurs in the text of ``column``, or with ``binary`` whether it does.

    With ``idf`` each count is multiplied by the term's entry there, and the row is then scaled to length 1. With
    ``pairs``, the terms of text without spaces are its characters and their pairs.
    """

    column: int
    terms: tuple[str, ...]
    idf: Array | None = None
    binary: bool = False
    pairs: bool = False

    def output(self, schema: Schema) -> Schema:
        require(self.column in schema.categories, "terms are read from a column that is not text")
        require(len(set(self.terms)) == len(self.terms), "a term is listed twice")
        require(self.idf is None or self.idf.shape == (len(self.terms),), "the terms do not fit their weights")
        name = schema.names[self.column]
        return Schema.numeric(f"{name}: {term}" for term in self.terms)

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.words import count_words

        return self.weigh(count_words(texts_of(table, self.column, self.pairs), self.terms)[0])

    def weigh(self, counts: Matrix) -> Matrix:
        """Turn a CSR matrix of counts into weights, in place."""
        if self.binary:
            counts.data[:] = 1
        if self.idf is not None:
            counts.data *= self.idf[counts.indices]
            rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
            counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows]
        return counts

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return mask_of(np.array([self.column]), schema.width) & wanted.any()
