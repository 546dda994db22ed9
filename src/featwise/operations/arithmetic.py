"""New columns from arithmetic on old ones. A result that is not a finite number is missing."""

from collections import Counter

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.operations.base import Operation, mask_of, require, require_indices
from featwise.table import Schema, Table
from featwise.table.table import MAX_DENSE_CELLS

OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "^": np.power,
    "negative": np.negative,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "floor": np.floor,
    "ceil": np.ceil,
    "round": np.rint,
    "min": np.minimum,
    "max": np.maximum,
}
_CALLS = OPERATORS | FUNCTIONS
MAX_DEPTH = 100
"""How deeply a formula may nest, which bounds the columns held while it is worked out."""


class Formula(Operation, kind="formula"):
    """One column, from a program in postfix order.

    The word ``column`` stands for the next of ``columns``, ``number`` for the next of ``numbers``, and any other
    for that operator or function of the values before it.
    """

    name: str
    program: tuple[str, ...]
    columns: Array
    numbers: Array

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a formula's column")
        counts = Counter(self.program)
        require(set(counts) <= {"column", "number", *_CALLS}, "a formula has an unknown function")
        require((counts["column"],) == self.columns.shape, "a formula has the wrong number of columns")
        require((counts["number"],) == self.numbers.shape, "a formula has the wrong number of constants")
        held = np.cumsum([1 - _CALLS[word].nin if word in _CALLS else 1 for word in self.program])
        require(len(held) and held[-1] == 1 <= held.min() <= held.max() <= MAX_DEPTH + 1, "a formula is malformed")
        return Schema.numeric([self.name])

    def compute(self, table: Table) -> Matrix:
        inputs = table.take(self.columns).dense().astype(np.float64, copy=False)
        sources = {"column": iter(inputs.T), "number": iter(self.numbers.astype(np.float64))}
        stack: list[Array] = []
        with np.errstate(all="ignore"):
            for word in self.program:
                if word in sources:
                    stack.append(next(sources[word]))
                else:
                    taken = _CALLS[word].nin
                    stack[-taken:] = [_CALLS[word](*stack[-taken:])]
        known = np.isfinite(stack[0]) & ~np.isnan(inputs).any(axis=1)  # NaN to the power 0 would pass as 1.
        return np.where(known, stack[0], np.nan)[:, None]

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return mask_of(self.columns, schema.width) & bool(wanted.any())


class Products(Operation, kind="products"):
    """The table, and then for each row of ``factors`` the product of the columns that it lists, padded with -1."""

    factors: Array

    def output(self, schema: Schema) -> Schema:
        require(self.factors.ndim == 2 and self.factors.shape[1] >= 2, "a product needs two factors")
        require_indices(self.factors.ravel() + 1, schema.width + 1, "a factor")
        require((self.factors[:, :2] >= 0).all(), "a product needs two factors")
        return schema.join(Schema.numeric(_product_name(term, schema.names) for term in self.factors.tolist()))

    def compute(self, table: Table) -> Matrix:
        rows, width = table.shape
        if rows * len(self.factors) > MAX_DENSE_CELLS:
            raise InputError(
                f"{len(self.factors):,} products of {rows:,} rows would not fit in memory. Name fewer columns."
            )
        out = np.empty((rows, width + len(self.factors)), order="F")
        out[:, :width] = table.dense()
        columns = list(out.T)
        with np.errstate(all="ignore"):
            for product, (first, second, *others) in zip(columns[width:], self.factors.tolist(), strict=True):
                np.multiply(columns[first], columns[second], out=product)
                for j in others:
                    if j >= 0:
                        product *= columns[j]
            largest = np.fmax.reduce(np.abs(out[:, :width]), axis=None)
            if np.isinf(largest ** self.factors.shape[1]):
                out[np.isinf(out)] = np.nan
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        used = self.factors[wanted[schema.width :]]
        return np.asarray(wanted[: schema.width] | mask_of(used[used >= 0], schema.width))


def _product_name(term: list[int], names: tuple[str, ...]) -> str:
    powers = {j: term.count(j) for j in term if j >= 0}
    return "*".join([names[j] if power == 1 else f"{names[j]}^{power}" for j, power in powers.items()])
