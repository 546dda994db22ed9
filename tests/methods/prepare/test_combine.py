import pandas as pd
import pytest

from featwise.errors import FeatwiseWarning, InputError
from featwise.methods.prepare.combine import join_tables, stack_tables
from tests.methods.prepare.steps import cells

ORDERS = pd.DataFrame({"Customer ID": [2, 1, 2, None, 9], "city": ["Brno", None, "Brno", "Oslo", "Rome"]})
PEOPLE = pd.DataFrame({"customer_id": ["1", "2", None], "City": ["Lyon", "Prague", "Nice"], "age": [30, 41, 52]})


def as_lists(frame):
    return {name: cells(values) for name, values in frame.items()}


def test_a_join_matches_names_and_keys_and_reports_conflicts():
    with pytest.warns(FeatwiseWarning) as notes:
        result = join_tables([ORDERS, PEOPLE], on="customer_id")
    assert as_lists(result) == {
        "Customer ID": [2, 1, 2, None, 9],
        "city": ["Brno", "Lyon", "Brno", "Oslo", "Rome"],
        "age": [41, 30, 41, None, None],
    }
    unmatched, conflict = (str(note.message) for note in notes)
    assert "2 of 5 rows have no match" in unmatched
    assert "city in 2 rows" in conflict


def test_an_inner_join_on_two_keys():
    left = pd.DataFrame({"a": [1, 1, 2], "b": ["x", "y", "x"]}, index=[7, 7, 3])
    right = pd.DataFrame({"b": ["x", "y"], "first": [2, 1], "n": [10, 20]})
    with pytest.warns(FeatwiseWarning, match="1 of 3 rows"):
        result = join_tables([left, right], ["a", "b"], "inner", {"first": "a"})
    assert as_lists(result) == {"a": [1, 2], "b": ["y", "x"], "n": [20, 10]}


def test_stacking_reports_columns_that_do_not_line_up():
    with pytest.warns(FeatwiseWarning) as notes:
        result = stack_tables([ORDERS[:1], PEOPLE[:1]])
    assert as_lists(result) == {"Customer ID": [2, "1"], "city": ["Brno", "Lyon"], "age": [None, 30]}
    lacking, mixed = (str(note.message) for note in notes)
    assert "Not every table has age" in lacking
    assert "different kinds of value in Customer ID" in mixed


@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
def test_names_that_differ_in_meaning_stay_apart():
    first = pd.DataFrame([[1, 2, 3, 4]], columns=["x", "X", "dose 1.5", "t-1"])
    second = pd.DataFrame([[5, 6, 7, 8]], columns=["X", "x", "dose 15", "t1"])
    result = as_lists(stack_tables([first, second]))
    assert (result["x"], result["X"], len(result)) == ([1, 6], [2, 5], 6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: join_tables([PEOPLE, ORDERS], "customer_id"), "would copy rows"),
        (lambda: join_tables([ORDERS, PEOPLE], "age"), "Table 1 has no column 'age'"),
        (lambda: join_tables([ORDERS, PEOPLE], "city"), "No key of city"),
        (lambda: join_tables([ORDERS, PEOPLE], []), "needs the key"),
        (lambda: stack_tables([ORDERS, PEOPLE], {"agee": "x"}), "Did you mean 'age'"),
        (lambda: stack_tables([ORDERS, PEOPLE], {"age": "City"}), "two columns called 'City'"),
        (lambda: stack_tables(ORDERS), "list of pandas"),
    ],
)
def test_bad_combinations_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
