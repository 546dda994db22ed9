"""Telling a file's format from its content."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

from featwise.cells.source import Source
from featwise.errors import InputError, unknown, warn
from featwise.files.c45 import looks_like_c45
from featwise.files.delimited import open_delimited
from featwise.files.options import Dialect
from featwise.files.signatures import refuse_other_formats
from featwise.files.source import EMPTY, Expected
from featwise.files.svmlight import Svmlight
from featwise.files.text import TextFile
from featwise.files.unpack import first_bytes, plain_file

_MAGIC = {rb"PAR1(?![ -~\t\r\n])": "parquet", rb"PK\x03\x04|\xd0\xcf\x11\xe0": "excel"}
_ARFF = re.compile(r"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_SVMLIGHT = re.compile(r"([^\s:;|]+[ \t]+)?(qid:\d+[ \t]+)?(\d+:[-+.\w]+([ \t]+|$))+")
_CLOCK = re.compile(r"(\S+\s+)?\d\d?:[0-5]\d")
_HEAD_LENGTH = 1 << 18


@contextmanager
def open_source(path: str | os.PathLike[str], dialect: Dialect, expected: Expected) -> Iterator[Source]:
    _check_choices(dialect)
    with plain_file(os.fspath(path)) as plain:
        yield _open(plain, dialect, expected)


def _open(path: Path, dialect: Dialect, expected: Expected) -> Source:
    """Open the file by its format. The readers that delimited text does not need are imported only when used."""
    kind = dialect.format or _binary_format(first_bytes(path))
    if dialect.sheet is not None and kind != "excel":
        raise InputError("The file is not a workbook, so it has no sheets. Leave out --sheet.")
    if kind == "parquet":
        from featwise.files.parquet import Parquet

        return Parquet(path)
    if kind == "excel":
        from featwise.files.excel import open_sheet

        return open_sheet(path, dialect, expected)
    text = TextFile(path, dialect.encoding)
    with text.open() as file:
        head = file.read(_HEAD_LENGTH)
    if not head.strip():
        raise InputError(EMPTY)
    kind = kind or _text_format(head, dialect)
    if kind == "arff":
        from featwise.files.arff import Arff

        return Arff(text)
    if kind == "svmlight":
        return Svmlight(text)
    return open_delimited(text, dialect, expected, c45=kind == "c45")


def _binary_format(start: bytes) -> str | None:
    refuse_other_formats(start)
    return next((kind for magic, kind in _MAGIC.items() if re.match(magic, start)), None)


def _text_format(head: str, dialect: Dialect) -> str:
    refuse_other_formats(head.encode())  # A byte-order mark or UTF-16 hides a signature until the text is decoded.
    if len(re.findall("[\x00-\x08\x0e-\x1a]", head)) > len(head) / 20:
        raise InputError("The file is not a table in a known format. If it is text, give its --encoding.")
    lines = [line for line in map(str.strip, head.split("\n")) if line and line[0] not in "%#"][:50]
    if lines and _ARFF.match(lines[0]):
        return "arff"
    if dialect.separator is None and looks_like_c45(lines[:-1] if len(head) == _HEAD_LENGTH else lines):
        warn("Reading the file as C4.5 data, in which a full stop ends a row and a bar begins a comment (--format).")
        return "c45"
    rows = [line[:1000].partition("#")[0].strip() for line in lines]
    rows = [row.rpartition(" ")[0] if len(row) > 990 else row for row in rows if len(row.split()) > 1]
    sparse = sum(bool(_SVMLIGHT.fullmatch(row)) for row in rows) > len(rows) / 2
    return "svmlight" if sparse and not all(_CLOCK.fullmatch(row) for row in rows[1:] or rows) else "csv"


def _check_choices(dialect: Dialect) -> None:
    for name, hint in get_type_hints(Dialect).items():
        choices = [choice for part in get_args(hint) if get_origin(part) is Literal for choice in get_args(part)]
        if choices and getattr(dialect, name) not in (None, *choices):
            raise unknown(name, getattr(dialect, name), choices)
    if dialect.skip is not None and dialect.skip < 0:
        raise InputError(f"--skip counts rows, so it cannot be {dialect.skip}.")
    if dialect.last_year is not None and dialect.last_year not in range(1800, 2200):
        raise InputError(f"--last-year takes a year with four digits, such as 2030, not {dialect.last_year!r}.")
