"""Counting the words of many texts."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.kernels.compile import kernel

_CHUNK_CHARACTERS = 4_000_000


def count_words(texts: Sequence[str], vocabulary: Sequence[str] | None = None) -> tuple[Matrix, list[str]]:
    """Return a sparse texts × words matrix of counts, and the words: ``vocabulary``, or all in order of appearance.

    A word is a run of two or more letters, digits, underscores or combining marks, in lower case and composed form.
    """
    from scipy import sparse

    columns = {word: j for j, word in enumerate(vocabulary or ())}
    chunk_of = np.cumsum([len(text) + 1 for text in texts]) // _CHUNK_CHARACTERS
    starts = [0, *(np.flatnonzero(np.diff(chunk_of)) + 1).tolist()]
    parts = []
    for start, stop in zip(starts, [*starts[1:], len(texts)], strict=True):
        rows, found, counts, words = _chunk(texts[start:stop])
        if vocabulary is None:
            places = [columns.setdefault(word, len(columns)) for word in words]
        else:
            places = [columns.get(word, -1) for word in words]
        found = np.array(places, np.int32)[found]
        known = found >= 0
        parts.append((rows[known] + np.int32(start), found[known], counts[known]))
    rows, found, counts = map(np.concatenate, zip(*parts, strict=True))
    # Going through the columns sorts each row in linear time.
    by_word = sparse.csc_array((counts.astype(np.float64), (rows, found)), shape=(len(texts), len(columns)))
    return by_word.tocsr(), list(columns)


def _chunk(texts: Sequence[str]) -> tuple[Array, Array, Array, list[str]]:
    folded = [unicodedata.normalize("NFC", text.lower()) for text in texts]
    joined = " ".join([*folded, ""])
    characters = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    in_word = np.zeros(int(characters.max(initial=0)) + 1, np.bool_)
    in_word[characters] = True
    for code in np.flatnonzero(in_word).tolist():
        in_word[code] = chr(code) == "_" or unicodedata.category(chr(code))[0] in "LNM"
    ends = np.cumsum([len(text) + 1 for text in folded], dtype=np.int64)
    most = len(characters) // 3 + 1  # A word and its gap take three characters.
    found = np.empty((5, most), np.int32)
    n_cells, n_words = _scan(characters, in_word, ends, np.zeros(1 << (2 * most).bit_length(), np.int32), found)
    rows, numbers, counts = found[:3, :n_cells]
    starts, stops = found[3:, :n_words].tolist()
    return rows, numbers, counts, [joined[a:b] for a, b in zip(starts, stops, strict=True)]


@kernel()
def _scan(characters: Array, in_word: Array, ends: Array, slots: Array, out: Array) -> tuple[int, int]:
    """Fill a cell (row, word, count) per word of each text, and each new word's span. Return how many of both.

    ``slots`` is an empty hash table, which comes to hold word numbers from 1. Each text ends with a gap.
    """
    rows, found, counts, starts, stops = out[0], out[1], out[2], out[3], out[4]
    latest = np.empty(len(rows), np.int32)  # Each word's last cell.
    mask = len(slots) - 1
    n_cells = n_words = at = 0
    for row in range(len(ends)):
        row_start = n_cells
        while at < ends[row]:
            start, code = at, np.int64(0)
            while in_word[characters[at]]:
                code = (code ^ np.int64(characters[at])) * 1099511628211
                at += 1
            length = at - start
            at += 1
            if length < 2:
                continue
            slot = ((code ^ (code >> 29)) * 6364136223846793005 >> 32) & mask
            while slots[slot]:
                word = slots[slot] - 1
                if stops[word] - starts[word] == length:
                    same = 0
                    while same < length and characters[starts[word] + same] == characters[start + same]:
                        same += 1
                    if same == length:
                        break
                slot = (slot + 1) & mask
            if not slots[slot]:
                starts[n_words], stops[n_words], latest[n_words] = start, start + length, -1
                n_words += 1
                slots[slot] = n_words
            word = slots[slot] - 1
            if latest[word] < row_start:
                rows[n_cells], found[n_cells], counts[n_cells], latest[word] = row, word, 0, n_cells
                n_cells += 1
            counts[latest[word]] += 1
    return n_cells, n_words
