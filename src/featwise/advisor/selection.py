"""Picking the winner of a race, and scoring the picking itself."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featwise.advisor.brier import BrierScores
from featwise.advisor.requirements import Requirements
from featwise.arrays import Array
from featwise.cells.spelling import spell
from featwise.evaluation.bootstrap import Estimate
from featwise.methods.learn.combine import mean_of
from featwise.recipes.recipe import Recipe, make_step
from featwise.trials.cross_validation import adjustments_of
from featwise.trials.race import Race

VOTE_MARGIN = 1.0
"""By how many standard errors of the difference a vote must beat the best single recipe."""
_LEAST_GAIN = 0.005
"""However sure its lead, a vote that gains less than this in score is not worth its size."""
_BRIER_WEIGHT = 4.0
_TUNED_MARGIN = 0.5
"""A recipe that was made from the race's own results has had more luck. It must lead by this ÷ √rows in Brier score."""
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
    race: Race,
    entrants: Sequence[Recipe],
    requirements: Requirements,
    tuned: Collection[Recipe] = (),
    votes: bool = True,
) -> Choice:
    """Choose on all the predictions, then choose again on each bootstrap draw and score that on the rows left out."""
    pool = [variant for recipe in entrants for variant in _variants(race, recipe, requirements)]
    merits = scored = _merits(race, pool)
    brier = None
    if requirements.prefer == "accuracy":
        brier = BrierScores(race, entrants, requirements.balances_classes)
        merits = scored - _brier_weight(race) * brier.alone.repeat(len(pool) // len(entrants), axis=0)
        margin = _brier_weight(race) * _TUNED_MARGIN / np.sqrt(race.bootstrap().sample_size)
        picks = (merits - np.array([[margin * (r.core in tuned)] for r in pool])).round(6).argmax(axis=0)
    else:
        picks = _least_of_the_close(race, pool, merits, requirements)
    left_out = race.left_out_scores(pool, picks[:-1])
    recipe = single = pool[picks[-1]]
    vote = None
    if brier and votes and requirements.max_features is None and requirements.classifier is None:
        each = picks, np.arange(len(picks))
        vote, wins = _contest_by_votes(
            race, brier, requirements, _Rival(scored[each], merits[each], merits[picks[-1]]), left_out
        )
        recipe = vote if vote and wins else single
    return Choice(recipe, single, vote, race.bootstrap().estimate(left_out), left_out)


def n_columns(race: Race, recipe: Recipe, n_folds: int | None = None) -> float:
    """Return how many input columns a recipe needed, on average over the folds."""
    return float(np.mean([len(trial.columns) for trial in race.trials_of(recipe, n_folds)]))


def _brier_weight(race: Race) -> float:
    """Where the metric counts right answers, a candidate's merit is its score less its weighted Brier score."""
    counts = race.metric.needs == "labels" and race.metric.floor is None and race.metric.is_builtin
    return _BRIER_WEIGHT if counts else 0.0


def _merits(race: Race, recipes: Sequence[Recipe]) -> Array:
    """Return the signed scores, as recipes × draws. The last column is that of all the rows."""
    return np.array([np.append(draws.drawn, draws.merit) for draws in map(race.draws, recipes)]).round(9)


def _variants(race: Race, recipe: Recipe, requirements: Requirements) -> list[Recipe]:
    """Return a recipe and, where the metric has no natural decision threshold, the recipe at each of several."""
    if not requirements.tunes_threshold:
        return [recipe]
    label = spell(race.data.classes[1 if requirements.metric.positive is None else requirements.metric.positive])
    return [
        recipe,
        *(Recipe((make_step("threshold", {"at": at, "positive": label}, (recipe,)),)) for at in _THRESHOLDS),
    ]


def _least_of_the_close(race: Race, pool: list[Recipe], merits: Array, requirements: Requirements) -> Array:
    """Return, under each column of merits, the smallest or fastest recipe within a standard error of the best."""
    error = race.estimate(pool[merits[:, -1].argmax()]).standard_error
    sizes = np.array([n_columns(race, r.core) if requirements.prefer == "small" else race.cost(r) for r in pool])
    close = np.where(merits >= merits.max(axis=0) - error, sizes[:, None], np.inf)
    return np.asarray(np.where(close == close.min(axis=0), merits, -np.inf).argmax(axis=0))


def _contest_by_votes(
    race: Race, brier: BrierScores, requirements: Requirements, rival: _Rival, left_out: Array
) -> tuple[Recipe | None, bool]:
    """Let each draw's own team vote, updating ``left_out`` where it wins. Return the real vote and whether it won.

    A vote must be clearly ahead in merit, and also ahead in the score itself.
    """
    teams, briers = brier.teams()
    if len(teams[-1]) < 2:
        return None, False
    variants = _variants(race, brier.vote(teams[-1]), requirements)
    own = _merits(race, variants)
    picks, weight = own.argmax(axis=0).tolist(), _brier_weight(race)
    gains = own[picks[-1]] - weight * brier.together(teams[-1]) - rival.winners_merits
    margin = 1e-6 + VOTE_MARGIN * gains[:-1].std()
    calibration = [race.calibration(variants[0])] if race.metric.needs == "probabilities" else []
    draws_of = defaultdict(list)
    for b, team in enumerate(teams[:-1]):
        draws_of[team, picks[b]].append(b)
    for (team, pick), some in draws_of.items():
        scores = brier.scores[list(team)].mean(axis=0)
        if pick or calibration:
            scores = mean_of([scores], calibration or adjustments_of(variants[pick], race.data))
        draws = race.bootstrap().draws(scores, np.array(some), race.draws(variants[pick]).shift)
        wins = (draws.drawn - weight * briers[some] > rival.merits[some] + margin) & (
            draws.drawn > rival.scores[some] + _LEAST_GAIN
        )
        left_out[some] = np.where(wins, draws.left_out, left_out[some])
    return variants[picks[-1]], bool(gains[-1] > margin and own[picks[-1], -1] > rival.scores[-1] + _LEAST_GAIN)
