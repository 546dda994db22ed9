"""svmlight (libsvm) files: a label, then ``index:value`` pairs."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array
from featwise.cells.arrow import Cells, mask
from featwise.cells.source import Block, Kind, Source
from featwise.errors import InputError
from featwise.files.limits import MAX_SPARSE_INDEX
from featwise.files.sparse import SparseBlock
from featwise.files.text import TextFile, pieces

_PAIR = r"(?i)^\d+:[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)$"


class Svmlight(Source):
    """Column 0 is the label. Features are named by their index, so that files agree whichever indices they use."""

    sparse = True
    target = 0

    def __init__(self, text: TextFile) -> None:
        parts, done = [], 0
        with text.open() as file:
            for piece in pieces(file):
                parts.append(_parse(piece, done))
                done += piece.count("\n")
        labels, counts, indices, values = (np.concatenate(part) for part in zip(*parts, strict=True))
        self.base = 0 if len(indices) and indices.min() == 0 else 1
        self._labels, self._pairs = labels, (counts, indices + 1 - self.base, values)
        self._name_up_to(int(indices.max(initial=0)))

    def _name_up_to(self, highest: int) -> None:
        super().__init__(("label", *(f"feature_{index}" for index in range(self.base, highest + 1))))
        self.kinds[1:], self.stored[1:] = Kind.NUMERIC, True

    def cover(self, lowest: int, highest: int) -> None:
        """Add the columns of zeros that a file may leave unmentioned at either end."""
        highest = max(highest, len(self.names) - 2 + self.base)
        if lowest < self.base:
            self._pairs[1][:] += 1
            self.base = 0
        self._name_up_to(highest)

    def _block(self) -> SparseBlock:
        counts, columns, values = self._pairs
        texts, codes = np.unique(self._labels, return_inverse=True)
        starts = np.cumsum(counts) - counts
        pairs = np.insert(columns, starts, 0), np.insert(values, starts, codes)
        return SparseBlock.of(counts + 1, *pairs, len(self.names), {0: texts.tolist()})

    def blocks(self) -> Iterator[Block]:
        if len(self._labels):
            yield self._block()

    def batches(self, columns: Array) -> Iterator[Block]:
        return self._block().batches()


def _parse(piece: str, done: int) -> tuple[Array, Array, Array, Array]:
    """Return the labels, the number of pairs in each row, and the pairs' indices and values."""
    if "#" in piece or "qid:" in piece:
        piece = re.sub(r"#.*|\bqid:\S+", "", piece)
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([piece]), "\n").values)
    written = mask(pc.not_equal(lines, ""))
    rows = pc.ascii_split_whitespace(lines.filter(written))
    words, offsets = rows.values, rows.offsets.to_numpy()
    first = words.take(offsets[:-1])
    labelled = ~mask(pc.match_substring(first, ":"))
    if (several := labelled & mask(pc.match_substring(first, ","))).any():
        row = int(several.argmax())
        raise InputError(
            f"Line {done + np.flatnonzero(written)[row] + 1:,} has several labels, {first[row].as_py()[:40]!r}. "
            "Multi-label files are not read: give each row one label."
        )
    is_pair = np.ones(len(words), bool)
    is_pair[offsets[:-1][labelled]] = False
    counts = np.diff(offsets) - labelled
    pairs = words.filter(is_pair)
    try:
        indices, values = _pairs(pairs)
    except ValueError as error:
        wrong = int(mask(pc.match_substring_regex(pairs, _PAIR)).argmin())
        line = done + np.repeat(np.flatnonzero(written), counts)[wrong] + 1
        raise InputError(
            f"Line {line:,} holds {pairs[wrong].as_py()[:40]!r} where svmlight has index:value. "
            "The file may be truncated, or of another --format."
        ) from error
    if indices.max(initial=0) > MAX_SPARSE_INDEX:
        raise InputError(
            f"The file has the index {indices.max():,.0f}, and the limit is {MAX_SPARSE_INDEX:,}. "
            "Number the features from 1 without gaps."
        )
    return np.where(labelled, first.to_numpy(zero_copy_only=False), ""), counts, indices.astype(np.int32), values


def _pairs(pairs: Cells) -> tuple[Array, Array]:
    halves = pc.split_pattern(pairs, ":")
    if (np.diff(halves.offsets.to_numpy()) != 2).any():
        raise ValueError("not a pair")
    indices, values = halves.values.cast(pa.float64()).to_numpy().reshape(-1, 2).T
    if not (indices == np.abs(np.round(indices))).all():
        raise ValueError("not an index")
    return indices, values
