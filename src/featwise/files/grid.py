"""The table inside a sheet or a delimited file, without what people write around it."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow.compute as pc

from featwise.arrays import Array
from featwise.cells.arrow import Cells, mask
from featwise.cells.numbers import is_missing
from featwise.cells.source import Source
from featwise.cells.spelling import clean, fold
from featwise.errors import InputError, warn
from featwise.files.header import Repeats, extra_rows
from featwise.files.layout import Row, filled, find_layout, is_value
from featwise.files.limits import check_columns
from featwise.files.options import Dialect
from featwise.files.source import EMPTY, Expected, TextBlock, column_names
from featwise.table.schema import unnamed

_HEAD_ROWS = 200
_HEAD_CELLS = 100_000
_FOOT_ROWS = 20
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|合计|合計|итого)\W*", re.IGNORECASE)
_SUMMARY = re.compile(r"(total .*|mean|average|avg|median|min|max|count|std|sd)\W*", re.IGNORECASE)


class Grid(Source):
    def __init__(
        self, read: Callable[[], Iterator[TextBlock]], dialect: Dialect, expected: Expected, separator: str | None
    ) -> None:
        self._read, self._all_rows, self._expected = read, dialect.all_rows, expected
        self.separator = separator
        block = next(read())
        check_columns(block.lengths.max())
        self.rows = len(block)
        places = np.flatnonzero(~_blank(block))
        places = places[places >= (dialect.skip or 0)][: min(_HEAD_ROWS, max(12, _HEAD_CELLS // block.lengths.max()))]
        if not len(places) and dialect.skip:
            raise InputError(f"No table starts within reach below the first {dialect.skip:,} rows. Check --skip.")
        if not len(places):
            raise InputError(EMPTY)
        rows = [block.row(i) for i in places.tolist()]
        if self.separator == " ":  # NumPy writes its header as a comment.
            rows = [row[1:] if row[0] == "#" and len(row) == len(rows[-1]) + 1 else row for row in rows]
        layout = find_layout(rows, dialect.header, dialect.skip is not None, expected)
        top = first = layout.top
        if top:
            warn(f"Skipped {places[top]:,} row(s) above the table, from {_shown(rows[0])} on (--skip).")
        self.named = layout.named
        if self.named:
            extra = 0 if dialect.all_rows else extra_rows(rows[top], rows[top + 1 :], expected)
            if extra:
                warn(
                    f"Skipped {extra} more header row(s), such as units or types, "
                    f"from {_shown(rows[top + 1])} on (--all-rows)."
                )
            first += 1 + extra
            self._start = places[first - 1] + 1
        else:
            self._start = places[top] if top or not expected.every_row else dialect.skip or 0
        self._header = rows[top:first]
        if layout.doubtful:
            warn(f"Taking {_shown(rows[top])} for the column names (--no-header).")
        if not self.named and dialect.header is None:
            warn("The file has no header, so its columns are called column_1, column_2 and so on (--header).")
        super().__init__(self._find_columns(block.rows(slice(self._start, None)), rows[first:], expected))
        self.headers = [dict(zip(self._header[0], row, strict=False)) for row in self._header[1:]]

    def _find_columns(self, block: TextBlock, rows: list[Row], expected: Expected) -> tuple[str, ...]:
        """Return the names, leaving out empty margins on either side."""

        def empty(j: int) -> bool:
            return not _written(block.cells(np.array([j]))).any()

        usual = int(np.bincount([len(row) for row in rows] or [0]).argmax())
        self._margin = 0
        if not self.named:
            while usual > 1 and usual not in expected.widths and empty(usual - 1):
                usual -= 1
            return tuple(map(unnamed, range(usual)))
        names = [clean(name) for name in self._header[0]]
        names[0] = names[0].removeprefix("# ")
        if len(rows) > 1 and all(len(row) == len(names) + 1 for row in rows) and not empty(len(names)):
            warn("The header is one name short, so the first column is taken to hold row names.")
            names.insert(0, "")
        while len(names) > 1 and not names[-1] and empty(len(names) - 1):
            names.pop()
        while not names[self._margin] and self._margin < len(names) - 1 and empty(self._margin):
            self._margin += 1
        return column_names(names[self._margin :])

    def blocks(self) -> Iterator[TextBlock]:
        """Yield each block once the next is known, since the last one may end in totals and footnotes."""
        raw = self._read()
        repeats = Repeats(self._header, self._expected.levels) if self.named and not self._all_rows else None
        held, done = next(raw).rows(slice(self._start, None)), self._start
        for block in raw:
            if len(block) <= _FOOT_ROWS and len(held) > _FOOT_ROWS:
                held = held.join(block)
                continue
            yield from self._examples(held, done, repeats)
            held, done = block, done + len(held)
        yield from self._examples(held.rows(slice(self._end(held))), done, repeats)

    def _examples(self, block: TextBlock, done: int, repeats: Repeats | None) -> Iterator[TextBlock]:
        width = self._margin + len(self.names)
        blank = _blank(block)
        keep = ~blank
        if repeats and (found := repeats.find(block.rows(keep))):
            warn("Skipped the header where it is repeated among the rows (--all-rows).")
            keep[np.flatnonzero(keep)[found]] = False
        self._check_lengths(block, keep, width, done)
        if self._expected.every_row:  # An empty line is a row only where one empty cell would look like that.
            keep |= blank & (block.lengths >= min(2, width))
        if keep.any():
            yield TextBlock(block.values, block.starts[keep] + self._margin, block.lengths[keep] - self._margin)

    def _check_lengths(self, block: TextBlock, rows: Array, width: int, done: int) -> None:
        """Refuse rows whose cells may be in the wrong columns."""
        long = np.flatnonzero(rows & (block.lengths > width))
        rest = TextBlock(block.values, block.starts[long] + width, block.lengths[long] - width)
        wrong = long[~_blank(rest)]
        short = np.flatnonzero(rows & (block.lengths < width))
        # Some programs leave out the empty cells at the end of every row; one short row is damage.
        if not len(wrong) and (len(short) == 1 or self.separator == " "):
            wrong = short
        if len(wrong):
            i = wrong[0]
            cut = i == len(block) - 1 and block.lengths[i] < width
            remedy = "The file looks truncated." if cut else "Correct the row, or check --separator and --skip."
            raise InputError(
                f"Row {done + i + 1:,} has {block.lengths[i]:,} cell(s), but the table has {width:,} columns: "
                f"{_shown(block.row(i))}. {remedy}"
            )
        if len(short):
            warn("Some rows have fewer cells than the header. Their last columns are taken to be empty.")

    def _end(self, block: TextBlock) -> int:
        """Return where the examples end in the last block."""
        blank = _blank(block)
        written = np.flatnonzero(~blank)
        end, skipped = len(written), None
        while not self._all_rows and end > max(1, len(written) - _FOOT_ROWS):
            i = written[end - 1]
            row = block.row(i)
            total = self._is_total(row, block, block.row(written[end - 2]))
            if not total and not self._is_footnote(row, bool(blank[max(0, i - 3) : i].any())):
                break
            end, skipped = end - 1, row
        if skipped:
            warn(f"Skipped {len(written) - end} row(s) below the table, from {_shown(skipped)} on (--all-rows).")
        return int(written[end - 1]) + 1 if skipped else len(block)

    def _is_footnote(self, row: Row, set_apart: bool) -> bool:
        text = row[self._margin] if len(row) > self._margin else row[0]
        if len(self.names) < 2 or filled(row) > 1 or not text or is_value(text) or self._is_known(text):
            return False
        prose = " " in text or not text[0].isalnum()
        if len(row) == 1:
            return prose or set_apart
        return prose and len(self.names) > 2 and (set_apart or (":" in text and not self._expected.every_row))

    def _is_total(self, row: Row, block: TextBlock, above: Row) -> bool:
        """Tell a row of numbers under one word such as Total, unless that word is a category of its column."""
        if not any(map(_TOTAL.fullmatch, row)) and not any(map(_SUMMARY.fullmatch, row)):
            return False
        words = [j for j, cell in enumerate(row) if not is_missing(cell) and not is_value(cell)]
        if len(words) != 1:
            return False
        word, over = row[words[0]], "".join(above[words[0] : words[0] + 1])
        gaps = "" in row[self._margin : self._margin + len(self.names)]
        every_row = self._expected.every_row
        # Average may be a grade and Max a name, so such a word needs a second sign. In a row to predict, so does Total.
        if _TOTAL.fullmatch(word):
            total = gaps or not every_row
        else:
            total = bool(_SUMMARY.fullmatch(word) and (_TOTAL.fullmatch(over) or (gaps and not every_row)))
        return total and not self._is_known(word) and int(mask(pc.equal(block.cells(np.array(words)), word)).sum()) <= 1

    def _is_known(self, text: str) -> bool:
        return fold(text) in map(fold, self._expected.levels)


def _written(cells: Cells) -> Array:
    return mask(pc.not_equal(pc.utf8_trim(cells, " \t\xa0\0\x1a"), ""))


def _blank(block: TextBlock) -> Array:
    """Return a mask of the rows with nothing in them. Only those whose first cell is empty need a closer look."""
    blank = ~_written(block.cells(np.zeros(1, np.intp)))
    if (block.lengths[blank] > 1).any():
        before = np.r_[0, np.cumsum(_written(block.values))]
        blank &= before[block.starts + block.lengths] == before[block.starts]
    return blank


def _shown(row: Row) -> str:
    text = ", ".join(cell for cell in row[:20] if cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")
