import numpy as np
import pytest

import featwise as fw
from featwise.advisor.brier import BrierScores
from featwise.advisor.requirements import Requirements
from featwise.advisor.selection import choose
from featwise.evaluation.calibration import fit_power
from featwise.evaluation.metrics import get_metric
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
        scores = softmax(np.c_[np.zeros(N), margin])
        race.trials[fw.Recipe.parse(f"knn(k={i + 10})")] = [Trial(scores[test]) for _, test in race.validator.folds]
    return race


def noisy(count, signal, seed=0):
    return signal * (2 * Y - 1) + np.random.default_rng(seed).normal(size=(count, N))


def chosen(race):
    return choose(race, race.finishers, Requirements(race.metric))


def test_the_power_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(5000, 3))
    y = (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)
    assert fit_power(y, 4 * logs, np.ones(5000)) == pytest.approx(0.25, abs=0.02)


def test_a_teams_brier_score_is_that_of_its_vote():
    race = race_of(noisy(5, 0.5) * np.array([[0.2], [1], [5], [1], [1]]))
    briers_of = BrierScores(race, race.finishers, even=True)
    teams, briers = briers_of.teams()
    y = race.bootstrap().y
    errors = ((race.scores(briers_of.vote(teams[-1])) - np.eye(2)[y]) ** 2).sum(axis=1)
    expected = np.mean([errors[y == c].mean() for c in (0, 1)])
    assert (briers[-1], briers_of.together(teams[-1])[-1]) == pytest.approx((expected, expected), abs=1e-5)
    assert expected < briers_of.alone[:, -1].min()


@pytest.mark.parametrize("metric", ["balanced_accuracy", "auc", "f1", "log_loss"])
def test_a_vote_wins_where_its_members_err_apart(metric):
    choice = chosen(race := race_of(noisy(4, 0.5), metric))
    assert choice.recipe == choice.vote
    assert race.metric.sign * (choice.estimate.score - race.estimate(choice.single).score) > 0.04


def test_a_vote_of_near_copies_does_not_win():
    choice = chosen(race_of(noisy(1, 0.5) + 0.05 * noisy(4, 0, seed=1)))
    assert choice.recipe == choice.single


def test_a_tuned_recipe_needs_a_clear_lead():
    for lead, wins in ((0.02, False), (0.5, True)):
        race = race_of(noisy(1, 0.5) + np.outer([0, lead], 2 * Y - 1))
        tuned = race.finishers[1]
        assert chosen(race).single == tuned
        assert (choose(race, race.finishers, Requirements(race.metric), [tuned]).single == tuned) == wins


def test_the_choice_of_a_vote_is_allowed_for():
    choices = [chosen(race_of(noisy(30, 0, seed))) for seed in range(8)]
    assert np.mean([choice.estimate.score for choice in choices]) == pytest.approx(0.5, abs=0.012)


def test_a_vote_with_powers_is_saved_as_it_predicts():
    data = labelled(as_table(noisy(2, 0.5).T), Y)
    vote = fw.build("vote(lda, knn, powers=[2, 0.3])")[-1].learn(data)
    parts = [(m.scores(data.table) + 1e-4) ** power for m, power in zip(vote.estimators_, (2, 0.3), strict=True)]
    expected = np.mean([part / part.sum(axis=1, keepdims=True) for part in parts], axis=0)
    np.testing.assert_allclose(vote.scores(data.table), expected)
    np.testing.assert_allclose(vote.export().apply(data.table).values, expected)
    with pytest.raises(fw.InputError, match="one number for each"):
        fw.build("vote(lda, knn, powers=[2])")[-1].learn(data)
