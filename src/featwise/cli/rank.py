"""``featwise rank``."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from featwise.atomic import located
from featwise.cli import rank_view, terminal
from featwise.cli.options import Columns, Independent, Jobs, Json, Seed
from featwise.cli.reading import File, Reading, read_all
from featwise.cli.roles import feature_named, features_named, with_ignored
from featwise.errors import InputError, listed, warn

if TYPE_CHECKING:
    from featwise.partitions.parts import Runner


def rank(
    file: File,
    /,
    *,
    method: Annotated[Columns, Parameter(alias="-m")] = (),
    top: int | None = None,
    detail: Columns = (),
    resamples: int = 0,
    keep: Columns = (),
    groups: str | None = None,
    independent: Independent = False,
    json: Json = False,
    jobs: Jobs = None,
    scheduler: str | None = None,
    seed: Seed = 0,
    reading: Reading | None = None,
) -> None:
    """Rank a table's features, by one method or several side by side.

    A ranker shows each feature's score, and a subset selector whether it keeps the feature. The first method sets the
    order. Identifiers are flagged and listed last, and related rows count once. FILE may be a folder of Parquet files
    that is larger than memory.

    Example: featwise rank churn.csv --target Churn -m infogain -m relieff -m "mrmr(k=5)"

    Parameters
    ----------
    method
        A ranker or selector, written as in a recipe. May be repeated. The default suits the table.
    top
        Number of features to list; 0 is all. The default is 30, or all with --json.
    detail
        Show the class shares for each value of this feature, p(Y|X), against those overall. May be repeated.
    resamples
        Also show how often each feature is chosen on this many random halves of the rows.
    keep
        Rank this column even if it looks like an identifier. May be repeated.
    groups
        Column whose equal values mark rows that belong together. Their means are ranked.
    scheduler
        Address of a Dask scheduler whose workers read a folder's files.
    """
    from featwise.advisor.ranking import rankable
    from featwise.advisor.verdicts import class_shares, default_method, judge, judge_parts
    from featwise.methods.base import check_number
    from featwise.partitions.sampling import describe
    from featwise.table import labelled

    check_number("--top", top or 0, 0)
    check_number("--resamples", resamples, 0)
    with _runner(file, scheduler, jobs) as run:
        dataset = read_all(file, reading or Reading(), run=run)
        partitioned = getattr(dataset, "partitioned", None)
        whole = (
            partitioned.sample if partitioned else labelled(dataset.table, dataset.y, dataset.weights, continuous=True)
        )
        details = [class_shares(whole, j) for j in whole.table.schema.find(features_named(dataset, detail)).tolist()]
        find, partitioned = (
            whole.table.schema.find,
            None if partitioned is None or partitioned.in_memory else partitioned,
        )
        grouping = int(find(feature_named(dataset, "groups", groups))[0]) if groups else None
        kept = find(features_named(dataset, keep)).tolist()
        screened = rankable(whole, kept, grouping, independent=independent, whole=partitioned is None)
        data, left_out, partitioned = (
            screened.data,
            screened.left_out,
            partitioned and replace(partitioned, sample=screened.data),
        )
        if not method:
            key, reason = default_method(data, in_parts=partitioned is not None)
            warn(f"Ranked by {key}: {reason} (--method).")
            method = [key]
        if partitioned is None:
            verdicts = [judge(data, text, resamples, seed, jobs) for text in dict.fromkeys(method)]
        else:
            verdicts = judge_parts(partitioned, method, resamples, seed, jobs)
            if details or resamples:
                warn(f"--detail and --resamples use {describe(partitioned)}.")
    count = (None if json else rank_view.SHOWN) if top is None else top or None
    features = rank_view.best_features(data.table.schema.names, verdicts, count, json)
    for feature in features:
        feature["flag"] = "possible leak" if feature["name"] in screened.suspects else None
    if json:
        summary = {
            "rows": partitioned.rows if partitioned else len(data),
            "features": data.table.schema.width,
            "target": dataset.y.name,
        }
        summary["left_out"] = with_ignored(dataset, left_out)
        features += [{"name": name, "flag": reason, "results": {}} for name, reason in left_out.items()]
        methods = [{"method": v.method, "rows": v.rows, "selected": rank_view.kept_names(data, v)} for v in verdicts]
        result: dict[str, Any] = {"data": summary, "methods": methods, "features": features, "details": details}
        result |= {"screening": list(map(asdict, screened.decisions)), "without_suspects": screened.without_suspects}
        rank_view.show_json(result)
        return
    if dataset.ignored:
        terminal.note("Left out: " + listed(f"{name} (ignored)" for name in dataset.ignored))
    rank_view.show(data, verdicts, features, left_out)
    rank_view.show_screening(screened, len(whole))
    for shares in details:
        rank_view.show_shares(shares, count)


@contextmanager
def _runner(file: str, scheduler: str | None, jobs: int | None) -> Iterator["Runner | None"]:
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
