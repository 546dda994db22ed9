"""Relief's distances from a block of rows to the others.

``out[j, b]`` is the distance between row ``first + j`` and the block's row ``b``, so that one vector serves eight
rows of the block. Both sides of ``out`` are multiples of eight.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel
from featwise.kernels.lanes import LANES, add, add_product, count_bits, differing, either, larger, load, repeat, store

_STRETCH = 256
"""Columns summed in one go. Short sums keep rounding errors far below the 9 decimals that decide a tie."""


@kernel()
def _panels(matrix: Array, width: int, block: Array, out: Array) -> None:
    """Lay the block's rows side by side: column ``f`` of its ``q``-th eight rows goes to ``out[q * width + f]``."""
    for b in range(len(block)):
        for f in range(width):
            out[b // LANES * width + f, b % LANES] = matrix[block[b], f]


@kernel()
def numeric_distances(numbers: Array, width: int, offsets: Array, block: Array, first: int, out: Array) -> None:
    """Write the sum of ``2 * max(a, b)`` over the columns, plus both rows' offsets.

    Since ``|a - b| = 2 * max(a, b) - a - b``, offsets that hold minus the row sums make this the Manhattan
    distance, at two operations a cell in place of three.
    """
    panels = np.empty((len(block) // LANES * width, LANES))
    _panels(numbers, width, block, panels)
    own = np.empty((1, len(block)))
    for b in range(len(block)):
        own[0, b] = offsets[block[b]]
    two = repeat(2.0)
    for j in range(0, len(out), 4):
        row = first + j
        for b in range(0, len(block), LANES):
            panel = b // LANES * width
            d0 = add(load(own, 0, b), repeat(offsets[row]))
            d1 = add(load(own, 0, b), repeat(offsets[row + 1]))
            d2 = add(load(own, 0, b), repeat(offsets[row + 2]))
            d3 = add(load(own, 0, b), repeat(offsets[row + 3]))
            for start in range(0, width, _STRETCH):
                s0 = s1 = s2 = s3 = repeat(0.0)
                for f in range(np.uint64(start), np.uint64(min(start + _STRETCH, width))):
                    cells = load(panels, panel + np.int64(f), 0)
                    s0 = add(s0, larger(cells, repeat(numbers[row, f])))
                    s1 = add(s1, larger(cells, repeat(numbers[row + 1, f])))
                    s2 = add(s2, larger(cells, repeat(numbers[row + 2, f])))
                    s3 = add(s3, larger(cells, repeat(numbers[row + 3, f])))
                d0, d1 = add_product(d0, two, s0), add_product(d1, two, s1)
                d2, d3 = add_product(d2, two, s2), add_product(d3, two, s3)
            store(out, j, b, d0)
            store(out, j + 1, b, d1)
            store(out, j + 2, b, d2)
            store(out, j + 3, b, d3)


@kernel()
def pack_planes(codes: Array, columns: Array, bounds: Array, planes: Array) -> None:
    """Pack the columns ``columns[w]:columns[w + 1]``, 64 at most, into the planes ``bounds[w]:bounds[w + 1]``.

    Each plane holds one binary digit of the codes. The last holds the sign, which marks missing cells.
    """
    for i in range(len(codes)):
        for word in range(len(bounds) - 1):
            cells = codes[i, columns[word] : columns[word + 1]]
            for plane in range(bounds[word], bounds[word + 1]):
                digit = 31 if plane == bounds[word + 1] - 1 else plane - bounds[word]
                bits = 0
                for f in range(len(cells)):
                    bits |= (cells[f] >> digit & 1) << f
                planes[i, plane] = bits


@kernel()
def add_nominal_distances(planes: Array, bounds: Array, gaps: Array, block: Array, first: int, out: Array) -> None:
    """Add 1 for each column whose codes differ, or ``gaps[word]`` if one is missing. A gap of 0 means that none is."""
    width = planes.shape[1]
    panels = np.empty((len(block) // LANES * width, LANES), np.int64)
    _panels(planes, width, block, panels)
    for j in range(len(out)):
        row = np.uint64(first + j)
        for b in range(0, len(block), LANES):
            panel = b // LANES * width
            total = load(out, j, b)
            for word in range(len(gaps)):
                sign = bounds[word + 1] - 1
                unequal = repeat(np.int64(0))
                for plane in range(bounds[word], sign):
                    theirs = repeat(planes[row, np.uint64(plane)])
                    unequal = either(unequal, differing(load(panels, panel + plane, 0), theirs))
                if gaps[word]:
                    missing = either(load(panels, panel + sign, 0), repeat(planes[row, sign]))
                    unequal = differing(either(unequal, missing), missing)
                    total = add_product(total, repeat(gaps[word]), count_bits(missing))
                total = add(total, count_bits(unequal))
            store(out, j, b, total)


@kernel()
def unfold(triangle: Array, starts: Array, index: int, out: Array) -> None:
    """Write block ``index``'s distances to all rows, given each block's distances to itself and the later rows.

    Those of block ``a`` begin at ``triangle[starts[a]]``.
    """
    size = out.shape[1]
    for earlier in range(index):
        tile = starts[earlier] + (index - earlier) * size
        for b in range(size):
            for j in range(size):
                out[np.uint64(earlier * size + j), b] = triangle[np.uint64(tile + b), j]
    for j in range(index * size, len(out)):
        for b in range(0, size, LANES):
            store(out, j, b, load(triangle, starts[index] + j - index * size, b))
