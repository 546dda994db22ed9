"""What each operation of ``featwise.kernels.simd`` means, with NumPy arrays as vectors."""

import numpy as np

from featwise.kernels.simd import LINE, WIDTH


def _cells(array, row, column, width):
    cells = array[row, column : column + width]
    assert len(cells) == width, "The vector reaches past the end of its row."
    return cells


def load(array, row, column):
    return _cells(array, row, column, WIDTH).copy()


def load_line(array, row, column):
    return _cells(array, row, column, LINE // array.itemsize).copy()


def store(array, row, column, vector):
    _cells(array, row, column, len(vector))[:] = vector


def add_to(array, row, column, factor, vector):
    _cells(array, row, column, len(vector))[:] += factor * vector.astype(float)


def broadcast(value):
    return np.full(WIDTH, value)


def zero_line(array):
    return np.zeros(LINE // array.itemsize, array.dtype)


add, subtract, minimum, maximum = np.add, np.subtract, np.minimum, np.maximum
bit_or, bit_xor = np.bitwise_or, np.bitwise_xor


def less_mask(a, b):
    return int((a < b) @ (1 << np.arange(WIDTH)))


def where_less(a, b, then, otherwise):
    return np.where(a < b, then, otherwise)


def add_maximum(total, vector, value, one):
    assert one == 1
    return total + np.maximum(vector, value)


def add_product(total, a, b):
    return total + a * b


def add_popcounts(total, words):
    return total + np.bitwise_count(words.view(np.uint64))


def popcount(word):
    return int(word).bit_count()


def trailing_zeros(mask):
    return (int(mask) & -int(mask)).bit_length() - 1
