"""A small clean table, and ways to write and read it."""

import csv
import datetime
import io
import warnings

import numpy as np
import openpyxl

from featwise.errors import FeatwiseWarning
from featwise.files.read import read_table

NAMES = ["id", "joined", "city", "income", "rate", "visits", "member", "zip", "churn"]


def clean_rows(count=60):
    rng = np.random.default_rng(0)
    return [
        [
            f"C{i:03}",
            datetime.date(2023, 1, 1) + datetime.timedelta(int(rng.integers(600))),
            ["Köln", "Paris", "São Paulo"][rng.integers(3)],
            round(float(rng.normal(30_000 + 9000 * (i % 2), 5000)), 2),
            round(float(rng.random()), 3),
            int(rng.integers(20)),
            ["yes", "no"][rng.integers(2)],
            ["007", "012", "345"][rng.integers(3)],
            ["stay", "leave"][i % 2],
        ]
        for i in range(count)
    ]


def changed(rows, **changes):
    """Apply a function to each named column."""
    return [[changes.get(name, lambda cell: cell)(cell) for name, cell in zip(NAMES, row, strict=True)] for row in rows]


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def put(folder, content, name="table"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, **options):
    """Return X, y and the notes."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("always", FeatwiseWarning)
        X, y = read_table(put(folder, content), **options)
    return X, y, "\n".join(str(note.message) for note in notes)
