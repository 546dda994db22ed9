import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import featwise as fw
from featwise.methods.encoding import learn_encoding
from featwise.table import as_table, conform, labelled
from featwise.table.frames import to_pandas
from featwise.table.schema import distinct
from tests.support import base_frame, base_table, mixed_frame


def test_every_container_gives_the_same_table():
    frame, _ = base_frame()
    for X in (
        frame,
        frame.astype("Float64"),
        pl.from_pandas(frame),
        frame.to_numpy(),
        sparse.csc_matrix(frame),
        frame.to_numpy().tolist(),
    ):
        np.testing.assert_array_equal(as_table(X).dense(), frame.to_numpy())


@pytest.mark.parametrize("extra", [0, 60])
def test_a_mixed_frame_survives_a_round_trip(extra):
    frame = mixed_frame()[0].assign(day=pd.date_range("2024-01-01", periods=120, freq="7h"))
    frame = frame.join(pd.DataFrame(np.arange(120.0 * extra).reshape(120, extra)).add_prefix("n"))
    table = as_table(frame)
    assert table.schema.categories == {6: ("blue", "red"), 7: ("u", "v")}
    back = to_pandas(conform(frame.iloc[:, ::-1], table.schema, "the test"))
    pd.testing.assert_frame_equal(back.astype(frame.dtypes), frame)


@given(arrays(np.int64, (12, 3), elements=st.integers(0, 7)))
def test_small_codes_equal_those_made_column_by_column(codes):
    quick, slow = as_table(codes, "all"), as_table(codes.astype(object), "all")
    assert quick.schema.categories == slow.schema.categories
    np.testing.assert_array_equal(quick.values, slow.values)


def test_a_level_is_the_same_as_an_integer_a_float_or_text():
    schema = as_table(pd.DataFrame({"a": [10, 2]}), "all").schema
    for cells in ([2, 10, 5], [2.0, 10.0, 5.0], ["2", "10", "5"]):
        table = conform(pd.DataFrame({"a": cells}), schema, "the test")
        assert table.values.ravel().tolist() == [0, 1, 2]
        assert table.schema.categories[0] == ("2", "10", "5")


def test_infinity_is_missing_and_the_input_is_left_alone():
    X, _ = base_table()
    X[3, 2] = np.inf
    with pytest.warns(fw.FeatwiseWarning, match="x2"):
        assert np.isnan(as_table(X).values[3, 2])
    assert X[3, 2] == np.inf


def test_a_missing_column_and_text_among_numbers_are_named():
    frame, _ = base_frame()
    schema = as_table(frame).schema
    with pytest.raises(fw.InputError, match="lacks the column 'c'"):
        conform(frame.drop(columns="c"), schema, "the test")
    with pytest.raises(fw.InputError, match="'c' should hold numbers, but holds 'high'"):
        conform(frame.assign(c="high"), schema, "the test")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.linspace(0, 1, 120), "looks continuous"),
        (np.arange(120), "looks continuous"),
        (["a"] * 120, "only one class"),
        (["a", "b", np.nan] * 40, "missing in 40 of 120"),
        (pd.Series([1, 2, None] * 40, dtype="Int64"), "missing in 40 of 120"),
        ([0, 1, np.inf] * 40, "infinite or missing in 40"),
        ([0, 1], "2 values, but the table has 120"),
    ],
)
def test_unusable_labels_are_refused(y, message):
    with pytest.raises(fw.InputError, match=message):
        labelled(as_table(base_table()[0]), y)


@pytest.mark.parametrize("labels", [[True, False], ["None", "NA"], [7, -1], [1.5, 0.5]])
@pytest.mark.parametrize("wrap", [list, np.array, pl.Series, lambda y: pd.Series(y, range(1000, 1120), "category")])
def test_labels_come_back_as_they_were_given(labels, wrap):
    data = labelled(as_table(base_table()[0]), wrap(labels * 60))
    assert [(type(v), v) for v in data.classes[data.y].tolist()] == [(type(v), v) for v in labels * 60]


@given(st.lists(st.sampled_from(["a", "a_2", "a_3", "b", ""]), max_size=8))
def test_names_become_distinct_and_the_first_of_each_stays(names):
    made = distinct(names)
    assert len(set(made)) == len(names)
    assert all(made[names.index(name)] == name for name in names)


def test_the_encoding_is_z_scored_indicators():
    frame = mixed_frame()[0].assign(flat=0.1, a=lambda f: f["a"] + 1e9)
    table = as_table(frame)
    encoded = to_pandas(learn_encoding(table).apply(table))
    plain = frame[list("abcdef")].fillna(frame["c"].mean())
    plain = plain.assign(
        red=frame["colour"] == "red", gap=frame["letter"].isna(), u=frame["letter"] == "u", v=frame["letter"] == "v"
    )
    plain = plain.astype(float)
    np.testing.assert_allclose(encoded.iloc[:, :-1], (plain - plain.mean()) / plain.std(ddof=0), atol=1e-5)
    assert (encoded["flat"] == 0).all()
    assert encoded.columns[6:10].tolist() == ["colour=red", "letter is missing", "letter=u", "letter=v"]


def test_a_frame_of_a_table_does_not_share_its_cells():
    X = np.zeros((3, 2))
    frame = to_pandas(as_table(X))
    frame.iloc[0, 0] = 1
    assert not X.any()


def test_a_gap_in_free_text_stays_a_gap():
    texts = [f"this is the review number {i}" for i in range(30)]
    back = to_pandas(as_table(pd.DataFrame({"review": [*texts, None]})))["review"]
    assert back.dtype == "str" and back.dropna().tolist() == texts


@pytest.mark.filterwarnings("error")
def test_plain_columns_of_text_and_labels_bring_no_warning():
    column = pd.Series(["b", "a", "b"], dtype=object)
    data = labelled(as_table(column.to_frame("x")), column, groups=column)
    assert data.y.tolist() == data.table.values[:, 0].tolist() == [1, 0, 1]


def test_an_unknown_numbered_class_gets_no_guess():
    with pytest.raises(fw.InputError, match=r"Choose from '\+1', '-1'"):
        labelled(as_table([[0], [1]]), ["+1", "-1"]).position_of("1")
