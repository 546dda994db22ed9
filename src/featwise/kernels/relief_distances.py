"""Relief's distances from a block of rows to the others.

``out[j, b]`` is the distance between row ``first + j`` and the block's row ``b``, so that one vector serves
several rows of the block. Both sides of ``out`` are multiples of 16.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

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
    per_line = simd.LINE // numbers.itemsize
    one = unit / unit  # See ``simd.add_maximum``.
    room = np.empty(len(block) * width + per_line, numbers.dtype)
    skip = -np.int64(room.ctypes.data) % simd.LINE // numbers.itemsize  # A load across two lines costs double.
    panels = room[skip : skip + len(block) * width].reshape(len(block) // per_line * width, per_line)
    _panels(numbers, width, block, panels)
    own = np.empty((1, len(block)))
    for b in range(len(block)):
        own[0, b] = offsets[block[b]]
    for top in range(0, len(out), _SWEEP):
        bottom = min(top + _SWEEP, len(out))
        for j in range(top, bottom):
            for b in range(0, len(block), simd.WIDTH):
                simd.store(out, j, b, simd.add(simd.load(own, 0, b), simd.broadcast(offsets[first + j])))
        for panel in range(len(block) // per_line):
            for j in range(top, bottom, 4):
                row = first + j
                for start in range(0, width, _STRETCH):
                    s0 = s1 = s2 = s3 = simd.zero_line(numbers)
                    # Unsigned, so that Numba adds no test for a negative index.
                    for f in range(np.uint64(start), np.uint64(min(start + _STRETCH, width))):
                        cells = simd.load_line(panels, panel * width + np.int64(f), 0)
                        s0 = simd.add_maximum(s0, cells, numbers[row, f], one)
                        s1 = simd.add_maximum(s1, cells, numbers[row + 1, f], one)
                        s2 = simd.add_maximum(s2, cells, numbers[row + 2, f], one)
                        s3 = simd.add_maximum(s3, cells, numbers[row + 3, f], one)
                    simd.add_to(out, j, panel * per_line, unit, s0)
                    simd.add_to(out, j + 1, panel * per_line, unit, s1)
                    simd.add_to(out, j + 2, panel * per_line, unit, s2)
                    simd.add_to(out, j + 3, panel * per_line, unit, s3)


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
                bits = np.int64(0)
                for f in range(len(cells)):
                    bits |= np.int64(cells[f] >> digit & 1) << f
                planes[i, plane] = bits


@kernel()
def add_nominal_distances(planes: Array, bounds: Array, gaps: Array, block: Array, first: int, out: Array) -> None:
    """Add 1 for each column whose codes differ, or ``gaps[word]`` if one is missing. A gap of 0 means that none is."""
    width = planes.shape[1]
    panels = np.empty((len(block) // simd.WIDTH * width, simd.WIDTH), np.int64)
    _panels(planes, width, block, panels)
    zero = simd.broadcast(np.int64(0))
    for j in range(len(out)):
        row = np.uint64(first + j)
        for b in range(0, len(block), 2 * simd.WIDTH):
            left, right = b // simd.WIDTH * width, (b // simd.WIDTH + 1) * width
            total0 = total1 = zero
            for word in range(len(gaps)):
                plane, sign = bounds[word], bounds[word + 1] - 1
                unequal0 = unequal1 = zero
                while plane < sign:
                    theirs = simd.broadcast(planes[row, np.uint64(plane)])
                    unequal0 = simd.bit_or(unequal0, simd.bit_xor(simd.load(panels, left + plane, 0), theirs))
                    unequal1 = simd.bit_or(unequal1, simd.bit_xor(simd.load(panels, right + plane, 0), theirs))
                    plane += 1
                if gaps[word]:
                    theirs = simd.broadcast(planes[row, sign])
                    missing0 = simd.bit_or(simd.load(panels, left + sign, 0), theirs)
                    missing1 = simd.bit_or(simd.load(panels, right + sign, 0), theirs)
                    unequal0, unequal1 = simd.bit_or(unequal0, missing0), simd.bit_or(unequal1, missing1)
                    simd.add_to(out, j, b, gaps[word] - 1, simd.add_popcounts(zero, missing0))
                    simd.add_to(out, j, b + simd.WIDTH, gaps[word] - 1, simd.add_popcounts(zero, missing1))
                total0, total1 = simd.add_popcounts(total0, unequal0), simd.add_popcounts(total1, unequal1)
            simd.add_to(out, j, b, 1.0, total0)
            simd.add_to(out, j, b + simd.WIDTH, 1.0, total1)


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
        for b in range(0, size, simd.WIDTH):
            simd.store(out, j, b, simd.load(triangle, starts[index] + j - index * size, b))
