"""Columns that give the label away: by their values, by being filled in, or two together."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.stats import entropy

from featwise.arrays import Array
from featwise.errors import listed
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.evaluation.sampling import fewer_rows
from featwise.evaluation.splits import out_of_fold
from featwise.evaluation.task import make_folds
from featwise.methods.learn.trees import Tree
from featwise.methods.score.information import InfoGain
from featwise.screening import probe
from featwise.screening.pair_leaks import deciding_pair
from featwise.screening.result import Decision
from featwise.table import Labelled

_DECIDES = ((0.7, 0.97), (0.9, 0.95))
"""A column decides the label if it passes either pair: its share of the class entropy, and its score out of fold."""
_MOST_SUSPECTS = 20
_MOST_LEVELS = 100
_MOST_COLUMNS = 2000
_STRAY_SHARE = 0.02
_MOSTLY = 0.82
_BY_CHANCE = 1e-6


@dataclass(frozen=True)
class Leaks:
    """The columns that are ``restating`` the label, and the other ``suspects`` by name, each with its stand-ins."""

    restating: list[int]
    suspects: dict[str, list[str]]
    decisions: list[Decision]


def find_leaks(data: Labelled, columns: Array, keep: Collection[int]) -> Leaks:
    """Look among ``columns``. One in ``keep`` may be a suspect, but is not left out."""
    names = data.table.schema.names
    sample = fewer_rows(data, probe.SAMPLE_ROWS, seed=0)
    deciding = _deciding_columns(sample, columns)
    restating = [j for j in deciding if j not in keep and _restates_label(data, j)]
    restating = restating if len(restating) < len(columns) else []
    deciding = [j for j in deciding if j not in restating]
    columns = np.setdiff1d(columns, restating, assume_unique=True)
    stand_ins = {j: _stand_ins(sample, j, columns) for j in deciding}
    suspects = {names[j]: [names[other] for other in others] for j, others in stand_ins.items()}
    rest = np.setdiff1d(columns, [*deciding, *chain.from_iterable(stand_ins.values())], assume_unique=True)
    filled = _filled_by_class(sample, rest)
    pair = deciding_pair(sample, np.setdiff1d(rest, filled, assume_unique=True))
    decisions = []
    if restating:
        found = [names[j] for j in restating]
        sentence = f"Left out as a possible leak, since it restates the label: {listed(found)}"
        decisions.append(Decision.of("leak", found, sentence, "--keep"))
    each = "each of " if len(deciding) > 1 else ""
    verb = "are" if len(filled) > 1 else "is"
    causes = [
        (deciding, f"the label nearly follows from {each}{{}} alone"),
        (filled, f"{{}} {verb} filled in, or left empty, for some classes only"),
    ]
    if pair:
        causes.append((list(pair[:2]), f"the label nearly follows from the {pair[2]} of {{}}"))
    for positions, cause in causes:
        if found := [names[j] for j in positions]:
            suspects |= {name: [] for name in found if name not in suspects}
            reason = cause.format(" and ".join(found) if len(found) == 2 else listed(found))
            sentence = f"Possible leak: {reason}. Ignore any column that is not known when a prediction is needed"
            decisions.append(Decision.of("leak", found, sentence, "--ignore"))
    return Leaks(restating, suspects, decisions)


def _deciding_columns(data: Labelled, columns: Array) -> list[int]:
    """Return those of ``columns`` that nearly decide the label alone, the strongest first."""
    bits = entropy(data.class_counts, base=2)
    if len(data) * bits < np.log2(len(columns)) + 20 or (data.groups is not None and np.ptp(data.groups) == 0):
        return []  # With so few rows, one of so many columns may match by luck.
    if len(columns) > _MOST_COLUMNS:
        columns = probe.strongest_columns(data, columns, _MOST_COLUMNS)
    gains = InfoGain().learn(data.with_table(data.table.take(columns))).scores_ / bits
    strongest = np.argsort(-gains, kind="stable")[:_MOST_SUSPECTS]
    needed = {int(columns[i]): [score for share, score in _DECIDES if gains[i] > share] for i in strongest}
    return [j for j, scores in needed.items() if scores and _score_alone(data, j) >= min(scores)]


def _filled_by_class(data: Labelled, columns: Array) -> list[int]:
    """Return the columns that some classes often have a value in, or often lack one in, and the others next to never.

    With few classes, an amount of 0 and the commonest category, such as "not cancelled", count as not filled in.
    """
    if data.table.is_sparse or not len(columns):
        return []
    values, nominal = data.table.values, data.table.schema.nominal
    members = (data.y == np.flatnonzero(data.class_counts)[:, None]).astype(np.float32)
    gaps, found = np.isnan(values), np.zeros(len(nominal), bool)
    if data.table.has_missing:
        found = _is_confined(~gaps, members, 0.15) | _is_confined(gaps, members, 0.5)
        shares = members @ gaps / members.sum(axis=1, keepdims=True)
        found |= (np.ptp(shares, axis=0) >= _MOSTLY) & (members.sum(axis=1).min() >= 15)
    if data.n_classes <= 3:
        for k in np.flatnonzero(_is_confined(~gaps & (values != 0), members, 0.3) & ~nominal):
            found[k] |= len(np.unique(values[:, k])) > 10
        for k in np.flatnonzero(data.table.schema.levels >= 4):
            usual = np.bincount(values[~gaps[:, k], k].astype(np.intp), minlength=1).argmax()
            found[k] |= _is_confined((~gaps[:, k] & (values[:, k] != usual))[:, None], members, 0.5)[0]
    return list(columns[found[columns]].tolist())


def _is_confined(marked: Array, members: Array, least: float) -> Array:
    """Tell the columns whose marked cells cover ``least`` of some class, and avoid classes with many rows."""
    sizes = members.sum(axis=1, keepdims=True)
    counts = members @ marked.astype(np.float32)
    highest = (counts / sizes).max(axis=0)
    avoided = counts / sizes <= _STRAY_SHARE * highest
    share = (sizes * avoided).sum(axis=0) / sizes.sum()
    inside = (counts * ~avoided).sum(axis=0)
    # The chance that so many marked rows all fall into the other classes.
    chance = inside * np.log(np.maximum(1 - share, 1e-9))
    return np.asarray((highest >= least) & (share >= 0.25) & (chance < np.log(_BY_CHANCE / marked.shape[1])))


def _restates_label(data: Labelled, column: int) -> bool:
    """Tell whether a column has one value per class and one class per value."""
    codes = _codes(data, column)
    return bool(codes.max() + 1 == data.n_classes == len(np.unique(codes * data.n_classes + data.y)))


def _stand_ins(sample: Labelled, suspect: int, columns: Array) -> list[int]:
    """Return the other ``columns`` that follow from the suspect, as its indicators do, or from which it follows."""
    own = _codes(sample, suspect)
    if own.max() >= _MOST_LEVELS or len(columns) > _MOST_COLUMNS:
        return []
    found = []
    for j in columns[columns != suspect].tolist():
        other = _codes(sample, j)
        alone = _entropy(own), _entropy(other)
        shared = sum(alone) - _entropy(own * (other.max() + 1) + other)
        if other.max() < min(_MOST_LEVELS, len(other) / 10) and shared > 0.95 * min(alone) > 0.01:
            found.append(j)
    return found


def _score_alone(data: Labelled, column: int) -> float:
    alone = data.with_table(data.table.take([column]))
    scores = out_of_fold(lambda train, test: Tree(min_leaf=2).learn(train).scores(test), alone, make_folds(alone, 3, 0))
    return BALANCED_ACCURACY(data.y, scores)


def _codes(data: Labelled, column: int) -> Array:
    return np.unique(data.table.take([column]).dense().ravel(), return_inverse=True)[1]


def _entropy(codes: Array) -> float:
    return float(entropy(np.unique(codes, return_counts=True)[1]))
