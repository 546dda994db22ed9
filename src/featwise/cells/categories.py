"""Columns of text, as codes into their distinct cells."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.arrow import Cells
from featwise.cells.spelling import NO_CATEGORY, clean, variants


@dataclass(frozen=True)
class Coded:
    """One column. A code is a position in ``texts``, or -1 for a missing cell."""

    codes: Array
    texts: Sequence[str]

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def values(self, per_text: Sequence[float] | Array) -> Array:
        """Return each row's value, given one for each text."""
        return np.concatenate([per_text, [np.nan]]).take(self.codes)

    def floats(self) -> Array:
        return self.values(np.arange(len(self.texts)))

    def rows(self, rows: Array) -> "Coded":
        part = Coded(self.codes[rows], self.texts)
        used = dict(zip(self.texts, part.counts.tolist(), strict=True))
        return part.renamed(lambda text: text if used[text] else None)

    def renamed(self, rename: Callable[[str], str | None], known: Sequence[str] = ()) -> "Coded":
        """Give each text another, or ``None`` for missing. The result's texts are ``known``, then the rest sorted."""
        new = [rename(text) for text in self.texts]
        texts = [*known, *sorted({text for text in new if text is not None}.difference(known))]
        positions: dict[str | None, int] = {text: code for code, text in enumerate(texts)}
        return Coded(np.array([*(positions.get(text, -1) for text in new), -1], np.int32).take(self.codes), texts)

    def cleaned(self, missing: Collection[str]) -> "Coded":
        return self.renamed(lambda cell: None if (text := clean(cell)) in NO_CATEGORY or text in missing else text)

    def merged(self) -> tuple["Coded", dict[str, str]]:
        """Merge slips of spelling into their categories, and return them too."""
        slips = variants(dict(zip(self.texts, self.counts.tolist(), strict=True)))
        return self.renamed(lambda text: slips.get(text, text)) if slips else self, slips


class CodedColumns:
    """Gathers blocks of several columns, holding each distinct text of a block once."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._blocks: list[Cells] = []

    def add(self, cells: Cells) -> "CodedColumns":
        self._blocks.append(cells.cast(pa.large_string()).dictionary_encode())
        return self

    def __iter__(self) -> Iterator[Coded]:
        if not self._width:
            return
        blocks = pa.chunked_array(self._blocks).unify_dictionaries().chunks
        texts = np.array(blocks[0].dictionary.to_pylist(), object)
        codes = np.concatenate([block.indices.fill_null(-1).to_numpy() for block in blocks])
        local = np.full(len(texts) + 1, -1, np.int32)
        for column in codes.reshape(-1, self._width).T:
            used = np.unique_values(column[column >= 0])
            local[used] = np.arange(len(used))
            yield Coded(local[column], texts[used].tolist())
