"""Tables in which the past predicts the future clearly worse than shuffled folds suggest."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, rankdata, spearmanr
from scipy.stats.contingency import crosstab

from featwise.arrays import Array
from featwise.evaluation.sampling import sample_rows
from featwise.evaluation.splits import Fold, out_of_fold, time_folds
from featwise.evaluation.task import make_folds
from featwise.screening.probe import forest_scores, strongest_columns
from featwise.screening.result import stretches
from featwise.screening.times import time_columns
from featwise.table import Labelled, Schema, Table

_MOST_DATES = 3
_LEAST_ROWS = 60
_SAMPLE_ROWS = 2500
_OTHER_COLUMNS = 12
_LEAST_LOSS = 0.03
_STANDARD_ERRORS = 2.75
_BY_CHANCE = 1e-4
_LEAST_TREND = 0.35


@dataclass(frozen=True)
class Drift:
    """The ``column`` of dates, each row's time, and whether the date ``helps`` later rows or marks ``cohorts``.

    It does that if the classes have a trend in it and the rows are not in its order, as with a date of joining.
    """

    column: int
    times: Array
    helps: bool
    cohorts: bool


def find_drift(data: Labelled, features: Array, unrelated_rows: Callable[[], Array]) -> Drift | None:
    """Try each column of dates, on rows that are not related in other ways."""
    dates = time_columns(data.table)
    if not dates or len(rows := unrelated_rows()) < _LEAST_ROWS:
        return None
    rows = rows[sample_rows(data.y[rows], _SAMPLE_ROWS, seed=0)[0]]
    sample = replace(data, weights=None, groups=None).rows(rows)
    others = strongest_columns(sample, np.setdiff1d(features, list(dates), assume_unique=True), _OTHER_COLUMNS)
    found = []
    in_runs = {j: _comes_in_runs(sample.y, times[rows]) for j, times in dates.items()}
    for j in sorted(dates, key=lambda j: not in_runs[j])[:_MOST_DATES]:
        times = dates[j]
        if np.quantile(times[rows], 0.7) == times[rows].min():
            continue
        forwards = time_folds(times[rows], 3, 0)
        tested = np.concatenate([test for _, test in forwards])
        if np.sort(np.bincount(sample.y[tested], minlength=2))[-2] < 10:
            continue
        dated = sample.with_table(sample.table.take(others).join(_calendar(times[rows], len(others))))
        # Two folds learn from about as many rows as the forward ones do.
        ahead = _is_correct(dated, forwards, tested)
        shuffled = _is_correct(dated, make_folds(dated, 2, 0), tested)
        errors = 1 if in_runs[j] else _STANDARD_ERRORS
        if (loss := _clear_lead(shuffled, ahead, sample.y[tested], errors)) > 0:
            undated = (
                _is_correct(sample.with_table(sample.table.take(others)), forwards, tested) if len(others) else None
            )
            # Judged within each fold, the date gains nothing from a spell that happens to last into the next.
            folds = np.repeat(np.arange(len(forwards)), [len(test) for _, test in forwards])
            trend = _has_trend(sample.y, times[rows])
            strata = sample.y[tested] + (0 if trend else folds * sample.n_classes)
            helps = undated is None or _clear_lead(ahead, undated, strata, _STANDARD_ERRORS) > 0
            in_order = abs(spearmanr(times[rows], rows).statistic) > 0.5
            found.append((loss, Drift(j, times, helps, trend and not in_order)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _calendar(days: Array, n_others: int) -> Table:
    """Return the day, often enough for random trees to try it, and the parts of it that come round again."""
    parts = [*[days] * (1 + n_others // 3), days % 365.2425, np.floor(days) % 7, days % 1]
    return Table(np.column_stack(parts), Schema(len(parts)))


def _is_correct(data: Labelled, folds: list[Fold], tested: Array) -> Array:
    return np.asarray(out_of_fold(forest_scores, data, folds)[tested].argmax(axis=1) == data.y[tested])


def _comes_in_runs(y: Array, times: Array) -> bool:
    """Tell whether the classes' shares clearly differ between stretches of time. A lesser loss is then believed."""
    for count in (4, max(5, len(y) // 10)):
        table = crosstab(stretches(times, count), y).count
        if min(table.shape) > 1 and chi2_contingency(table).pvalue < _BY_CHANCE:
            return True
    return False


def _has_trend(y: Array, times: Array) -> bool:
    """Tell whether some class is much earlier or later than the rest, and does not just come and go."""
    members, stretch = y == np.flatnonzero(np.bincount(y))[:, None], stretches(times, 30)
    steady = np.corrcoef(rankdata(times), members)[0, 1:] ** 2
    explained = pd.DataFrame(members.T).groupby(stretch).transform("mean").var(ddof=0).to_numpy() / members.var(axis=1)
    return bool(((steady >= _LEAST_TREND**2) & (steady >= 0.35 * explained)).any())


def _clear_lead(one: Array, other: Array, y: Array, errors: float) -> float:
    """Return how much higher the balanced accuracy of ``one`` is on the same rows, or 0 if that is not clear."""
    counts = np.bincount(y)
    gains = [one[y == c].astype(float) - other[y == c] for c in np.flatnonzero(counts >= min(5, counts.max()))]
    lead = float(np.mean([gain.mean() for gain in gains]))
    error = np.sqrt(sum(gain.var() / len(gain) for gain in gains)) / len(gains)
    return lead if lead > max(_LEAST_LOSS, errors * error) else 0.0
