"""Scores with the tests that go with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from featwise.arrays import Array
from featwise.methods.score.counts import Association


class Test(NamedTuple):
    """An F statistic per column, or a chi-squared one where ``error_df`` is 0. With ``df`` 0 there is no test.

    ``cautious`` is the value to trust when deciding what to keep, if that is less.
    """

    statistic: Any
    df: Any
    error_df: Any = 0.0
    cautious: Any = np.inf

    @classmethod
    def of_independence(cls, tables: Association) -> "Test":
        """Pearson's test. It overstates tables with a rare cell, and the G-test those with many: trust the lesser."""
        return cls(tables.chi_squared, tables.df, cautious=tables.likelihood_ratio)


@dataclass(frozen=True, eq=False)
class Significance:
    """The p-values of a test, worked out when first asked for: they can cost more than the scores."""

    test: Test

    @cached_property
    def pvalues(self) -> Array:
        return self._tail(self.test.statistic)

    @cached_property
    def adjusted(self) -> Array:
        return benjamini_hochberg(self.pvalues)

    def discoveries(self, alpha: float) -> Array:
        """Return the mask of the columns that pass, with a false discovery rate of ``alpha``."""
        if (self.test.cautious >= self.test.statistic).all():
            return self.adjusted <= alpha
        return benjamini_hochberg(self._tail(np.minimum(self.test.statistic, self.test.cautious))) <= alpha

    def _tail(self, statistic: Array) -> Array:
        _, df, error_df, _ = self.test
        tail = np.ones(len(df))
        f, chi = np.flatnonzero((df > 0) & (error_df > 0)), np.flatnonzero((df > 0) & (error_df == 0))
        tail[f] = special.fdtrc(df[f], error_df[f], statistic[f])
        tail[chi] = special.chdtrc(df[chi], statistic[chi])
        return tail


def benjamini_hochberg(pvalues: Array) -> Array:
    from scipy.stats import false_discovery_control  # It is slow to import.

    return np.atleast_1d(false_discovery_control(pvalues))
