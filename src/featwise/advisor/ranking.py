"""A table as ``featwise rank`` sees it, once it is screened."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from featwise.screening import Decision, Screening, screen
from featwise.screening.links import first_rows
from featwise.screening.probe import quick_score
from featwise.screening.result import GIVES_GROUPS, IDENTIFIERS, RESTATES_LABEL
from featwise.table import Labelled, Table

_NOT_RANKED = (*IDENTIFIERS, GIVES_GROUPS)
_LEAST_ROWS = 12


@dataclass(frozen=True, eq=False)
class Rankable:
    """The ``data`` to rank, the columns that are ``left_out`` of it with their reasons, and those that may leak.

    ``without_suspects`` holds the latter as ``columns``, and a quick forest's ``score`` without them and ``with`` them.
    """

    data: Labelled
    left_out: dict[str, str]
    suspects: list[str]
    decisions: list[Decision]
    without_suspects: dict[str, Any] | None


def rankable(data: Labelled, keep: Collection[int], groups: int | None, *, independent: bool, whole: bool) -> Rankable:
    """Screen a table. If it is the ``whole`` one, and no sample of a larger, related rows then count once."""
    aside = {} if groups is None else {groups: GIVES_GROUPS}
    if groups is not None:
        data = replace(data, groups=pd.factorize(data.table.take([groups]).dense()[:, 0], use_na_sentinel=False)[0])
    screening = screen(data, keep, aside, independent=independent)
    left_out = {name: reason for name, reason in screening.left_out.items() if reason in _NOT_RANKED}
    restating = [name for name, reason in screening.left_out.items() if reason == RESTATES_LABEL]
    ranked = replace(data, groups=None)
    if left_out:
        schema = data.table.schema
        ranked = ranked.with_table(data.table.take(np.delete(np.arange(schema.width), schema.find(list(left_out)))))
    if whole and (len(screening.rows) < len(data) or screening.data.groups is not None):
        ranked = _one_row_each(replace(ranked.rows(screening.rows), groups=screening.data.groups))
    return Rankable(ranked, left_out, [*restating, *screening.suspects], screening.decisions, _scores(screening))


def _one_row_each(data: Labelled) -> Labelled:
    """Merge the rows of each group and class: the mean of each number, and the first row's categories."""
    if data.groups is None:
        return data
    y = data.y if data.n_classes else np.zeros(len(data), np.intp)
    keys = pd.factorize(data.groups * (int(y.max()) + 1) + y)[0]
    if keys.max() + 1 < _LEAST_ROWS:  # So few means say less about a feature than its rows do.
        return replace(data, groups=None)
    merged = replace(data.rows(first_rows(data.groups, y)), groups=None)
    if data.table.is_sparse:
        return merged
    means = pd.DataFrame(data.table.values, copy=False).groupby(keys).mean().to_numpy()
    return merged.with_table(Table(np.where(data.table.schema.nominal, merged.table.values, means), data.table.schema))


def _scores(screening: Screening) -> dict[str, Any] | None:
    grouped = screening.grouped()
    if (lesser := screening.without_suspects(grouped)) is None:
        return None
    return {"columns": screening.doubtful, "score": quick_score(lesser), "with": quick_score(grouped)}
