"""Inconsistent codes and concept hierarchies."""

import pandas as pd
import pytest

import featwise as fw
from tests.methods.prepare.steps import cells

PLACES = {"Brno": "Czechia", "Prague": "Czechia", "Lyon": "France", "Czechia": "Europe", "France": "Europe"}


def through(step, values, new=None):
    step.fit(pd.DataFrame({"v": values}))
    return cells(step.transform(pd.DataFrame({"v": values if new is None else new}))["v"])


def test_spellings_merge_into_the_most_frequent():
    cleaner = fw.CodeCleaner()
    cities = ["New York", "new  york ", "New York", "NEW YORK", " Straße", "STRASSE", " Straße", " ", None]
    assert through(cleaner, cities) == ["New York"] * 4 + ["Straße"] * 3 + [None, None]
    assert cleaner.merged_["v"]["Straße"] == [" Straße", "STRASSE"]
    assert through(cleaner, cities, ["nEW yORK", " Oslo", "oslo"]) == ["New York", "Oslo", "Oslo"]
    assert through(cleaner, [" f", "F"]) == ["F", "F"]
    assert through(fw.CodeCleaner(fold_case=False), ["a ", "a", "A"]) == ["a", "a", "A"]


def test_synonyms_and_sentinels_for_all_columns_or_one():
    X = pd.DataFrame({"sex": ["M", "male", "F", "?"], "size": ["M", "S", "?", "L"], "age": [30, -999, 0, 40]})
    result = fw.CodeCleaner({"sex": {"m": "Male", "f": "Female"}}, ["?", -999]).fit_transform(X)
    assert [cells(result[name]) for name in X] == [
        ["Male", "Male", "Female", None],
        ["M", "S", None, "L"],
        [30, None, 0, 40],
    ]
    result = fw.CodeCleaner({"M": "medium"}, {"age": 0}, columns="size").fit_transform(X)
    assert (result["sex"][0], result["size"][0], cells(result["age"])) == ("M", "medium", [30, -999, None, 40])


def test_a_column_of_numbers_and_sentinels_becomes_numeric_but_codes_do_not():
    cleaner = fw.CodeCleaner(missing="unknown")
    assert through(cleaner, ["1.5", "Unknown", "20"]) == [1.5, None, 20]
    assert through(cleaner, ["1.5", "Unknown", "20"], ["7", "unknown"]) == [7, None]
    assert through(cleaner, ["007", "unknown", "20"]) == ["007", None, "20"]


def test_a_column_of_sentinels_alone_is_empty():
    assert through(fw.CodeCleaner(missing="?"), ["?", "?"]) == [None, None]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (fw.CodeCleaner({"m": "male", "M": "medium"}), "mapped both"),
        (fw.CodeCleaner(["m"]), "must be a map"),
        (fw.CodeCleaner({"n": {1: "one"}}), "holds numbers"),
        (fw.CodeCleaner({"w": {"a": "b"}}), "Unknown column 'w'"),
        (fw.Generaliser({"a": "b", "b": "c", "c": "a"}, columns="v"), "cycle: .a. is its own"),
        (fw.Generaliser({"a": "a"}, columns="v"), "cycle"),
        (fw.Generaliser({"a": ["b"]}, columns="v"), "one parent"),
        (fw.Generaliser(PLACES), "Give columns"),
        (fw.Generaliser(PLACES, columns="n"), "Give ranges"),
        (fw.Generaliser(ranges={"p": (0, 5), "q": (4, 9)}, columns="n"), "overlap"),
        (fw.Generaliser(ranges={"p": (5, 5)}, columns="n"), "empty"),
        (fw.Generaliser(ranges={"p": ("x", 5)}, columns="n"), "must be a number"),
        (fw.Generaliser(ranges={"p": (0, 5)}, columns="v"), "needs numbers"),
    ],
)
def test_bad_maps_are_refused(step, message):
    with pytest.raises(fw.InputError, match=message):
        step.fit(pd.DataFrame({"v": ["a", "m"], "n": [1, 2]}))


def test_values_move_up_the_hierarchy():
    values = ["Brno", "Lyon", "France", "Europe", "Atlantis", None]
    once = ["Czechia", "France", "Europe", "Europe", "other", None]
    assert through(fw.Generaliser(PLACES, columns="v"), values) == once
    assert through(fw.Generaliser(PLACES, steps=5, columns="v"), values) == ["Europe"] * 4 + ["other", None]
    assert through(fw.Generaliser(PLACES, columns="v"), values, ["Prague", "Oslo"]) == ["Czechia", "other"]


def test_numbers_move_up_by_range_or_by_value():
    ages = {"senior": (65, None), "young": (0, 30), "middle": (30, 60)}
    values = [-1, 0, 29.9, 30, 62, 1e9, None]
    expected = ["other", "young", "young", "middle", "other", "senior", None]
    assert through(fw.Generaliser(ranges=ages, columns="v"), values) == expected
    broader = fw.Generaliser({"young": "working", "middle": "working"}, ages, steps=2, columns="v")
    assert through(broader, [5, 40, 70]) == ["working", "working", "senior"]
    assert through(fw.Generaliser({602: "Brno", "110": "Prague"}, columns="v"), [110, 602, 603]) == [
        "Prague",
        "Brno",
        "other",
    ]
