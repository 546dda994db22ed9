"""Delimited text: finding the separator, and cutting lines into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.cells.arrow import Cells, mask
from featwise.cells.spelling import fold
from featwise.errors import InputError, warn
from featwise.files.c45 import as_csv
from featwise.files.grid import Grid
from featwise.files.limits import MAX_CELL_LENGTH, check_cells, check_columns, long_cell_error
from featwise.files.options import Dialect
from featwise.files.source import Expected, TextBlock
from featwise.files.text import TextFile, next_line, pieces

# On a tie the earlier one wins: commas and spaces are the likelier to stand inside cells.
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_SINGLE_QUOTED = re.compile(r"(^|[,;\t|]) ?'[^']*'([,;\t|]|$)")
_SAMPLE_LINES = 200
_SAMPLE_LENGTH = 1 << 17


def open_delimited(text: TextFile, dialect: Dialect, expected: Expected, *, c45: bool) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH + 1))
    with text.open() as file:
        head = next(pieces(file))
    quote = None if dialect.quote == "none" else _character(dialect.quote or find_quote(head), "--quote")
    if dialect.separator is None:
        separator = "," if c45 else find_separator(head, dialect.skip or 0, quote, expected)
        if separator != ",":
            warn(f"Reading the file as {_SEPARATORS.get(separator, repr(separator))}-separated (--separator).")
    else:
        separator = _character(dialect.separator, "--separator")
    if separator == quote:
        raise InputError("--separator and --quote must differ.")
    grid = Grid(lambda: _blocks(text, separator, quote, c45), dialect, expected, separator)
    grid.rows = grid.rows * text.path.stat().st_size // len(head.encode(text.encoding))
    return grid


def _character(given: str, flag: str) -> str:
    character = {"\\t": "\t", **{name: sign for sign, name in _SEPARATORS.items()}}.get(given, given)
    if len(character) != 1 or character in "\r\n":
        raise InputError(f"{flag} takes one character, not {given!r}.")
    return character


def find_quote(head: str) -> str:
    lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    if '"' in head or sum(bool(_SINGLE_QUOTED.search(line)) for line in lines) <= len(lines) / 2:
        return '"'
    warn("Reading ' as the quote around cells (--quote).")
    return "'"


def find_separator(head: str, skip: int, quote: str | None, expected: Expected) -> str:
    """Return the separator that cuts the most lines into equally many cells."""
    if declared := re.match(r'"?sep=(.)"?\n', head):
        return declared[1]
    lines = list(islice(io.StringIO(head), skip, skip + _SAMPLE_LINES))
    lines = lines[: max(12, int(np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_LENGTH)))]
    if lines and len(expected.names) == 1 and fold(lines[0]) == fold(*expected.names):
        return ";" if "," in head else ","  # One column, whose commas are its own.
    agreement = {}
    for separator in _SEPARATORS:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            if separator in head:
                even = (" ".join(line.split()) for line in lines) if separator == " " else lines
                widths.update(len(row) for row in _reader(even, separator, quote, strict=False) if len(row) > 1)
        agreement[separator] = max(widths.values(), default=0)
    if any(all(sign in line for line in lines if line.strip()) and agreement[sign] for sign in "\t;|,"):
        agreement[" "] = 0
    return max(agreement, key=agreement.__getitem__) if any(agreement.values()) else ","


def _reader(lines: Iterable[str], separator: str, quote: str | None, strict: bool = True) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, quoting=quoting, skipinitialspace=True, strict=strict
    )


def _blocks(text: TextFile, separator: str, quote: str | None, c45: bool) -> Iterator[TextBlock]:
    done = 0
    with text.open() as file:
        for written in map(as_csv, pieces(file)) if c45 else pieces(file):
            piece = written.removeprefix("\ufeff").replace("\n\ufeff", "\n")  # Joined files keep their marks.
            block = _split(piece, separator, quote) or _parse(piece, file, separator, quote, done)
            check_cells(block.values)
            done += len(block)
            yield block


def _split(piece: str, separator: str, quote: str | None) -> TextBlock | None:
    """Cut at every separator, which is many times quicker than parsing, unless one may stand inside quotes."""
    lines = pc.split_pattern(pa.array([piece.removesuffix("\n")], pa.string()), "\n").values
    if separator == " ":
        block = TextBlock.of(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)))
    else:
        block = TextBlock.of(pc.split_pattern(lines, separator))
    if not quote or quote not in piece:
        check_columns(block.lengths.max())
        return block
    cells: Cells = pc.ascii_trim(block.values, " ")
    quoted = mask(pc.and_(pc.starts_with(cells, quote), pc.ends_with(cells, quote)))
    if 2 * np.count_nonzero(quoted & mask(pc.greater(pc.binary_length(cells), 1))) != piece.count(quote):
        return None
    return TextBlock(pc.utf8_trim(cells, quote), block.starts, block.lengths)


def _parse(piece: str, file: TextIO, separator: str, quote: str | None, done: int) -> TextBlock:
    """Parse a piece, reading on in the file if it ends inside quotes."""
    mark, after = re.escape(quote or ""), f" +(?=[{re.escape(separator)}\n])"
    if separator != " " and re.search(mark + after, piece):  # The csv module takes no space after a closing quote.
        piece = re.sub(f"({mark}[^{mark}]*+{mark})(?:{after})?", r"\1", piece)
    lines = io.StringIO(piece).readlines()
    reader = _reader(chain(lines, iter(lambda: next_line(file), "")), separator, quote)
    rows: list[list[str]] = []
    try:
        while reader.line_num < len(lines):
            rows.append(next(reader) or [""])
    except csv.Error as error:
        if "field limit" in str(error):
            raise long_cell_error() from error
        raise InputError(
            f"Row {done + len(rows) + 1:,} has a quote that is not closed at the end of its cell. "
            "The file may be truncated; if its quotes are ordinary text, give --quote none."
        ) from error
    return TextBlock.of(rows)
