"""Picking the winner of a race, and scoring the picking itself."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featwise.advisor.closeness import Closeness
from featwise.advisor.wishes import Wishes
from featwise.arrays import Array
from featwise.cells.spelling import spell
from featwise.evaluation.bootstrap import Estimate
from featwise.methods.classify.combine import mean_of
from featwise.recipes.recipe import Recipe, make_step
from featwise.trials.race import Race
from featwise.trials.trial import changes_of

VOTE_MARGIN = 1.0
"""By how many standard errors of the difference a vote must beat the best single recipe."""
_LEAST_GAIN = 0.005
"""However sure its lead, a vote that gains less than this in score is not worth its size."""
_BRIER_WEIGHT = 4.0
_TUNED_MARGIN = 0.5
"""A recipe that was made from the race's own results has had more luck. It must lead by this ÷ √rows in Brier score."""
_COUNTING = ("balanced_accuracy", "accuracy", "f1", "mcc")
"""These metrics count right answers, so a candidate's merit is its score less its weighted Brier score."""
_THRESHOLDS = (0.02, *(step / 20 for step in range(1, 20) if step != 10), 0.98)


@dataclass(frozen=True, eq=False)
class Choice:
    """The ``recipe`` that won, with the estimate of this way of choosing, and the ``single`` best without a vote.

    ``left_out`` holds, for each draw, the score of what was chosen on that draw's rows.
    """

    recipe: Recipe
    single: Recipe
    vote: Recipe | None
    estimate: Estimate
    left_out: Array


class _Rival(NamedTuple):
    """On each draw: the score and merit of that draw's best single recipe, and the merit of the best on all rows."""

    scores: Array
    merits: Array
    winners_merits: Array


def choose(
    race: Race, entrants: Sequence[Recipe], wishes: Wishes, tuned: Collection[Recipe] = (), votes: bool = True
) -> Choice:
    """Choose on all the predictions, then choose again on each bootstrap draw and score that on the rows left out."""
    pool = [variant for recipe in entrants for variant in _variants(race, recipe, wishes)]
    merits = scored = _merits(race, pool)
    closeness = None
    if wishes.prefer == "accuracy":
        closeness = Closeness(race, entrants, wishes.evens_classes(race.data.n_classes))
        merits = scored - _brier_weight(race) * closeness.alone.repeat(len(pool) // len(entrants), axis=0)
        margin = _brier_weight(race) * _TUNED_MARGIN / np.sqrt(race.bootstrap().sample_size)
        picks = (merits - np.array([[margin * (core(r) in tuned)] for r in pool])).round(6).argmax(axis=0)
    else:
        picks = _least_of_the_close(race, pool, merits, wishes)
    left_out = np.array([race.draws(pool[pick]).left_out[b] for b, pick in enumerate(picks[:-1])])
    recipe = single = pool[picks[-1]]
    vote = None
    if closeness and votes and wishes.max_features is None and wishes.classifier is None:
        each = picks, np.arange(len(picks))
        vote, wins = _contest_by_votes(
            race, closeness, wishes, _Rival(scored[each], merits[each], merits[picks[-1]]), left_out
        )
        recipe = vote if vote and wins else single
    return Choice(recipe, single, vote, race.bootstrap().estimate(left_out), left_out)


def n_columns(race: Race, recipe: Recipe, n_folds: int | None = None) -> float:
    """Return how many input columns a recipe needed, on average over the folds."""
    return float(np.mean([len(trial.columns) for trial in race.trials_of(recipe, n_folds)]))


def core(recipe: Recipe) -> Recipe:
    """Return a recipe without its decision threshold."""
    return recipe.steps[0].nested[0] if recipe.steps[0].key == "threshold" else recipe


def _brier_weight(race: Race) -> float:
    return _BRIER_WEIGHT if race.metric.name in _COUNTING else 0.0


def _merits(race: Race, recipes: Sequence[Recipe]) -> Array:
    """Return the signed scores, as recipes × draws. The last column is that of all the rows."""
    return np.array([np.append(draws.drawn, draws.merit) for draws in map(race.draws, recipes)]).round(9)


def _variants(race: Race, recipe: Recipe, wishes: Wishes) -> list[Recipe]:
    """Return a recipe and, where the metric has no natural decision threshold, the recipe at each of several."""
    if not wishes.tunes_threshold(race.data.n_classes):
        return [recipe]
    label = spell(race.data.classes[1 if wishes.metric.positive is None else wishes.metric.positive])
    return [
        recipe,
        *(Recipe((make_step("threshold", {"at": at, "positive": label}, (recipe,)),)) for at in _THRESHOLDS),
    ]


def _least_of_the_close(race: Race, pool: list[Recipe], merits: Array, wishes: Wishes) -> Array:
    """Return, under each column of merits, the smallest or fastest recipe within a standard error of the best."""
    error = race.estimate(pool[merits[:, -1].argmax()]).standard_error
    sizes = np.array([n_columns(race, core(r)) if wishes.prefer == "small" else race.cost(r) for r in pool])
    close = np.where(merits >= merits.max(axis=0) - error, sizes[:, None], np.inf)
    return np.asarray(np.where(close == close.min(axis=0), merits, -np.inf).argmax(axis=0))


def _contest_by_votes(
    race: Race, closeness: Closeness, wishes: Wishes, rival: _Rival, left_out: Array
) -> tuple[Recipe | None, bool]:
    """Let each draw's own team vote, updating ``left_out`` where it wins. Return the real vote and whether it won.

    A vote must be clearly ahead in merit, and also ahead in the score itself.
    """
    teams, briers = closeness.teams()
    if len(teams[-1]) < 2:
        return None, False
    variants = _variants(race, closeness.vote(teams[-1]), wishes)
    own = _merits(race, variants)
    picks, weight = own.argmax(axis=0).tolist(), _brier_weight(race)
    gains = own[picks[-1]] - weight * closeness.together(teams[-1]) - rival.winners_merits
    margin = 1e-6 + VOTE_MARGIN * gains[:-1].std()
    calibration = [race.calibration(variants[0])] if race.metric.name == "log_loss" else []
    draws_of = defaultdict(list)
    for b, team in enumerate(teams[:-1]):
        draws_of[team, picks[b]].append(b)
    for (team, pick), some in draws_of.items():
        scores = closeness.scores[list(team)].mean(axis=0)
        if pick or calibration:
            scores = mean_of([scores], calibration or changes_of(variants[pick].steps[0], race.data))
        draws = race.bootstrap().draws(scores, np.array(some), race.draws(variants[pick]).shift)
        wins = (draws.drawn - weight * briers[some] > rival.merits[some] + margin) & (
            draws.drawn > rival.scores[some] + _LEAST_GAIN
        )
        left_out[some] = np.where(wins, draws.left_out, left_out[some])
    return variants[picks[-1]], bool(gains[-1] > margin and own[picks[-1], -1] > rival.scores[-1] + _LEAST_GAIN)
