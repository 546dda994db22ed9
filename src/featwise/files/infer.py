"""Reading a file for training: one pass over its blocks, and then the table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.cells.categories import Coded, CodedColumns
from featwise.cells.kinds import learn_columns, mostly_numbers, not_numbers
from featwise.cells.numeric import NumericColumns
from featwise.cells.reading import UNKNOWN, Reading
from featwise.cells.source import Kind, Source
from featwise.errors import InputError
from featwise.files.limits import check_memory
from featwise.files.options import Options
from featwise.files.source import NO_ROWS
from featwise.table import Schema, Table
from featwise.table.table import without_infinity


@dataclass
class Scan:
    """A file's columns: some as blocks of numbers, and the others as text."""

    numeric: NumericColumns
    numbers: list[Matrix] = field(default_factory=list)
    texts: dict[int, Coded] = field(default_factory=dict)
    rows: int = 0
    weights: Array | None = None


def scan(source: Source, columns: Array, kinds: Array, options: Options) -> Scan:
    """Read ``columns``. The first block says which may be numbers; those that prove otherwise are read again."""
    blocks = source.blocks()
    first = next(blocks, None)
    if first is None:
        raise InputError(NO_ROWS)
    unknown = columns[kinds[columns] == Kind.UNKNOWN]
    numeric = np.sort(np.r_[columns[kinds[columns] == Kind.NUMERIC], unknown[mostly_numbers(first, unknown, options)]])
    result = Scan(NumericColumns(source, numeric, options))
    others = np.setdiff1d(columns, numeric, assume_unique=True)
    texts, weights = CodedColumns(len(others)), []
    for block in chain([first], blocks):
        result.rows += len(block)
        if not source.sparse:
            check_memory(max(result.rows, source.rows), len(columns), 4 if source.stored.any() else 8)
        result.numbers.append(result.numeric.read(block))
        weights.append(np.ones(len(block)) if block.weights is None else block.weights)
        if len(others):
            texts.add(block.cells(others))
    result.texts = dict(zip(others.tolist(), texts, strict=True))
    result.weights = np.concatenate(weights) if any((part != 1).any() for part in weights) else None
    rejected = not_numbers(source, result.numeric, kinds, lambda i: np.concatenate([b[:, i] for b in result.numbers]))
    if len(late := numeric[rejected]):
        texts = CodedColumns(len(late))
        for block in source.blocks():
            texts.add(block.cells(late))
        result.texts.update(zip(late.tolist(), texts, strict=True))
    return result


def build_table(found: Scan, source: Source, columns: Array, kinds: Array, keep: Array, options: Options) -> Table:
    """Return the table of ``columns`` and of the rows in the mask ``keep``. This empties ``found``."""
    names = tuple(source.names[j] for j in columns.tolist())
    written = found.numeric.notations().items()
    notations = {source.names[j]: notation for j, notation in written if j not in found.texts and notation != UNKNOWN}
    schema = Schema(len(names), names, reading=Reading(notations, tuple(options.missing), options.exact))
    if not found.texts and (source.sparse or len(found.numbers) == 1):
        values = found.numbers[0]
        return without_infinity(Table(values if keep.all() else values[keep], schema))
    check_memory(found.rows, len(columns))
    texts = {j: column if keep.all() else column.rows(keep) for j, column in found.texts.items()}
    learned = learn_columns(source, texts, kinds, options)
    others = dict(zip(np.searchsorted(columns, list(learned)).tolist(), learned.values(), strict=True))
    nominal = all(column.kind in (Kind.CATEGORICAL, Kind.TEXT) for column in others.values())
    single = found.numbers[0].dtype == np.float32 and nominal and found.rows < 2**24
    values = np.empty((np.count_nonzero(keep), len(columns)), np.float32 if single else np.float64)
    numeric = np.searchsorted(columns, found.numeric.columns) if others else slice(None)
    for rows, block in _kept(found.numbers, keep):
        values[rows, numeric] = block
    for j, column in others.items():
        values[:, j] = column.values()
    return without_infinity(Table(values, schema.with_columns(others)))


def _kept(blocks: list[Matrix], keep: Array) -> Iterator[tuple[slice, Array]]:
    """Yield the kept rows of each block and their place in the table, letting go of the block."""
    start = placed = 0
    while blocks:
        block = blocks.pop(0)
        rows = keep[start : start + block.shape[0]]
        block = block if rows.all() else block[rows]
        yield slice(placed, placed + block.shape[0]), block if isinstance(block, np.ndarray) else block.toarray()
        start, placed = start + len(rows), placed + block.shape[0]
