"""What the user may say about a file. Import nothing heavy here: ``--help`` loads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from featwise.cells.conventions import Conventions

Format = Literal["csv", "excel", "parquet", "arff", "c45", "svmlight"]


@dataclass(kw_only=True)
class Dialect(Conventions):
    """How a file is written. Whatever is left unsaid is found from its content."""

    format: Format | None = None
    """Kind of file; csv is any delimited text."""
    sheet: str | None = None
    """Sheet of a workbook: a name, or a position from 1."""
    encoding: str | None = None
    """Encoding of a text file, such as utf-8 or cp1251."""
    separator: str | None = None
    """What stands between cells: one character, tab or space."""
    quote: str | None = None
    """What stands around a cell that holds the separator: one character, or none."""
    header: bool | None = None
    """Whether the table's first row holds the column names."""
    skip: int | None = None
    """Number of rows above the table."""
    all_rows: bool = False
    """Keep rows that look like units, totals or footnotes."""


@dataclass(kw_only=True)
class Options(Dialect):
    """How a file is written, and what its columns are."""

    target: str | None = None
    """Column of labels: a name, or a position from 1. The default is the last column."""
    ignore: Sequence[str] = field(default_factory=list)
    """Columns to leave out: names, positions (3, 25-27) or patterns ('Class-*'). May be repeated."""
    numeric: Sequence[str] = field(default_factory=list)
    """Columns to read as numbers; other text in them is missing."""
    categorical: Sequence[str] = field(default_factory=list)
    """Columns to read as categories, even if they hold numbers."""
    text: Sequence[str] = field(default_factory=list)
    """Columns to read as free text."""
    date: Sequence[str] = field(default_factory=list)
    """Columns to read as dates, even if written as 20241231 or as a spreadsheet's day count."""
