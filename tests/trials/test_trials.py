import numpy as np
import pytest

import featwise as fw
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.evaluation.task import make_folds
from featwise.lab.datasets import portfolio
from featwise.methods.training import train
from featwise.recipes.catalog import CATALOG
from featwise.table import Labelled, as_table, labelled
from featwise.trials.cross_validation import CrossValidator
from featwise.trials.race import Clock, Race
from featwise.trials.workers import Workers
from tests.support import base_table, mixed_frame

parse = fw.Recipe.parse
RANKERS = [f"{key}(k={k}) > lda" for key, entry in CATALOG.items() if entry.role == "rank" for k in (1, 3)]


def validator_of(X, y):
    data = labelled(as_table(X), y)
    return CrossValidator(data, make_folds(data, 5, 0), 0)


@pytest.fixture(scope="module")
def validator():
    return validator_of(*mixed_frame())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "text", [*RANKERS, "drop_missing > pca > knn", "threshold(lda, at=0.2)", "vote(lda, cfs > knn)"]
)
def test_a_trial_with_shared_steps_equals_a_fit_from_scratch(validator, text):
    rows, test = validator.folds[0]
    expected = train(fw.build(text), validator.data.rows(rows)).probabilities(validator.data.table.rows(test))
    np.testing.assert_allclose(validator.trial(0, parse(text)).probabilities, expected, atol=1e-12)


def test_a_test_rows_label_and_neighbours_have_no_say_in_its_scores(validator):
    data, test = validator.data, validator.folds[0][1]
    y, values = data.y.copy(), data.table.values.copy()
    y[test] = 1 - y[test]
    values[test[1:], :6] *= 50
    other = CrossValidator(Labelled(type(data.table)(values, data.table.schema), y, data.classes), validator.folds, 0)
    for recipe in portfolio():
        found, expected = (one.trial(0, recipe).probabilities[0] for one in (other, validator))
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_column_that_is_cut_into_one_interval_is_not_counted():
    assert validator_of(*base_table()).trial(0, parse("mdl > logistic")).columns.tolist() == [2, 4]


def test_a_reducer_is_fitted_once_per_fold(monkeypatch):
    fits, score = [], fw.ReliefF._score
    monkeypatch.setattr(fw.ReliefF, "_score", lambda self, data: fits.append(1) or score(self, data))
    race = Race(validator_of(*mixed_frame()), BALANCED_ACCURACY, Workers(1))
    race.run("", map(parse, ["relieff(k=2) > knn", "relieff(k=2) > lda", "relieff(k=4) > bayes"]))
    assert (len(race.finishers), len(fits)) == (3, 5)


def test_a_failing_recipe_is_reported_and_never_wins(validator):
    race = Race(validator, BALANCED_ACCURACY, Workers(2))
    race.run("", map(parse, ["knn(k=0)", "lda"]))
    assert race.leaders() == [parse("lda")]
    assert "n_neighbors must be" in race.failed[parse("knn(k=0)")]


def test_a_clear_loser_is_dropped_unless_spared():
    X = np.random.default_rng(0).normal(size=(600, 3))
    loser, spared, winner = map(parse, ["forest(depth=1, trees=1500)", "forest(depth=1, trees=1501)", "svm"])
    race = Race(validator_of(X, X[:, 0] * X[:, 1] > 0), BALANCED_ACCURACY, Workers(1))
    race.run("", [loser, spared, winner], [spared])
    assert [len(race.trials[recipe]) for recipe in (loser, spared, winner)] == [2, 5, 5]


def test_a_race_that_is_cut_short_compares_on_the_same_folds(validator):
    clock = Clock()

    def run_out(stage, done, total):
        clock.deadline = 0 if done == 7 else clock.deadline

    race = Race(validator, BALANCED_ACCURACY, Workers(1), clock, run_out)
    race.run("", map(parse, ["lda", "knn", "bayes"]))
    assert (clock.stopped, race.n_folds, len(race.finishers)) == ("budget", 2, 3)
    assert {len(race.out_of_fold([recipe]).probabilities[0]) for recipe in race.finishers} == {48}
