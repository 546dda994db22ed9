"""Contingency tables of columns against classes, and the scores that follow from them alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.kernels.counts import DROP, N_MEASURES, SEPARATE, SPREAD, count_levels, measure_tables
from featwise.methods.score.blocks import laid_out
from featwise.methods.score.target import Target

MISSING = {"spread": SPREAD, "separate": SEPARATE, "drop": DROP}
MAX_COUNTS = 50_000_000


class Association(NamedTuple):
    """What each of several tables says about its column X and the other variable Y. Information is in bits."""

    n: Array
    x_entropy: Array
    y_entropy: Array
    information: Array
    chi_squared: Array
    x_levels: Array
    y_levels: Array

    @property
    def gain_ratio(self) -> Array:
        return ratio(self.information, self.x_entropy)

    @property
    def symmetrical_uncertainty(self) -> Array:
        return ratio(2 * self.information, self.x_entropy + self.y_entropy)

    @property
    def likelihood_ratio(self) -> Array:
        """The statistic of the G-test."""
        return np.asarray(2 * np.log(2) * self.n * self.information)

    @property
    def df(self) -> Array:
        return np.asarray(np.maximum(self.x_levels - 1, 0) * np.maximum(self.y_levels - 1, 0))

    @property
    def cramers_v_squared(self) -> Array:
        return np.minimum(ratio(self.chi_squared, self.n * (np.minimum(self.x_levels, self.y_levels) - 1)), 1)


@dataclass(frozen=True, eq=False)
class Counts:
    """Column j's table is ``cells[starts[j]:starts[j + 1]]``: levels by classes, each followed by missing.

    The counts of separate parts of the rows, with the same levels, add up to those of the whole.
    """

    cells: Array
    starts: Array

    @classmethod
    def empty(cls, starts: Array, n_classes: int) -> "Counts":
        if starts[-1] * n_classes > MAX_COUNTS:
            raise InputError(
                f"A column with {np.diff(starts).max() - 1:,} levels is too much to count against {n_classes:,} "
                "classes. Leave it out, or merge its rare levels."
            )
        return cls(np.zeros((starts[-1], n_classes + 1)), starts)

    @classmethod
    def of(cls, codes: Array, levels: Array, target: Target) -> "Counts":
        """Count nominal columns, which have these numbers of levels."""
        counts = cls.empty(np.append(0, np.cumsum(levels + 1)), target.n_classes)
        count_levels(*laid_out(codes), counts.starts, target.y, target.weights, counts.cells)
        return counts

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.cells + other.cells, self.starts)

    def table(self, column: int) -> Array:
        """Return one column's levels by classes, with a last row for its missing cells."""
        return self.cells[self.starts[column] : self.starts[column + 1], :-1]

    def association(self, missing: str = "drop") -> Association:
        out = np.zeros((N_MEASURES, len(self.starts) - 1))
        margins = np.zeros((2, max(np.diff(self.starts).max(), self.cells.shape[1])))
        cells = self.cells.copy() if missing == "spread" else self.cells
        measure_tables(cells, self.starts, MISSING[missing], margins, out)
        return Association(*out)


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """Divide, giving 0 wherever the divisor is not positive."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))
