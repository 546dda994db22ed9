"""Workbooks: xlsx, xls, xlsb and ods."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from featwise.cells.spelling import fold, spell
from featwise.errors import InputError, listed, warn
from featwise.files.columns import find_column
from featwise.files.grid import Grid
from featwise.files.limits import MAX_SHEET_CELLS, check_unpacked
from featwise.files.options import Dialect
from featwise.files.source import Expected, TextBlock

_BLOCK_CELLS = 500_000


def open_sheet(path: Path, dialect: Dialect, expected: Expected) -> Grid:
    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        with path.open("rb") as file:  # Given a path, calamine would go by its extension.
            book = CalamineWorkbook.from_filelike(file)
            sheet = _choose(book, dialect.sheet, expected)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(
            "The file is not a workbook that can be read: it may be truncated, have a password, or be another "
            "kind of document. Save it again."
        ) from error
    if not sheet.height:
        raise InputError(f"The sheet {sheet.name!r} is empty. It should hold a table with one row per example.")
    return Grid(lambda: _blocks(sheet), dialect, expected, None)


def _choose(book: CalamineWorkbook, given: str | None, expected: Expected) -> CalamineSheet:
    """Return the sheet asked for; or else the first that has the known columns; or else the largest."""
    if given is not None:
        return book.get_sheet_by_index(find_column(given, book.sheet_names, "sheet"), load_merged_cells=False)
    tables = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in tables if sheet.visible == SheetVisibleEnum.Visible]
    if not names:
        raise InputError("The workbook has no visible sheet of cells. Name one with --sheet.")
    known = set(map(fold, expected.names))

    def merit(sheet: CalamineSheet) -> tuple[int, int]:
        top = sheet.to_python(nrows=20) if known and sheet.height else []
        found = max((len(known.intersection(fold(str(cell)) for cell in row)) for row in top), default=0)
        return found, sheet.height * sheet.width

    sheet = max((book.get_sheet_by_name(name, load_merged_cells=False) for name in names), key=merit)
    if len(names) > 1:
        warn(f"Reading the sheet {sheet.name!r}, of {listed(map(repr, names))} (--sheet).")
    return sheet


def _blocks(sheet: CalamineSheet) -> Iterator[TextBlock]:
    rows = sheet.iter_rows()
    while block := list(islice(rows, max(200, _BLOCK_CELLS // sheet.width))):
        yield TextBlock.of([[_text(cell) for cell in row] or [""] for row in block])


def _text(cell: object) -> str:
    return spell(cell.total_seconds() if isinstance(cell, datetime.timedelta) else cell, to_parse=True)


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if not any(re.search(r"(?i)workbook\.(xml|bin)$|^content\.xml$", name) for name in archive.namelist()):
            raise InputError(
                f"The file is a zip archive of {listed(archive.namelist(), 4)}, not a workbook. "
                "Unpack it, and give the table that it holds."
            )
        check_unpacked(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_extent(sheet)


def _check_extent(sheet: IO[bytes]) -> None:
    """Refuse a sheet with a cell far from the rest: calamine sets memory aside for all that lies between them."""
    rows = columns = 0
    rest = b""
    while chunk := sheet.read(1 << 22):
        # Cells that have only a format close their tag at once, and take no room.
        found = re.findall(rb'c r="([A-Z]{1,3})(\d{1,10})"[^>/]{0,200}>', rest + chunk)
        rest = chunk[-300:]
        rows = max(rows, int(found[-1][1]) if found else 0)
        for letters in {letters for letters, _ in found}:
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))
        if rows * columns > MAX_SHEET_CELLS:
            raise InputError(
                f"A sheet spans {rows:,} rows × {columns:,} columns, and the limit is {MAX_SHEET_CELLS:,} cells. "
                "Delete stray cells far from the table, or save it as CSV."
            )
