import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import featwise as fw
from featwise.recipes.sizing import simplified
from featwise.recipes.syntax import parse_value, spell_value

scalars = st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e30, 1e30) | st.text(max_size=8)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
reducers = st.lists(
    st.sampled_from(["none", "pca(t=0.9)", "relieff(k=3,neighbors=4)", "CFS", "text(lsi(k=5))"]), max_size=2
)


def chained(last):
    return st.tuples(reducers, last).map(lambda pair: ">".join([*pair[0], pair[1]]))


recipes = st.recursive(
    chained(st.sampled_from(["knn", "svm( C = 10.0 )", "forest(extra=TRUE)"])),
    lambda inner: chained(st.lists(inner, min_size=1, max_size=3).map(lambda members: f"vote({','.join(members)})")),
    max_leaves=5,
)


@given(values)
@settings(max_examples=200)
def test_a_value_reads_back_as_itself(value):
    assert parse_value(spell_value(value)) == value


@given(recipes)
def test_a_recipe_reads_back_as_itself(text):
    recipe = fw.Recipe.parse(text)
    assert fw.Recipe.parse(str(recipe)) == recipe
    assert str(fw.Recipe.parse(str(recipe))) == str(recipe)


@given(st.lists(st.sampled_from([*"()[]{},>=:'\" ", "knn", "k", "vote", "3", "1e999", "none"]), max_size=12))
@settings(max_examples=300)
def test_any_text_is_a_recipe_or_an_input_error(tokens):
    with contextlib.suppress(fw.InputError):
        recipe = fw.Recipe.parse("".join(tokens))
        assert fw.Recipe.parse(str(recipe)) == recipe


def test_equal_recipes_have_one_spelling():
    texts = [
        "none > relieff(n_neighbors=10, k=20) > svm(gamma=1, c=10.0)",
        " RELIEFF(n_features_to_select=20)>svm(C=1e1)",
    ]
    assert {str(fw.Recipe.parse(text)) for text in texts} == {"relieff(k=20) > svm(c=10)"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("releif > knn", "Did you mean 'relief'"),
        ("knn > pca", "must be the last step"),
        ("knn(kk=3)", "Did you mean 'k'"),
        ("knn(5)", "as in k=20"),
        ("knn(k=1, n_neighbors=2)", "twice"),
        ("vote(pca)", "must end in a classifier"),
        ("wrapper(knn, checkpoint='x')", "Unknown parameter"),
        ("__import__('os')", "Cannot read"),
        ("", "expected a method"),
        ("vote(" * 5000, "nest 16 deep"),
        ("knn " * 50_000, "100,000 characters"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_recipe_names_its_fault(text, message):
    with pytest.raises(fw.InputError, match=message):
        fw.Recipe.parse(text)


def test_distances_are_not_rescaled_after_an_extractor():
    assert [fw.build(text)[-1].scale for text in ("npar > knn", "pca > anova(k=2) > svm", "anova > knn")] == [
        False,
        False,
        True,
    ]


def test_a_selection_of_every_column_is_no_selection():
    assert str(simplified(fw.Recipe.parse("anova(k=9) > mrmr(k=3) > knn"), 5)) == "mrmr(k=3) > knn"
