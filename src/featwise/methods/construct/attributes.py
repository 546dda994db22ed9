"""Attributes constructed by arithmetic."""

import math
from collections.abc import Mapping
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np

from featwise.errors import InputError
from featwise.methods.base import Method, check_number, estimator
from featwise.methods.construct.expression import parse_formula
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import ColumnStep
from featwise.operations.arithmetic import Products
from featwise.operations.base import Operation
from featwise.operations.cells import Replace
from featwise.operations.structure import Chain, SideBySide
from featwise.table import Labelled

MAX_FORMULAS = 200
MAX_PRODUCTS = 50_000


@estimator
class FormulaFeatures(Method):
    """Add columns given by arithmetic on named columns. Formulas are parsed, and never run as code.

    A formula has columns, numbers, ``+ - * / // % ^``, brackets, and the functions ``abs sqrt exp log log1p log2
    log10 sin cos floor ceil round min max``. A name with spaces goes in backticks, and a date counts in days. A
    result that is not a finite number is missing.

    Parameters
    ----------
    formulas : {name: formula}, or one or more formulas, which then are their own names
        A formula may use the ones before it. Under the name of an existing column, it replaces that column.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import FormulaFeatures
    >>> people = pd.DataFrame({"weight": [80, 45], "height": [2.0, 1.5]})
    >>> FormulaFeatures({"bmi": "weight / height^2"}).fit_transform(people)["bmi"].tolist()
    [20.0, 20.0]
    """

    formulas: Any = None

    target = "none"

    keeps_sparse = True

    def _learn(self, data: Labelled) -> Operation:
        schema = data.table.schema
        steps: list[Operation] = []
        for name, text in self._named():
            formula = parse_formula(name, text, schema)
            replaces = name in schema.names
            steps.append(Replace(schema.find(name), formula) if replaces else SideBySide((Chain(()), formula)))
            schema = steps[-1].output(schema)
        return Chain(tuple(steps))

    def _named(self) -> list[tuple[str, str]]:
        given = self.formulas
        if isinstance(given, Mapping):
            pairs = list(given.items())
        else:
            pairs = [(text, text) for text in (given if isinstance(given, list | tuple) else [given])]
        if not pairs or not all(isinstance(text, str) for _, text in pairs):
            raise InputError('formulas must be text, as in {bmi: "weight / height^2"}.')
        if len(pairs) > MAX_FORMULAS:
            raise InputError(f"One step takes at most {MAX_FORMULAS} formulas, not {len(pairs):,}.")
        return [(str(name), text) for name, text in pairs]


@estimator
class ProductFeatures(ColumnStep):
    """Add the powers and products of numeric columns: the terms of scikit-learn's ``PolynomialFeatures``, in order.

    Parameters
    ----------
    degree : int
        The most factors in a product.
    interaction_only : bool
        Leave out the terms in which a column occurs twice.
    columns : names, positions or a mask
        The default is every numeric column. More than 50,000 products are refused.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import ProductFeatures
    >>> ProductFeatures().fit_transform(pd.DataFrame({"a": [2], "b": [3]})).to_dict("records")
    [{'a': 2.0, 'b': 3.0, 'a^2': 4.0, 'a*b': 6.0, 'b^2': 9.0}]
    """

    degree: int = 2
    interaction_only: bool = False

    def cost(self, size: Size) -> float:
        return 3e-4 + size.width**2 * (2e-6 + 2e-9 * size.rows)

    def _learn(self, data: Labelled) -> Operation:
        check_number("degree", self.degree, 2, 10, whole=True)
        columns = self._numeric(data.table.schema).tolist()
        sizes = range(2, self.degree + 1)
        count = sum(math.comb(len(columns) + (0 if self.interaction_only else size - 1), size) for size in sizes)
        if count > MAX_PRODUCTS:
            raise InputError(
                f"{len(columns):,} columns have {count:,} products of degree up to {self.degree}, and the limit is "
                f"{MAX_PRODUCTS:,}. Name some columns, or select first, as in anova(k=20) > polynomial."
            )
        choose = combinations if self.interaction_only else combinations_with_replacement
        terms = [term + (-1,) * (self.degree - size) for size in sizes for term in choose(columns, size)]
        return Products(np.array(terms, np.intp).reshape(count, self.degree))
