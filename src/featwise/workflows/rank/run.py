"""Ranking a table's features: the work behind ``featwise rank``."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featwise.advisor.settings import Column, Columns
from featwise.arrays import Array
from featwise.atomic import located
from featwise.errors import InputError, warn
from featwise.evaluation.task import task_of
from featwise.methods.base import check_number
from featwise.partitions.parts import Runner
from featwise.partitions.sampling import describe
from featwise.recipes.recipe import Recipe
from featwise.screening import Screening, screen
from featwise.screening.links import first_rows
from featwise.screening.probe import quick_score
from featwise.screening.result import GIVES_GROUPS, IDENTIFIERS, RESTATES_LABEL
from featwise.table import Labelled, Table, labelled
from featwise.workflows.arguments import dataset_of
from featwise.workflows.rank.result import Ranking
from featwise.workflows.rank.scores import default_method, score_features
from featwise.workflows.rank.shares import class_shares

_NOT_RANKED = (*IDENTIFIERS, GIVES_GROUPS)
_LEAST_ROWS = 12


def rank(
    X: object,
    y: ArrayLike,
    method: str | Recipe | list[str | Recipe] | tuple[str | Recipe, ...] = (),
    *,
    top: int | None = None,
    detail: Columns | None = None,
    resamples: int = 0,
    keep: Columns | None = None,
    ignore: Columns | None = None,
    groups: Column | None = None,
    independent: bool = False,
    sample_weight: ArrayLike | None = None,
    categorical_features: Columns | None = "from_dtype",
    n_jobs: int | None = None,
    random_state: int = 0,
) -> Ranking:
    """Rank a table's features, by one method or several side by side. The default method suits the table.

    Identifiers are left out, and related rows count once. The parameters are the flags of ``featwise rank``, with
    columns given as names or as positions from 0.

    >>> from sklearn.datasets import load_iris
    >>> from featwise import rank
    >>> rank(*load_iris(return_X_y=True, as_frame=True), "anova(k=2)").selected()
    ['petal length (cm)', 'petal width (cm)']
    """
    check_number("top", 0 if top is None else top, 0, whole=True)
    check_number("resamples", resamples, 0, whole=True)
    if y is None:
        raise InputError("A ranking needs the rows' labels, but y is None.")
    if groups is not None and np.ndim(groups):
        raise InputError("groups takes the name or position of the column that holds them.")
    recipes = [Recipe.parse(text) for text in (method if isinstance(method, list | tuple) else [method])]
    dataset = dataset_of(X, y, categorical_features)
    parts = getattr(dataset, "partitioned", None)  # A folder that does not fit in memory is screened by its sample.
    whole = parts.sample if parts else labelled(dataset.table, y, sample_weight, continuous=True)
    parts = None if parts is None or parts.in_memory else parts
    schema = whole.table.schema
    details = [class_shares(whole, j) for j in schema.find(detail).tolist()]
    ignored = schema.find(ignore).tolist()
    if both := sorted({*ignored} & {*schema.find(keep).tolist()}):
        raise InputError(f"The column {schema.names[both[0]]!r} is both kept and ignored. Choose one.")
    aside = dict.fromkeys(ignored, "ignored")
    if groups is not None:
        column = schema.find([groups])
        aside[int(column[0])] = GIVES_GROUPS
        whole = replace(whole, groups=pd.factorize(whole.table.take(column).dense()[:, 0], use_na_sentinel=False)[0])
    screening = screen(whole, schema.find(keep).tolist(), aside, independent=independent)
    left_out = {name: reason for name, reason in screening.left_out.items() if reason in _NOT_RANKED}
    restating = [name for name, reason in screening.left_out.items() if reason == RESTATES_LABEL]

    data = replace(whole, groups=None)
    if unranked := [*ignored, *schema.find(list(left_out))]:
        data = data.with_table(data.table.take(np.delete(np.arange(schema.width), unranked)))
    if parts is not None:
        parts = replace(parts, sample=data)
    elif len(screening.rows) < len(data) or screening.data.groups is not None:
        data = _one_row_each(data.rows(screening.rows), screening.data.groups)
    if not recipes:
        text, reason = default_method(data, in_parts=parts is not None)
        warn(f"Ranked by {text}: {reason} (--method).")
        recipes = [Recipe.parse(text)]
    methods = score_features(data, recipes, parts, resamples, random_state, n_jobs)
    if parts is not None and (details or resamples):
        warn(f"--detail and --resamples use {describe(parts)}.")
    return Ranking(
        names=data.table.schema.names,
        methods=methods,
        top=top,
        target=dataset.y.name,
        rows=len(data) if parts is None else parts.rows,
        merged_rows=len(whole) - len(data),
        ignored=(*dataset.ignored, *(schema.names[j] for j in ignored)),
        left_out=left_out,
        suspects=[*restating, *screening.suspects],
        details=details,
        screening=screening.decisions,
        without_suspects=_without_suspects(screening),
    )


def _one_row_each(data: Labelled, groups: Array | None) -> Labelled:
    """Merge the rows of each group and class: the mean of each number, and the first row's categories."""
    if groups is None:
        return data
    y = task_of(data).strata(data.y)
    keys = pd.factorize(groups * (int(y.max()) + 1) + y)[0]
    if keys.max() + 1 < _LEAST_ROWS:  # So few means say less about a feature than its rows do.
        return data
    merged = data.rows(first_rows(groups, y))
    if data.table.is_sparse:
        return merged
    means = pd.DataFrame(data.table.values, copy=False).groupby(keys).mean().to_numpy()
    return merged.with_table(Table(np.where(data.table.schema.nominal, merged.table.values, means), data.table.schema))


def _without_suspects(screening: Screening) -> dict[str, Any] | None:
    grouped = screening.grouped()
    if (lesser := screening.without_suspects(grouped)) is None:
        return None
    return {"columns": screening.doubtful, "score": quick_score(lesser), "with": quick_score(grouped)}


@contextmanager
def folder_runner(file: str, scheduler: str | None, jobs: int | None) -> Iterator[Runner | None]:
    """Yield what reads a folder's files: this process's threads, or a Dask cluster."""
    if not located(file).is_dir():
        if scheduler is not None:
            warn("--scheduler serves a folder of Parquet files. One file is ranked here.")
        yield None
    elif scheduler is None:
        from featwise.files.folder import in_threads

        yield partial(in_threads, n_jobs=jobs)
    else:
        from featwise.partitions.dask_frames import on_dask
        from featwise.trials.cluster import connected

        with connected(scheduler) as cluster:
            from distributed import KilledWorker

            try:
                yield partial(on_dask, scheduler=cluster.get)
            except KilledWorker as error:
                raise InputError("A file ended every worker that read it. Give the workers more memory.") from error
