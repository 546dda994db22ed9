"""How close the candidates' probabilities come to the labels, alone and in teams, on each bootstrap draw.

A count of right answers is noisy, since a near miss and a wild one count alike. The Brier score, the mean squared
distance between probabilities and labels, tells candidates apart on fewer rows.
"""

from collections.abc import Sequence

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.calibration import fit_power
from featwise.kernels.threads import single_threaded
from featwise.methods.learn.combine import SCORE_FLOOR
from featwise.operations.scores import softmax
from featwise.recipes.recipe import Recipe, make_step
from featwise.trials.race import Race

_MOST_VOTERS = 4


class BrierScores:
    """The ``recipes``' scores, each raised to the power that suits it. With ``even`` every class counts alike.

    Results have one entry for each draw and, last, one for all the predictions.
    """

    def __init__(self, race: Race, recipes: Sequence[Recipe], even: bool) -> None:
        bootstrap, self.recipes = race.bootstrap(), recipes
        y, n = bootstrap.y, len(recipes)
        strata = y if even else np.zeros_like(y)
        weights = bootstrap.weights / np.maximum(np.bincount(strata, bootstrap.weights), 1e-300)[strata]
        self.powers, self.scores = [], np.empty((n, len(y), race.data.n_classes), np.float32)
        with single_threaded():
            for i, recipe in enumerate(recipes):
                logs = np.log(race.scores(recipe) + SCORE_FLOOR)
                self.powers.append(fit_power(y, logs, weights))
                self.scores[i] = softmax(self.powers[-1] * logs)
            errors = self.scores.transpose(1, 0, 2) - (y[:, None, None] == np.arange(race.data.n_classes))
            # A team's Brier score is the mean of these products over its pairs of members.
            products = (errors @ errors.transpose(0, 2, 1)).reshape(len(y), n * n)
            self._products = bootstrap.means(products, strata).reshape(-1, n, n)

    @property
    def alone(self) -> Array:
        """The Brier scores, as recipes × draws."""
        return np.asarray(np.einsum("bii->ib", self._products))

    def together(self, team: Sequence[int]) -> Array:
        """Return the Brier scores of a team's mean probabilities."""
        return np.asarray(self._products[:, team][:, :, team].mean(axis=(1, 2)))

    def teams(self) -> tuple[list[tuple[int, ...]], Array]:
        """Return each draw's team and its Brier score. The best recipe starts it, and the next joins while it helps."""
        draws, alone = np.arange(len(self._products)), self.alone.T
        members, shared = np.zeros(alone.shape, bool), np.zeros(alone.shape)
        total, best, growing = np.zeros(len(draws)), np.full(len(draws), np.inf), np.ones(len(draws), bool)
        for size in range(1, _MOST_VOTERS + 1):
            totals = np.where(members, np.inf, total[:, None] + 2 * shared + alone)
            picks = totals.round(6).argmin(axis=1)
            total = totals[draws, picks]
            growing &= total / size**2 < best - 1e-6
            best = np.where(growing, total / size**2, best)
            members[draws[growing], picks[growing]] = True
            shared += self._products[draws, picks]
        return [tuple(np.flatnonzero(team).tolist()) for team in members], best

    def vote(self, team: Sequence[int]) -> Recipe:
        powers, members = [self.powers[i] for i in team], tuple(self.recipes[i] for i in team)
        return Recipe((make_step("vote", {"powers": powers}, members),))
