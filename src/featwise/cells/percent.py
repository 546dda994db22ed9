"""Percentages. 12% is 0.12, as in a spreadsheet, but people also write a bare 12 for it."""

import math
from dataclasses import dataclass, field

import numpy as np

from featwise.arrays import Array
from featwise.cells.reading import Span
from featwise.errors import warn

_SAMPLE_SIZE = 500
_MOST_SHARE = 2
_CLEARLY = math.log(3)


def usual_spans(values: Array) -> list[Span | None]:
    """Return, for each column, powers of two between which most of its sizes lie. Zeros do not count."""
    sizes = np.abs(values[:: 1 + len(values) // _SAMPLE_SIZE], dtype=np.float64)
    sizes = np.sort(np.where((sizes > 1e-300) & (sizes < 1e300), sizes, np.nan), axis=0)
    counts, columns = np.count_nonzero(~np.isnan(sizes), axis=0), np.arange(sizes.shape[1])
    low = np.exp2(np.floor(np.log2(sizes[counts // 20, columns])))
    high = np.exp2(np.ceil(np.log2(sizes[counts - 1 - counts // 20, columns])))
    return [(a, b) if count else None for a, b, count in zip(low.tolist(), high.tolist(), counts, strict=True)]


@dataclass
class Percentages:
    """Puts one column's cells, with and without a sign, on the scale of training.

    Cells that are written as training's were mean what they say. The others do too, unless they lie clearly nearer to
    the ``span`` on the other scale. ``signed`` is whether training had signs; the first block with any shows that.
    """

    name: str
    signed: bool
    span: Span | None
    _shifts: bool | None = field(default=None, init=False)

    def rescale(self, values: Array, signs: Array) -> None:
        """Change ``values`` in place. ``signs`` marks the cells that had a percent sign, and are now fractions."""
        others = (signs != self.signed) & (np.abs(values) > 0) & np.isfinite(values)
        if not others.any():
            return
        shifted = values[others] / 100 if self.signed else np.round(values[others] * 100, 12)
        if self._shifts is None:
            self._shifts = self._fits_better(shifted, values[others])
            self._note(float(values[others][0]), float(shifted[0]))
        if self._shifts:
            values[others] = shifted

    def _fits_better(self, shifted: Array, values: Array) -> bool:
        if self.span is None:
            return False
        # Where training had shares of a whole, a sign means just that, and a bare number far past 1 has lost its sign.
        if self.span[1] <= 1 and (not self.signed or np.abs(values).max() > _MOST_SHARE):
            return self.signed
        low, high = np.log(self.span)
        sizes = (np.log(np.abs(numbers)) for numbers in (values, shifted))
        plain, other = (np.abs(size - np.clip(size, low, high)).mean() for size in sizes)
        return bool(plain - other > _CLEARLY)

    def _note(self, value: float, shifted: float) -> None:
        if self.signed and self._shifts:
            warn(f"Reading {value:g} in {self.name} as {value:g}%, since the column holds percentages of that size.")
        elif not self.signed and (self.span is None or self.span[1] > 1):
            taken = shifted if self._shifts else value
            warn(f"Reading {shifted:g}% in {self.name} as {taken:g}. Training had no percent signs there.")
