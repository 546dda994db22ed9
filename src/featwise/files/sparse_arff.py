"""The rows of a sparse ARFF file: ``{index value, ...}``, where a value left out is 0 or the first one declared."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.numbers import parse_numbers
from featwise.cells.source import Kind
from featwise.errors import InputError
from featwise.files.arff import Arff, Line, take_weights, values_of
from featwise.files.sparse import SparseBlock


def sparse_block(source: Arff, batches: Iterable[list[Line]]) -> SparseBlock:
    texts: dict[str | None, int] = {None: 0}
    parts = [_pairs(source, lines, texts) for lines in batches]
    weights, counts, columns, values = (np.concatenate(part) for part in zip(*parts, strict=True))
    free = np.flatnonzero(np.isin(source.kinds, (Kind.STRING, Kind.DATE))).tolist()
    levels = {**source.levels, **dict.fromkeys(free, tuple(texts))}
    block = SparseBlock.of(counts, columns, values, len(source.names), levels)
    block.weights = weights
    return block


def _pairs(source: Arff, lines: list[Line], texts: dict[str | None, int]) -> tuple[Array, Array, Array, Array]:
    """Return the rows' weights and numbers of pairs, and the pairs. Strings and dates are added to ``texts``."""
    weights = take_weights(lines)
    for number, words in lines:
        if words[0] != "{" or words[-1] != "}" or len(words) % 2:
            raise InputError(f"Line {number:,} should be pairs in braces, as in {{1 x, 3 y}}. Is the file truncated?")
    counts = np.array([len(words) // 2 - 1 for _, words in lines])
    numbers = np.repeat([number for number, _ in lines], counts)
    indices = parse_numbers(pa.array([word for _, words in lines for word in words[1:-1:2]], pa.string()))[0]
    if len(wrong := np.flatnonzero(~((indices >= 0) & (indices < len(source.names)) & (indices == np.round(indices))))):
        raise InputError(f"Line {numbers[wrong[0]]:,} has an index that is not from 0 to {len(source.names) - 1:,}.")
    columns = indices.astype(np.intp)
    cells = values_of([word for _, words in lines for word in words[2:-1:2]])
    nominal = np.isin(columns, list(source.levels))
    numeric = ~nominal & (source.kinds[columns] == Kind.NUMERIC)
    values = np.empty(len(columns))
    values[nominal] = source.codes(cells.filter(nominal), columns[nominal], numbers[nominal])
    values[numeric], odd = parse_numbers(cells.filter(numeric))
    if odd.any():
        i = int(np.flatnonzero(numeric)[odd.argmax()])
        raise InputError(f"Line {numbers[i]:,} gives the numeric {source.names[columns[i]]!r} text. Correct it.")
    free = ~nominal & ~numeric
    values[free] = [texts.setdefault(text, len(texts)) for text in cells.filter(free).to_pylist()]
    return np.ones(len(lines)) if weights is None else weights, counts, columns, values
