import numpy as np
import pytest

import featwise as fw
from featwise.advisor.selection import best_by, blending, choose
from featwise.evaluation.metrics import get_metric
from featwise.evaluation.out_of_fold import OutOfFold
from featwise.evaluation.task import make_folds
from featwise.operations.scores import softmax
from featwise.table import as_table, labelled
from featwise.trials.cross_validation import CrossValidator, Trial
from featwise.trials.race import Race
from featwise.trials.workers import Workers

N = 600
Y = (np.arange(N) % 3 == 0).astype(int)


def race_of(margins, metric="balanced_accuracy"):
    """Return a finished race in which the i-th recipe gave the i-th log odds."""
    data = labelled(as_table(np.zeros((N, 1))), Y)
    race = Race(CrossValidator(data, make_folds(data, 3, 0), 0), get_metric(metric, data, 1), Workers(1))
    for i, margin in enumerate(margins):
        own = softmax(np.c_[np.zeros(N), margin - np.log(2)])
        race.trials[fw.Recipe.parse(f"knn(k={i + 10})")] = [Trial(own[test]) for _, test in race.validator.folds]
    return race


def noisy(count, signal, seed=0):
    return signal * (2 * Y - 1) + np.random.default_rng(seed).normal(size=(count, N))


def blend_of(race):
    return choose(race, race.finishers, blending(np.ones(len(race.finishers))))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "auc", "f1", "log_loss"])
def test_a_blend_wins_where_its_members_err_apart(metric):
    choice = blend_of(race := race_of(noisy(4, 0.5), metric))
    single = choose(race, race.finishers, best_by(OutOfFold.merits))
    assert choice.weights == pytest.approx([0.25] * 4, abs=0.06)
    assert race.metric.sign * (choice.estimate.score - single.estimate.score) > 0.08


def test_the_choice_among_coin_tossers_scores_chance():
    races = [race_of(noisy(30, 0, seed)) for seed in range(8)]
    assert np.mean([max(race.estimate(recipe).score for recipe in race.finishers) for race in races]) > 0.53
    assert np.mean([blend_of(race).estimate.score for race in races]) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1"])
def test_a_parts_labels_have_no_say_in_its_predictions(metric, monkeypatch):
    race = race_of(noisy(6, 0.3), metric)
    parts = [part for _, part in race.nested(race.finishers)]
    before, rows = blend_of(race), race.rows()
    # The parts are dealt by class, so they are held as they were while the first one's labels are shuffled.
    pairs = [(np.setdiff1d(np.arange(N), part), part) for part in parts]
    monkeypatch.setattr("featwise.trials.race.stratified_folds", lambda *_: pairs)
    race.data.y[rows[parts[0]]] = np.random.default_rng(0).permutation(race.data.y[rows[parts[0]]])
    after = blend_of(race)
    np.testing.assert_array_equal(after.probabilities[parts[0]], before.probabilities[parts[0]])
    np.testing.assert_array_equal(after.predicted[parts[0]], before.predicted[parts[0]])
    assert np.abs(after.probabilities[parts[1]] - before.probabilities[parts[1]]).max() > 0.01


def test_with_inner_folds_a_folds_labels_do_not_even_reach_the_models_that_choose_for_it():
    X, y = noisy(3, 0.6).T[:90], Y[:90]
    recipes = [fw.Recipe.parse(text) for text in ("lda", "knn", "bayes")]
    folds = make_folds(labelled(as_table(X), y), 3, 0)

    def probabilities(y):
        data = labelled(as_table(X), y)
        race = Race(CrossValidator(data, folds, 0), get_metric("f1", data, 1), Workers(1))
        race.run("", recipes)
        race.run_inner("", recipes)
        return blend_of(race).probabilities

    shuffled, first = y.copy(), folds[0][1]
    shuffled[first] = np.random.default_rng(0).permutation(y[first])
    before, after = probabilities(y), probabilities(shuffled)
    np.testing.assert_array_equal(after[: len(first)], before[: len(first)])
    assert np.abs(after - before).max() > 0.01


def test_a_vote_with_powers_is_saved_as_it_predicts():
    data = labelled(as_table(noisy(2, 0.5).T), Y)
    vote = fw.build("vote(lda, knn, powers=[2, 0.3])")[-1].learn(data)
    parts = [(m.scores(data.table) + 1e-4) ** power for m, power in zip(vote.estimators_, (2, 0.3), strict=True)]
    expected = np.mean([part / part.sum(axis=1, keepdims=True) for part in parts], axis=0)
    np.testing.assert_allclose(vote.scores(data.table), expected)
    np.testing.assert_allclose(vote.export().apply(data.table).values, expected)
    with pytest.raises(fw.InputError, match="one number for each"):
        fw.build("vote(lda, knn, powers=[2])")[-1].learn(data)
