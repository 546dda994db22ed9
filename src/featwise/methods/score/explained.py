"""The share of variance that a column and the target have in common: one scale for every pairing of kinds."""

from typing import NamedTuple

import numpy as np

from featwise.arrays import Array
from featwise.methods.score.counts import Association, ratio
from featwise.methods.score.moments import CoMoments, Moments
from featwise.methods.score.significance import Test

_COUNTED_AS_FILLED = (0, 0.5, 0.8), (0, 0.5, 1)
"""Shares of known cells, and what each counts as."""


class Explained(NamedTuple):
    """Variance that is explained and that is left, per column, with the F statistic and the exact test.

    Extra levels of a nominal column explain some variance by chance. That is counted as left, and ``credit`` is the
    part of the raw figure that remains. So an identifier explains about as much as noise does. ``n`` counts the
    known rows, and ``df`` is that of the F statistic.
    """

    explained: Array
    left: Array
    credit: Array
    f: Array
    test: Test
    n: Array
    df: Array

    @classmethod
    def by_classes(cls, moments: Moments) -> "Explained":
        """A numeric column, grouped by class."""
        return cls._of_sums(moments.between, moments.within, moments.n, moments.n_groups - 1)

    @classmethod
    def by_line(cls, moments: CoMoments) -> "Explained":
        """A numeric column and a continuous target."""
        r = moments.correlations
        return cls._of_sums(r * r, (1 - r) * (1 + r), moments.x.n, np.ones(len(r)))

    @classmethod
    def by_levels(cls, moments: Moments) -> "Explained":
        """A continuous target, grouped by a nominal column."""
        return cls.by_classes(moments)._less_chance(moments.n_groups - 2, moments.n)

    @classmethod
    def by_table(cls, tables: Association) -> "Explained":
        """A nominal column and classes. Cramér's V² is, for two levels, the share that their indicator would get."""
        share = tables.cramers_v_squared
        raw = cls(share, 1 - share, share, share, Test.of_independence(tables), tables.n, tables.y_levels - 1)
        fair = raw._less_chance(tables.x_levels - tables.y_levels, tables.n)
        return fair._replace(f=cls._of_sums(fair.explained, fair.left, tables.n, tables.y_levels - 1).f)

    @classmethod
    def _of_sums(cls, explained: Array, left: Array, n: Array, df: Array) -> "Explained":
        error_df = n - df - 1
        usable = (df > 0) & (error_df > 0)
        explained = explained * usable
        f = _odds(explained * error_df * usable, left * df)
        return cls(explained, left, np.ones(len(f)), f, Test(f, df * usable, error_df), n, df)

    def over_all_rows(self, n_rows: float) -> "Explained":
        """Put a column with few known cells on the scale of a full one with as much evidence.

        Its empty cells count as rows in which it explains nothing. A column that is mostly filled stays as it is.
        """
        filled = np.interp(self.n / n_rows, *_COUNTED_AS_FILLED)
        if (filled == 1).all():
            return self
        explained = self.explained * filled
        left = self.left + self.explained - explained
        f = np.where(filled < 1, self._of_sums(explained, left, ratio(self.n, filled), self.df).f, self.f)
        cautious = np.where((filled < 1) & (self.test.error_df > 0), f, self.test.cautious)
        test = self.test._replace(cautious=cautious)
        return self._replace(explained=explained, left=left, credit=self.credit * filled, f=f, test=test)

    def _less_chance(self, extra_levels: Array, n: Array) -> "Explained":
        chance = np.minimum(ratio(np.maximum(extra_levels, 0), n - 1) * (self.explained + self.left), self.explained)
        explained = self.explained - chance
        return self._replace(explained=explained, left=self.left + chance, credit=ratio(explained, self.explained))

    @property
    def share(self) -> Array:
        return ratio(self.explained, self.explained + self.left)

    @property
    def odds(self) -> Array:
        return _odds(self.explained, self.left)


def _odds(explained: Array, left: Array) -> Array:
    """Divide, with 0 / 0 = 0. A column that leaves nothing unexplained gets infinity."""
    return np.divide(explained, left, out=np.where(explained > 0, np.inf, 0.0), where=left > 0)
