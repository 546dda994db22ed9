"""``featwise rank``."""

from typing import Annotated

from cyclopts import Parameter

from featwise.cli import rank_view
from featwise.cli.options import Columns, Independent, Jobs, Json, Seed
from featwise.cli.reading import File, Reading
from featwise.workflows.reading import feature_named, features_named, read_all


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
    from featwise.methods.base import check_number
    from featwise.workflows.rank import run as workflow

    check_number("--top", top or 0, 0)
    check_number("--resamples", resamples, 0)
    with workflow.folder_runner(file, scheduler, jobs) as run:
        data = read_all(file, reading or Reading(), run)
        ranking = workflow.rank(
            data,
            data.y,
            tuple(method),
            top=rank_view.SHOWN if top is None and not json else top,
            detail=features_named(data, detail),
            resamples=resamples,
            keep=features_named(data, keep),
            groups=feature_named(data, "groups", groups),
            independent=independent,
            sample_weight=data.weights,
            random_state=seed,
            n_jobs=jobs,
        )
    (rank_view.show_json if json else rank_view.show)(ranking)
