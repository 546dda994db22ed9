"""Every flag that names a column reads it in the same way."""

import json

import pytest

from featwise.errors import InputError
from featwise.files.columns import find_column, find_columns

SPELLINGS = ["ROW_ID", "2", "2-2", "row*", "ROW*", "row_id,2"]


@pytest.fixture
def result(command, table):
    def run(name, *flags):
        code, output, errors = command(name, table, *flags, "--json")
        assert code == 0, errors
        return json.loads(output)

    return run


@pytest.mark.parametrize("given", SPELLINGS)
def test_rank_keeps_and_details_the_column(result, given):
    found = result("rank", "-m", "anova", "--ignore", "a", "--keep", given, "--detail", given)
    assert found["data"]["left_out"] == {"a": "ignored"}
    assert [shares["feature"] for shares in found["details"]] == ["row_id"]


def test_profile_counts_positions_in_the_file(result):
    assert result("profile", "--ignore", 1, "--keep", "ROW*", "--groups", 3)["data"]["left_out"] == {
        "a": "ignored",
        "b": "groups",
    }


def test_compare_lists_ignored_columns(result):
    found = result("compare", "lda", "--ignore", "5-6", "--groups", "ROW*")
    assert found["data"]["left_out"] == {"d": "ignored", "e": "ignored", "row_id": "gives the groups"}


@pytest.mark.parametrize("name", ["rank", "profile", "advise"])
def test_the_target_cannot_be_kept(command, table, name):
    assert "'y' is the target or is ignored" in command(name, table, "--keep", 8)[2]


def test_one_column_is_found_as_several_are():
    names = ["Weight, kg", "kg", "size_1", "Size_2"]
    assert [find_column(given, names) for given in ("weight, KG", "2-2", "size*", "SIZE?2")] == [0, 1, 2, 3]
    assert find_columns(["SIZE*", "weight, KG"], names).tolist() == [2, 3, 0]
    with pytest.raises(InputError, match="stands for 2: size_1, Size_2"):
        find_column("3-4", names)
