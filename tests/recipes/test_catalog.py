"""What must hold for every method in the catalog."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import featwise as fw
from featwise.methods.cost import Size
from featwise.methods.learn.base import Classifier
from featwise.methods.score.ranker import Ranker
from featwise.methods.selector import Selector
from featwise.methods.training import fit_copy, train
from featwise.model.file import save
from featwise.recipes.build import estimators
from featwise.recipes.catalog import CATALOG
from featwise.recipes.sizing import cost
from featwise.table import as_table, labelled
from tests.support import mixed_frame

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
STEPS = [key for key, entry in CATALOG.items() if entry.role != "classify"]
QUICKER = {"forest": "forest(trees=10)", "boosting": "boosting(rounds=20)"}


def recipe_of(key):
    return fw.Recipe.parse(QUICKER.get(key) or CATALOG[key].example or key)


def estimator_of(key):
    return estimators(recipe_of(key))[0]


def checked(key):
    """The checks' tables have no names, so an example's columns a and b are x0 and x1 there."""
    example = CATALOG[key].example
    for name, position in (("a", "x0"), ("b", "x1")):
        example = re.sub(rf"\b{name}\b", position, example)
    return estimators(fw.Recipe.parse(example))[0] if example else estimator_of(key)


def expected_failures(estimator):
    """As with scikit-learn's own forests, a weight is not a repeated row to a bootstrap or to k neighbours.

    Nor is it to a default penalty, which follows the real number of rows whatever the weights' scale.
    A classifier takes weights to say how rows compare, so its z-scores and its penalty follow the real rows too.
    """
    keys = ["wrapper", "forest_select", "boruta"]
    keys += ["l1", "bnb"] * (getattr(estimator, "C", None) is getattr(estimator, "penalty", None) is None)
    resampling = {CATALOG[key].estimator_class for key in keys}
    checks = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    return (
        dict.fromkeys(checks, expected_failures.__doc__)
        if type(estimator) in resampling or is_classifier(estimator)
        else {}
    )


@parametrize_with_checks(
    [
        *map(checked, CATALOG),
        *(fw.NoReduction(), fw.Columns(), fw.Staged(fw.NoReduction(), fw.LDA())),
        *(fw.L1Selector(C=1), fw.CriterionSelector(n_features_to_select=2, penalty=0.1)),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


@pytest.mark.parametrize("key", CATALOG)
def test_its_line_is_true(key):
    entry, recipe = CATALOG[key], recipe_of(key)
    assert getattr(fw, entry.estimator_class.__name__) is entry.estimator_class
    assert fw.Recipe.parse(str(recipe)) == recipe
    assert 0 < cost(recipe, Size(100, 10)) < cost(recipe, Size(10_000, 100))
    kinds = {"classify": Classifier, "rank": Ranker, "select": Selector}
    assert all(issubclass(entry.method, base) for role, base in kinds.items() if role == entry.role)
    assert issubclass(entry.method, Classifier) == (entry.role == "classify")
    assert issubclass(entry.method, Selector) == (entry.role in ("rank", "select"))
    for name, values in entry.grid.items():
        assert len({recipe.steps[0].with_parameters(**{name: value}) for value in values}) == len(values)


@pytest.mark.parametrize("key", STEPS)
def test_frames_go_in_and_named_frames_come_out(key):
    X, y = mixed_frame()
    method = estimator_of(key).fit(X[:100], y[:100])
    names = method.get_feature_names_out().tolist()
    result = method.transform(X[100:])
    if hasattr(result, "tocsr"):
        assert result.shape == (20, len(names))
        return
    assert result.columns.tolist() == names
    assert result.index.tolist() == list(range(100, 120))
    pd.testing.assert_frame_equal(method.transform(X[100:][X.columns[::-1]]), result)
    pd.testing.assert_frame_equal(method.transform(X[100:105]), result[:5], check_categorical=False)
    assert method.transform(pl.from_pandas(X[100:])).columns == names
    as_polars = clone(method).set_output(transform="polars").fit(X[:100], y[:100]).transform(X[100:])
    assert isinstance(as_polars, pl.DataFrame)
    assert as_polars.columns == names


@pytest.mark.parametrize("key", CATALOG)
def test_a_saved_model_does_what_the_fitted_one_does(key, tmp_path):
    X, y = mixed_frame()
    data = labelled(as_table(X[:100]), y[:100])
    new = X[100:].assign(colour=["green", None, "red", "blue"] * 5, extra=1).iloc[:, ::-1]
    path = tmp_path / "model.featwise"
    if key not in STEPS:
        fitted = train(estimator_of(key), data)
        save(fw.Model(data.table.schema, fit_copy(fw.NoReduction(), data)[0], fitted.export(), data.classes), path)
        np.testing.assert_allclose(fw.load(path).predict_proba(new), fitted.predict_proba(new), atol=1e-9)
        assert fw.load(path).predict(new).tolist() == fitted.predict(new).tolist()
        return
    method = estimator_of(key).learn(data)
    model = fw.Model(data.table.schema, method.operation_)
    if not CATALOG[key].method.savable:
        with pytest.raises(fw.InputError, match="cannot be saved"):
            save(model, path)
        assert not path.exists()
        return
    save(model, path)
    loaded = fw.load(path)
    result, expected = loaded.transform(new[loaded.features_used]), method.transform(new)
    if hasattr(result, "tocsr"):
        result, expected = pd.DataFrame(result.toarray()), pd.DataFrame(expected.toarray())
    pd.testing.assert_frame_equal(result.astype(object).fillna(-1), expected.astype(object).fillna(-1))
