"""The score of each group, where there are too few for their mean to say it all."""

from dataclasses import replace

import numpy as np
import pandas as pd

from featwise.advisor.outcome import Outcome
from featwise.advisor.problem import Problem
from featwise.advisor.results import GroupScore
from featwise.cells.spelling import spell

FEW_GROUPS = 10


def group_scores(problem: Problem, outcome: Outcome) -> list[GroupScore]:
    names, race = problem.group_names, outcome.race
    if names is None or problem.data.groups is None or race.data.groups is None or problem.splitting.given is not None:
        return []
    if len(pd.unique(names)) > FEW_GROUPS:
        return []
    tested, scores = race.bootstrap(), outcome.choice.judged
    rows, found = race.rows(), []
    for group in np.unique(race.data.groups[rows]):
        own, members = race.data.groups[rows] == group, problem.data.groups == group
        score = float(replace(race.metric, floor=None)(tested.y[own], scores[own], tested.weights[own]))
        name = " and ".join(map(spell, pd.unique(names[members]).tolist()))  # Copies may join two groups.
        found.append(GroupScore(name, int(members.sum()), score if np.isfinite(score) else None))
    return found
