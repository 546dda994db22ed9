"""Picking the winner of a race, and scoring the picking itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featwise.advisor.wishes import Wishes
from featwise.arrays import Array
from featwise.evaluation.bootstrap import Estimate
from featwise.recipes.recipe import Recipe, make_step
from featwise.table.cells import spell
from featwise.trials.race import Race

_VOTERS = 3
VOTE_MARGIN = 1.0
"""By how many standard errors of the difference a vote must beat the best single recipe."""
_THRESHOLDS = (
    0.02,
    0.05,
    0.1,
    0.15,
    0.2,
    0.25,
    0.3,
    0.35,
    0.4,
    0.45,
    0.55,
    0.6,
    0.65,
    0.7,
    0.75,
    0.8,
    0.85,
    0.9,
    0.95,
    0.98,
)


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


def choose(race: Race, entrants: Sequence[Recipe], wishes: Wishes, votes: bool = True) -> Choice:
    """Choose on all the predictions, then choose again on each bootstrap draw and score that on the rows left out."""
    pool = [*entrants, *_with_thresholds(race, entrants, wishes)]
    draws = [race.draws(recipe) for recipe in pool]
    merits = np.array([[*one.drawn, one.merit] for one in draws]).round(9)  # The last column is all the rows.
    picks = _picks(race, pool, merits, wishes)
    left_out = np.array([draws[pick].left_out[b] for b, pick in enumerate(picks[:-1])])
    recipe = single = pool[picks[-1]]
    vote = None
    if votes and wishes.prefer == "accuracy" and wishes.max_features is None and wishes.classifier is None:
        vote, wins = _contest_by_votes(race, pool, merits, left_out)
        recipe = vote if vote and wins else single
    return Choice(recipe, single, vote, race.bootstrap().estimate(left_out), left_out)


def n_columns(race: Race, recipe: Recipe, n_folds: int | None = None) -> float:
    """Return how many input columns a recipe needed, on average over the folds."""
    return float(np.mean([len(trial.columns) for trial in race.trials_of(recipe, n_folds)]))


def core(recipe: Recipe) -> Recipe:
    """Return a recipe without its decision threshold."""
    return recipe.steps[0].nested[0] if recipe.steps[0].key == "threshold" else recipe


def _with_thresholds(race: Race, entrants: Sequence[Recipe], wishes: Wishes) -> list[Recipe]:
    if not wishes.tunes_threshold(race.data.n_classes):
        return []
    label = spell(race.data.classes[1 if wishes.metric.positive is None else wishes.metric.positive])
    steps = (make_step("threshold", {"at": at, "positive": label}, (r,)) for r in entrants for at in _THRESHOLDS)
    return [Recipe((step,)) for step in steps]


def _picks(race: Race, pool: list[Recipe], merits: Array, wishes: Wishes) -> Array:
    """Return the winner under each column of merits: the best, or the smallest or fastest close to it."""
    if wishes.prefer == "accuracy":
        return np.asarray(merits.argmax(axis=0))
    error = race.draws(pool[merits[:, -1].argmax()]).drawn.std()
    sizes = np.array([n_columns(race, core(r)) if wishes.prefer == "small" else race.cost(r) for r in pool])
    close = np.where(merits >= merits.max(axis=0) - error, sizes[:, None], np.inf)
    return np.asarray(np.where(close == close.min(axis=0), merits, -np.inf).argmax(axis=0))


def _contest_by_votes(race: Race, pool: list[Recipe], merits: Array, left_out: Array) -> tuple[Recipe | None, bool]:
    """Let each draw's own leaders vote, updating ``left_out`` where they win. Return the real vote and if it won."""
    kinds = np.array([core(recipe).steps[-1].key for recipe in pool])
    tops = np.array([np.where((kinds == kind)[:, None], merits, -np.inf).argmax(axis=0) for kind in sorted(set(kinds))])
    if len(tops) < _VOTERS:
        return None, False
    order = np.argsort(-np.take_along_axis(merits, tops, axis=0), axis=0, kind="stable")[:_VOTERS]
    teams = np.sort(np.take_along_axis(tops, order, axis=0), axis=0).T

    def vote_of(team: Sequence[int]) -> Recipe:
        return Recipe((make_step("vote", {}, tuple(pool[i] for i in team)),))

    vote, best = vote_of(teams[-1]), merits.max(axis=0)
    margin = 1e-9 + VOTE_MARGIN * (race.draws(vote).drawn - merits[merits[:, -1].argmax(), :-1]).std()
    draws_of = defaultdict(list)
    for b, team in enumerate(teams[:-1].tolist()):
        draws_of[tuple(team)].append(b)
    for members, some in draws_of.items():
        shift = float(np.mean([race.draws(pool[i]).shift for i in members]))
        draws = race.bootstrap().draws(race.judged(vote_of(members)), np.array(some), shift)
        left_out[some] = np.where(draws.drawn > best[some] + margin, draws.left_out, left_out[some])
    return vote, bool(race.draws(vote).merit > best[-1] + margin)
