"""The clean table as people save it. Each form is its content and a word of the note that it must bring."""

import bz2
import csv
import gzip
import io
import lzma
import unicodedata

import pandas as pd

from tests.files.samples import NAMES, as_text, as_workbook, changed, clean_rows

ROWS = clean_rows()
TABLE = [NAMES, *ROWS]
CLEAN = as_text(TABLE)
UNITS = ["", "", "", "EUR", "%", "per year", "", "", ""]
TOTAL = ["Total", "", "", 2046501.27, 29.013, 610, "", "", ""]


def _with(delimiter=",", **changes):
    return as_text([NAMES, *changed(ROWS, **changes)], delimiter=delimiter)


def _comma(value):
    return str(value).replace(".", ",")


def _german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def _parquet():
    pd.DataFrame(ROWS, columns=NAMES).to_parquet(data := io.BytesIO())
    return data.getvalue()


FORMS = {
    "semicolons": (as_text(TABLE, delimiter=";"), "semicolon"),
    "tabs": (as_text(TABLE, delimiter="\t"), "tab-separated"),
    "bars": (as_text(TABLE, delimiter="|"), "bar"),
    "spaces": (as_text(TABLE, delimiter=" ").replace("\n", "  \n  "), "space"),
    "declared separator": ("sep=;\n" + as_text(TABLE, delimiter=";"), "semicolon"),
    "all quoted": (as_text(TABLE, quoting=csv.QUOTE_ALL), ""),
    "stray spaces": (CLEAN.replace(",", " , "), ""),
    "spaces around quotes": (_with(income="{:,.2f}".format).replace('",', '" ,').replace(',"', ', "'), ""),
    "single quotes": (as_text(TABLE, quoting=csv.QUOTE_ALL, quotechar="'"), "--quote"),
    "header as a comment": ("# " + as_text(TABLE, delimiter=" "), "space"),
    "markdown": ("".join(f"| {' | '.join(map(str, row))} |\n" for row in [NAMES, ["---"] * 9, *ROWS]), "bar"),
    "total as the label": (as_text([*TABLE, ["", *TOTAL[1:-1], "Total"]]), "below the table"),
    "trailing separator": (CLEAN.replace("\n", ",\n"), ""),
    "margin": (as_text([[""] * 10, *(["", *row] for row in TABLE)]), ""),
    "crlf": (CLEAN.replace("\n", "\r\n"), ""),
    "cr": (CLEAN.replace("\n", "\r"), ""),
    "no last line end": (CLEAN.rstrip(), ""),
    "bom": (CLEAN.encode("utf-8-sig"), ""),
    "utf-16": (CLEAN.encode("utf-16"), "utf-16"),
    "cp1252": (CLEAN.encode("cp1252"), "cp1252"),
    "decomposed accents": (unicodedata.normalize("NFD", CLEAN), ""),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "bzip2": (bz2.compress(CLEAN.encode()), ""),
    "xz": (lzma.compress(CLEAN.encode()), ""),
    "title": ("Customers, by city\n\n" + CLEAN, "above the table"),
    "padded title": (as_text([["Customers"] + [""] * 8, ["Exported", "2024-01-31"] + [""] * 7]) + CLEAN, "above"),
    "comments": ("# made by a script\n# version 2\n" + CLEAN, "above the table"),
    "group names": (as_text([["Who"] * 3 + ["What"] * 6]) + CLEAN, "above the table"),
    "units": (as_text([NAMES, UNITS, *ROWS]), "units"),
    "dashes for units": (as_text([NAMES, ["", "", "", "-", "-", "-", "", "", ""], *ROWS]), "units"),
    "total": (as_text([*TABLE, TOTAL]), "below the table"),
    "total and footnote": (as_text([*TABLE, [], TOTAL, ["Source: our shop"]]), "below the table"),
    "code fence": (f"```csv\n{CLEAN}```\n", "below the table"),
    "empty rows": (as_text([*TABLE[:9], [], ["  "], *TABLE[9:], [""] * 9, [""] * 9]), ""),
    "joined files": (as_text([*TABLE[:30], NAMES, *TABLE[30:]]), "repeated"),
    "decimal commas": (_with(";", income=_comma, rate=_comma), "decimal commas"),
    "quoted decimal commas": (_with(income=_comma, rate=_comma), "decimal commas"),
    "thousands commas": (_with(income="{:,.2f}".format), ""),
    "thousands points": (_with(";", income=_german, rate=_comma), "decimal commas"),
    "thousands spaces": (_with(";", income=lambda v: _german(v).replace(".", "\u202f"), rate=_comma), "decimal"),
    "dollars": (_with(income="${:,.2f}".format), ""),
    "euros": (_with(";", income=lambda v: _german(v) + " €", rate=_comma).encode("cp1252"), "cp1252"),
    "percent": (_with(rate="{:.1%}".format), "Percent"),
    "day first": (_with(joined="{:%d/%m/%Y}".format), "day first"),
    "month first": (_with(joined=lambda day: f"{day.month}/{day.day}/{day:%y}"), "month first"),
    "dotted dates": (_with(joined="{:%d.%m.%Y}".format), "day first"),
    "month names": (_with(joined="{:%d %B %Y}".format), ""),
    "american month names": (_with(joined="{:%b %d, %Y}".format), ""),
    "other case": (CLEAN.replace(",yes,", ",YES ,", 5).replace("Paris", "paris", 1), "merged"),
    "workbook": (as_workbook(data=TABLE), ""),
    "busy workbook": (as_workbook(notes=[["Read me"]], data=[["Title"], [], NAMES, UNITS, *ROWS, [], TOTAL]), "sheet"),
    "workbook of text": (as_workbook(data=[NAMES, *changed(ROWS, joined=str, income=_german)]), "decimal commas"),
    "parquet": (_parquet(), ""),
}
