"""Relief's distances from a block of rows to the others.

``out[j, b]`` is the distance between row ``first + j`` and the block's row ``b``, so that one vector serves
several rows of the block. Both sides of ``out`` are multiples of 16.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel
from featwise.kernels.simd import (
    LANES,
    LINE,
    add,
    add_bit_counts,
    add_larger,
    add_to,
    differing,
    either,
    load,
    load_line,
    repeat,
    store,
    zero_line,
)

GRID = 2**4 * 3**2 * 5**2 * 7 * 11 * 13 * 17
"""What 1 becomes when scaled numbers are rounded to integers. Counts with a range that divides it stay exact."""
_STRETCH = 64
"""Columns summed in one go: no more than uint32 can hold."""
_SWEEP = 32
"""Rows measured against one panel before the next, so that it stays in the nearest cache."""


@kernel(inline="always")
def _panels(matrix: Array, width: int, block: Array, out: Array) -> None:
    """Lay the block's rows side by side, as many as ``out`` is wide. Panel ``q`` begins at ``out[q * width]``."""
    for b in range(len(block)):
        panel, lane = divmod(b, out.shape[1])
        for f in range(width):
            out[panel * width + f, lane] = matrix[block[b], f]


@kernel()
def numeric_distances(
    numbers: Array, width: int, offsets: Array, unit: float, block: Array, first: int, out: Array
) -> None:
    """Write both rows' offsets plus ``unit * max(a, b)`` for each column. The numbers are float64 or uint32.

    Since ``|a - b| = 2 * max(a, b) - a - b``, offsets that hold minus the row sums make this the Manhattan
    distance, at two operations a cell in place of three.
    """
    lanes, one = LINE // numbers.itemsize, unit / unit
    room = np.empty(len(block) * width + lanes, numbers.dtype)
    skip = -np.int64(room.ctypes.data) % LINE // numbers.itemsize  # A load across two lines costs double.
    panels = room[skip : skip + len(block) * width].reshape(len(block) // lanes * width, lanes)
    _panels(numbers, width, block, panels)
    own = np.empty((1, len(block)))
    for b in range(len(block)):
        own[0, b] = offsets[block[b]]
    for top in range(0, len(out), _SWEEP):
        bottom = min(top + _SWEEP, len(out))
        for j in range(top, bottom):
            for b in range(0, len(block), LANES):
                store(out, j, b, add(load(own, 0, b), repeat(offsets[first + j])))
        for panel in range(len(block) // lanes):
            for j in range(top, bottom, 4):
                row = first + j
                for start in range(0, width, _STRETCH):
                    s0 = s1 = s2 = s3 = zero_line(numbers)
                    # Unsigned, so that Numba adds no test for a negative index.
                    for f in range(np.uint64(start), np.uint64(min(start + _STRETCH, width))):
                        cells = load_line(panels, panel * width + np.int64(f), 0)
                        s0 = add_larger(s0, cells, numbers[row, f], one)
                        s1 = add_larger(s1, cells, numbers[row + 1, f], one)
                        s2 = add_larger(s2, cells, numbers[row + 2, f], one)
                        s3 = add_larger(s3, cells, numbers[row + 3, f], one)
                    add_to(out, j, panel * lanes, unit, s0)
                    add_to(out, j + 1, panel * lanes, unit, s1)
                    add_to(out, j + 2, panel * lanes, unit, s2)
                    add_to(out, j + 3, panel * lanes, unit, s3)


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
    zero = repeat(np.int64(0))
    for j in range(len(out)):
        row = np.uint64(first + j)
        for b in range(0, len(block), 2 * LANES):
            left, right = b // LANES * width, (b // LANES + 1) * width
            total0 = total1 = zero
            for word in range(len(gaps)):
                plane, sign = bounds[word], bounds[word + 1] - 1
                unequal0 = unequal1 = zero
                while plane < sign:
                    theirs = repeat(planes[row, np.uint64(plane)])
                    unequal0 = either(unequal0, differing(load(panels, left + plane, 0), theirs))
                    unequal1 = either(unequal1, differing(load(panels, right + plane, 0), theirs))
                    plane += 1
                if gaps[word]:
                    theirs = repeat(planes[row, sign])
                    missing0 = either(load(panels, left + sign, 0), theirs)
                    missing1 = either(load(panels, right + sign, 0), theirs)
                    unequal0, unequal1 = either(unequal0, missing0), either(unequal1, missing1)
                    add_to(out, j, b, gaps[word] - 1, add_bit_counts(zero, missing0))
                    add_to(out, j, b + LANES, gaps[word] - 1, add_bit_counts(zero, missing1))
                total0, total1 = add_bit_counts(total0, unequal0), add_bit_counts(total1, unequal1)
            add_to(out, j, b, 1.0, total0)
            add_to(out, j, b + LANES, 1.0, total1)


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
