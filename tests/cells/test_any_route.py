"""Any table, saved in any format and loaded by any route, gets the same predictions."""

import datetime
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import featwise as fw
from featwise.cli import main
from featwise.files.options import Options
from featwise.files.read import read_dataset
from featwise.methods.training import train
from featwise.model.file import save
from featwise.operations.structure import Chain
from featwise.table import as_table, labelled
from tests.files.samples import as_text, as_workbook, put

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")

ROWS = 40
GERMAN = str.maketrans(".,", ",.")
LEVELS = [("007", "012"), ("TRUE", "FALSE"), (" north", " south"), ("None", "Mild"), ("Yes", "No"), ("1a", "2", "3")]


def values_of(kind, rng):
    """Return a column's true values. A missing one is ``None``."""
    if isinstance(kind, tuple):
        return [kind[i] for i in rng.permutation(ROWS) % len(kind)]
    if kind == "date":  # The first date shows the order of day and month.
        return [datetime.date(1961, 12, 31) + datetime.timedelta(int(n)) for n in [0, *rng.integers(0, 9000, ROWS - 1)]]
    numbers = {
        "amount": rng.integers(200, 3000, ROWS).astype(float),
        "percent": rng.integers(10, 400, ROWS) / 1000,
        "limited": np.r_[0.25, np.maximum(rng.lognormal(size=ROWS - 1).round(2), 0.25)],
    }.get(kind, np.r_[0.5, rng.normal(size=ROWS - 1).round(3) * 2])
    return [None if kind in ("gaps", "coded") and i % 7 == 3 else value for i, value in enumerate(numbers.tolist())]


@dataclass(frozen=True)
class Style:
    separator: str
    comma: bool
    dates: str

    def cell(self, kind, value):
        if value is None:
            return "-999" if kind == "coded" else ""
        if isinstance(kind, tuple) or kind == "date":
            return format(value, self.dates if kind == "date" else "")
        text = format(value, {"amount": ",.0f", "percent": ".1%"}.get(kind, ".3f"))
        return "<" * (kind == "limited" and value == 0.25) + (text.translate(GERMAN) if self.comma else text)


STYLES = {
    "english": Style(",", False, "%m/%d/%Y"),
    "german": Style(";", True, "%d.%m.%Y"),
    "french": Style("\t", True, "%d/%m/%y"),
    "short": Style("\t", False, "%d-%b-%y"),
}
FORMATS = [*STYLES, "sheet", "parquet"]


def saved(folder, form, kinds, columns, rows=slice(None)):
    """Write the table in one of the ``FORMATS``, and return its path."""
    names, path = list(columns), folder / form
    cells = list(zip(*columns.values(), strict=True))[rows]
    if form == "parquet":
        pd.DataFrame(cells, columns=names).to_parquet(path)
        return path
    if form == "sheet":
        return put(folder, as_workbook(table=[names, *cells]), form)
    written = [[STYLES[form].cell(kind, value) for kind, value in zip(kinds, row, strict=True)] for row in cells]
    return put(folder, as_text([names, *written], delimiter=STYLES[form].separator), form)


def loaded(path, form):
    """Yield a file as the usual libraries give it."""
    if form in STYLES:
        style = STYLES[form]
        marks = {"decimal": ",", "thousands": "."} if style.comma and "." not in style.dates else {}
        frames = [pd.read_csv(path, sep=style.separator, dtype=str)]
        frames += [pd.read_csv(path, sep=style.separator, **marks)] if marks or not style.comma else []
        yield pl.scan_csv(path, separator=style.separator, infer_schema=not style.comma)
    elif form == "sheet":
        frames = [pd.read_excel(path, engine="openpyxl")]
    else:
        frames = [pd.read_parquet(path), pd.read_parquet(path, dtype_backend="pyarrow")]
        yield pl.read_parquet(path)
    for frame in frames:
        yield from (frame, frame.iloc[:, ::-1], frame.to_dict("list"), frame.to_dict("records"))


def fitted(folder, table, y):
    rows = labelled(table, y)
    model = fw.Model(table.schema, Chain(()), train(fw.Logistic(), rows).export(), rows.classes).with_spans(table)
    save(model, folder / "model")
    return fw.load(folder / "model"), model.predict_proba(table)


def by_command(folder, path):
    assert main(["predict", str(folder / "model"), str(path), "-o", str(folder / "out.csv")]) == 0
    return pd.read_csv(io.StringIO((folder / "out.csv").read_text())).iloc[:, 1:].to_numpy()


@given(
    st.lists(st.sampled_from(["amount", "percent", "limited", "gaps", "coded", "date", *LEVELS]), max_size=4),
    st.sampled_from(FORMATS),
    st.sampled_from(FORMATS),
    st.booleans(),
    st.integers(0, 1000),
)
@settings(max_examples=120)
def test_every_format_and_route_gives_the_same_predictions(tmp_path_factory, kinds, first, second, through_frame, seed):
    folder, rng = tmp_path_factory.mktemp("routes"), np.random.default_rng(seed)
    kinds = ["number", *kinds, ("a", "b")]
    columns = {f"c{j}": values_of(kind, rng) for j, kind in enumerate(kinds)}
    training = saved(folder, first, kinds, columns)
    if through_frame:
        X, y = fw.read_table(training, missing=-999)
        model, expected = fitted(folder, as_table(X), y)
    else:
        data = read_dataset(training, Options(missing=["-999"]))
        model, expected = fitted(folder, data.table, data.y)
    assert len(model.schema.categories) == sum(isinstance(kind, tuple) for kind in kinds[:-1])

    path = saved(folder, second, kinds, columns)
    np.testing.assert_allclose(by_command(folder, path), expected, atol=1e-9)
    for X in loaded(path, second):
        np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)
    # A row alone has no others to show how it is written.
    row = slice(seed % ROWS, seed % ROWS + 1)
    path = saved(folder, first, kinds, columns, row)
    np.testing.assert_allclose(by_command(folder, path), expected[row], atol=1e-9)
    for X in loaded(path, first):
        np.testing.assert_allclose(model.predict_proba(X), expected[row], atol=1e-9)
